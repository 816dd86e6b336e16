// Sorting, filtering and charts. Every figure on the site can be read without this file.
(() => {
  "use strict";
  const sources = document.currentScript.dataset;
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  // Sorting

  function sortKey(cell) {
    if (cell.dataset.sort) return Number(cell.dataset.sort);
    const text = [...cell.childNodes]
      .filter((node) => node.nodeName !== "SMALL")
      .map((node) => node.textContent)
      .join("")
      .trim();
    if (text === "" || text === "–") return null;
    if (cell.matches("th, .words")) return text;
    const number = parseFloat(
      text.replace(/^[✓✗<>±\s]+/, "").replace("−", "-").replace("∞", "Infinity").replaceAll(",", ""),
    );
    return Number.isNaN(number) ? text : number;
  }

  const collator = new Intl.Collator(undefined, { numeric: true });

  function sortBy(header) {
    const body = header.closest("table").tBodies[0];
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keyed = [...body.rows].map((row) => [sortKey(row.cells[header.cellIndex]), row]);
    keyed.sort(([a], [b]) => {
      if (a === null || b === null) return (a === null) - (b === null);
      if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
      return sign * (typeof a === "number" ? (a > b) - (a < b) : collator.compare(a, b));
    });
    body.append(...keyed.map(([, row]) => row));
  }

  for (const table of all(".table:not(.sum) table")) {
    if (!table.tHead || !(table.tBodies[0]?.rows.length > 1)) continue;
    for (const header of table.tHead.rows[0].cells) {
      const button = document.createElement("button");
      button.type = "button";
      button.append(...header.childNodes);
      header.append(button);
      header.addEventListener("click", () => sortBy(header));
    }
  }

  // A table that fits its box lets its header stick to the screen. One that scrolls sideways
  // cannot, so its header is moved by hand, and a fade at its edge shows that there is more.

  function measure(box) {
    const hidden = box.firstElementChild.offsetWidth - box.clientWidth;
    box.classList.toggle("fits", hidden <= 0);
    box.classList.toggle("more", box.scrollLeft < hidden - 4);
  }

  function holdHeaders() {
    for (const header of all(":not(.numbers) > * > .table thead")) {
      const box = header.closest(".table");
      const { top, height } = box.getBoundingClientRect();
      const room = box.classList.contains("fits") ? 0 : height - 2 * header.offsetHeight;
      header.style.setProperty("--scrolled", `${Math.max(0, Math.min(-top, room))}px`);
    }
  }

  const tableSizes = new ResizeObserver((entries) =>
    requestAnimationFrame(() => entries.forEach(({ target }) => measure(target))),
  );
  for (const box of all(".table")) {
    tableSizes.observe(box);
    box.addEventListener("scroll", () => measure(box), { passive: true });
  }
  addEventListener("scroll", holdHeaders, { passive: true });

  const current = document.querySelector(".masthead [aria-current]");
  if (current) current.parentNode.scrollLeft = current.offsetLeft - innerWidth / 3;

  // Filtering

  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  for (const input of all(".filter")) {
    input.addEventListener("input", () => {
      const wanted = folded(input.value.trim());
      const holds = (element) => element && folded(element.textContent).includes(wanted);
      const listing = input.closest(".listing");
      for (const item of all("tbody tr, li", listing)) {
        item.hidden = !holds(item) && !holds(item.closest(".group")?.querySelector("h2"));
      }
      for (const group of all(".group", listing)) {
        group.hidden = !group.querySelector("tbody tr:not([hidden])");
      }
    });
  }

  // Charts: Vega is fetched when the first one comes near the screen.

  const load = (src) =>
    new Promise((onload, onerror) =>
      document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })),
    );
  let libraries;
  const views = new Map();
  const payloadOf = (box) => JSON.parse(box.nextElementSibling.textContent);

  async function draw(box) {
    await (libraries ??= Promise.all([load(sources.vega), load(sources.charts)]));
    const { kind, data, params } = payloadOf(box);
    const spec = structuredClone(window.sitegenCharts[kind]);
    Object.assign(spec, { width: box.clientWidth, height: box.clientHeight });
    Object.assign(spec.datasets, data);
    params.labelRoom = Math.round(box.clientWidth * 0.44);
    for (const param of spec.params) param.value = params[param.name] ?? param.value;
    const options = { renderer: "svg", actions: false };
    const { view } = await window.vegaEmbed(box.firstElementChild, spec, options);
    let width = spec.width;
    new ResizeObserver(() => {
      if (box.clientWidth && box.clientWidth !== width) {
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
      chosen = model;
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

  const nearScreen = new IntersectionObserver(
    (entries) => entries.filter((e) => e.isIntersecting).forEach((e) => viewOf(e.target)),
    { rootMargin: "200px" },
  );
  for (const box of all(".chart")) {
    nearScreen.observe(box);
    connectLegend(box);
  }
})();
