// Draws the charts. Vega is fetched when the first one comes near the screen.
window.sitegenFigures = (() => {
  "use strict";
  const sources = document.currentScript.dataset;
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  const load = (src) =>
    new Promise((onload, onerror) =>
      document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror, charset: "utf-8" })),
    );
  let libraries;
  const views = new Map();
  const payloadOf = (box) => JSON.parse(box.nextElementSibling.textContent);

  const loadLibraries = () => (libraries ??= Promise.all([load(sources.vega), load(sources.charts)]));

  function specOf(box, width) {
    const { kind, data, params } = payloadOf(box);
    params.focus = Number(box.dataset.focus ?? -1);
    const spec = structuredClone(window.sitegenCharts[kind]);
    Object.assign(spec, { width, height: parseInt(box.style.height) });
    Object.assign(spec.datasets, data);
    for (const param of spec.params) if (param.name in params) param.value = params[param.name];
    return spec;
  }

  async function draw(box) {
    await loadLibraries();
    const spec = specOf(box, box.clientWidth || 600);
    const options = { renderer: "svg", actions: false };
    const { view } = await window.vegaEmbed(box.firstElementChild, spec, options);
    let width = spec.width;
    box.classList.add("drawn");
    new ResizeObserver(() => {
      if (box.clientWidth && box.clientWidth !== width && !matchMedia("print").matches) {
        view.width((width = box.clientWidth)).resize().runAsync();
      }
    }).observe(box);
    return view;
  }

  function viewOf(box) {
    if (!views.has(box)) views.set(box, draw(box));
    return views.get(box);
  }

  function connectLegend(box) {
    const entries = all("[data-model]", box.closest("figure"));
    if (entries.length < 2 && entries[0]?.dataset.model !== "-1") return;
    const show = async (model) => (await viewOf(box)).signal("focus", model).runAsync();
    let chosen = -1;
    function choose(model) {
      box.dataset.focus = chosen = model;
      for (const entry of entries) {
        const menu = entry.querySelector("select");
        if (menu) {
          menu.value = [...menu.options].some((o) => o.value === String(model)) ? model : -1;
          entry.childNodes[1].textContent = menu.selectedOptions[0].text;
        } else {
          entry.setAttribute("aria-pressed", Number(entry.dataset.model) === model);
        }
      }
      show(model);
    }
    for (const entry of entries) {
      const model = Number(entry.dataset.model);
      if (model < 0) {
        const named = entries.map((other) => Number(other.dataset.model));
        const others = payloadOf(box).data.models.filter(({ id }) => !named.includes(id));
        const menu = document.createElement("select");
        menu.setAttribute("aria-label", "Highlight another model");
        menu.append(new Option(entry.textContent, -1), ...others.map((o) => new Option(o.name, o.id)));
        menu.addEventListener("change", () => choose(Number(menu.value)));
        entry.append(menu);
        continue;
      }
      const toggle = () => choose(chosen === model ? -1 : model);
      entry.tabIndex = 0;
      entry.setAttribute("role", "button");
      entry.setAttribute("aria-pressed", false);
      entry.addEventListener("click", toggle);
      entry.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        toggle();
      });
      entry.addEventListener("pointerenter", (event) => event.pointerType === "mouse" && show(model));
      entry.addEventListener("pointerleave", () => show(chosen));
    }
  }

  // A finger is wider than a mark, so a tap takes the nearest one that has something to say.
  let hideTooltip = () => {};
  async function showNearest(box, event) {
    const distance = (mark) => {
      const { left, right, top, bottom } = mark.getBoundingClientRect();
      const outside = (at, low, high) => Math.max(low - at, at - high, 0) + Math.abs(at - (low + high) / 2) / 100;
      return Math.hypot(outside(event.clientX, left, right), outside(event.clientY, top, bottom));
    };
    const marks = all(".role-mark > *", box).filter((mark) => mark.__data__?.tooltip);
    if (!marks.length) return;
    const [, { __data__: item }] = marks.map((m) => [distance(m), m]).reduce((a, b) => (b[0] <= a[0] ? b : a));
    const tooltip = (await viewOf(box)).tooltip();
    hideTooltip = () => tooltip(null, event, null, null);
    tooltip(null, event, item, item.tooltip);
    const note = document.getElementById("vg-tooltip-element");
    note.style.left = "0px";
    const room = document.documentElement.clientWidth - note.offsetWidth - 4;
    note.style.left = `${Math.max(4, Math.min(event.clientX - note.offsetWidth / 2, room))}px`;
    note.style.top = `${Math.max(4, event.clientY - note.offsetHeight - 20)}px`;
  }
  document.addEventListener("click", (event) => {
    const box = event.target.closest(".chart");
    if (box) showNearest(box, event);
    else hideTooltip();
  });
  addEventListener("scroll", () => hideTooltip(), { passive: true });

  const nearScreen = new IntersectionObserver(
    (entries) => entries.filter((e) => e.isIntersecting).forEach((e) => viewOf(e.target)),
    { rootMargin: "200px" },
  );
  for (const box of all(".chart")) {
    nearScreen.observe(box);
    connectLegend(box);
  }

  // Printing waits for nothing. An article's charts are drawn at once; any other that is not
  // ready is printed as its table.
  all(".prose .chart").forEach(viewOf);
  addEventListener("beforeprint", () => {
    for (const box of all(".chart:not(.drawn)")) {
      if (window.vegaEmbed && window.sitegenCharts) viewOf(box);
      else box.parentNode.querySelector(".numbers").open = true;
    }
  });

  async function redraw(box, payload) {
    box.nextElementSibling.textContent = JSON.stringify(payload);
    const old = views.get(box);
    views.set(box, Promise.resolve(old).then((view) => (view?.finalize(), draw(box))));
    await views.get(box);
  }

  return { load, loadLibraries, payloadOf, specOf, redraw };
})();
