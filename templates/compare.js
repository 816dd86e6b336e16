// Shows any two models, in place of the pair that the page came with. figures/picker.py writes the data.
(() => {
  "use strict";
  const [CURVE_POINTS, DISAGREEMENTS] = [40, 5];
  const section = document.getElementById("pair");
  const fields = section.querySelector("form").elements;
  const models = JSON.parse(section.dataset.models);
  const figure = section.querySelector("figure");
  const find = (selector) => section.querySelector(selector);
  const { load, payloadOf, redraw } = window.sitegenFigures;

  window.sitegenPairs = {};
  const loading = new Map();
  async function dataOf(name) {
    if (!loading.has(name)) loading.set(name, load(`compare/${name}.js`));
    try {
      await loading.get(name);
    } catch (error) {
      loading.delete(name); // so that the next choice tries again
      throw error;
    }
    return window.sitegenPairs[name];
  }
  const entry = ({ each, of }, at) => of[each[at]];

  function make(tag, ...children) {
    const element = document.createElement(tag);
    element.append(...children);
    return element;
  }

  function fill(table, rows) {
    table.tBodies[0].replaceChildren(
      ...rows.map(([name, ...cells]) => {
        const head = Object.assign(make("th", ...name), { scope: "row" });
        return make("tr", head, ...cells.map((cell) => make("td", cell)));
      }),
    );
  }

  // Each one's position in its own lists, for the matches that both forecast.
  function sharedMatches(one, other) {
    const theirs = new Map(other.match.map((match, at) => [match, at]));
    return one.match.flatMap((match, at) => (theirs.has(match) ? [[at, theirs.get(match)]] : []));
  }

  function runningLead(matches, model, [one, other], shared, luck) {
    let total = 0;
    const totals = shared.map(([i, j]) => (total += (other.loss[j] - one.loss[i]) / matches.scale));
    const n = shared.length;
    const steps = [...new Set(Array.from({ length: CURVE_POINTS }, (_, k) => Math.round((k * (n - 1)) / (CURVE_POINTS - 1))))];
    const y = steps.map((at) => totals[at]);
    const reach = Math.max(luck ?? 0, ...y.map(Math.abs)) * 1.05 || 1;
    const digits = reach < 100 ? 2 : 0;
    const style = { signDisplay: "exceptZero", minimumFractionDigits: digits, maximumFractionDigits: digits };
    const rows = steps.map((at) => [
      [(at + 1).toLocaleString("en")],
      entry(matches.when, one.match[shared[at][0]]),
      totals[at].toLocaleString("en", style).replace("-", "−"),
    ]);
    const tip = rows.map(([[count], when, lead]) => `${lead} after ${count} ${count === "1" ? "match" : "matches"} (${when})`);
    const { n: counts, reach: shape } = matches.band;
    const last = counts.findLastIndex((count) => count <= n);
    let band = [];
    if (luck !== null) {
      const end = shape[last] + ((shape[last + 1] - shape[last]) * (n - counts[last])) / (counts[last + 1] - counts[last]);
      const widths = [...shape.slice(0, last + 1), end].map((width) => (width * luck) / end);
      band = [{ x: [...counts.slice(0, last + 1), n], y: widths.map((width) => -width), y2: widths }];
    }
    const box = find(".chart");
    fill(figure.querySelector("table"), rows);
    box.ariaLabel = `${tip.at(-1)}.`;
    const curves = [{ id: model.id, slot: model.slot, x: steps.map((at) => at + 1), y, tip }];
    const data = { curves, band, reference: [{ x: [0, n], y: [0, 0] }] };
    return redraw(box, { ...payloadOf(box), data, params: { xSpan: [0, n], ySpan: [-reach, reach] } });
  }

  function disagreements(matches, names, both, shared) {
    const apart = ([i, j]) => both[0].said.reduce((sum, part, at) => sum + Math.abs(part[i] - both[1].said[at][j]), 0);
    const widest = shared.filter(apart).sort((a, b) => apart(b) - apart(a)).slice(0, DISAGREEMENTS);
    const rows = widest.map((at) => {
      const match = both[0].match[at[0]];
      const [home, away, [between, after]] = [matches.home, matches.away, matches.result].map((list) => entry(list, match));
      const link = Object.assign(make("a", `${home} ${between} ${away}${after}`), { href: entry(matches.rounds, match) });
      const forecasts = both.map((own, whose) => {
        const team = { 1: home, "-1": away, 2: "Draw", 3: "" }[own.side[at[whose]]] ?? "Neither";
        const text = `${team} ${entry(own.figure, at[whose])}`.trim();
        return own.loss[at[whose]] < both[1 - whose].loss[at[1 - whose]] ? make("mark", text) : text;
      });
      return [[link, make("small", entry(matches.when, match))], ...forecasts];
    });
    const table = find(".wordy table");
    table.closest(".rivalry > div").hidden = !rows.length;
    names.forEach((name, at) => {
      const head = table.tHead.rows[0].cells[at + 1];
      (head.querySelector("button") ?? head).textContent = name;
    });
    fill(table, rows);
  }

  // Shows why there is no comparison, in its place; or, with no reason, the comparison.
  function explainAbsence(reason) {
    Object.assign(find("#absence"), { textContent: reason, hidden: !reason });
    find(".tiles").hidden = find(".rivalry").hidden = Boolean(reason);
  }

  let latest = 0;
  async function show() {
    const [turn, measure] = [++latest, fields.on.selectedOptions[0]];
    const [model, rival] = [fields.a, fields.b].map((menu) => models[menu.selectedIndex]);
    const loaded = await Promise.all(["all_matches", model.slug, rival.slug].map(dataOf)).catch(() => null);
    if (turn !== latest) return;
    find("h2").textContent = `${model.label} against ${rival.label}`;
    if (!loaded) return explainAbsence("The figures could not be loaded. Check the connection, and choose again.");
    if (model === rival) return explainAbsence("Choose two different models.");
    const [matches, ...own] = loaded;
    const both = own.map((byLoss) => byLoss[measure.value]);
    const figures = both[0].against[fields.b.selectedIndex];
    if (!figures) {
      const silent = [model, rival].find((_, at) => !both[at].match.length);
      return explainAbsence(silent ? `${silent.name} gives no ${measure.text}.` : `They have no ${measure.text} for the same match.`);
    }
    explainAbsence("");
    section.querySelectorAll(".tiles dd").forEach((tile, at) => (tile.textContent = figures[at]));
    section.querySelectorAll(".tiles dt")[2].textContent = `Its ${measure.dataset.error}`;
    const shared = sharedMatches(...both);
    find(".rivalry").hidden = shared.length < 2;
    if (shared.length < 2) return;
    find("figcaption b").textContent = `Running lead of ${model.name} over ${rival.name}`;
    const subtitle = find("figcaption span");
    subtitle.textContent = subtitle.textContent.replace(/Total .* saved/, `Total ${measure.dataset.saved} saved`);
    find(".measure").textContent = `Total ${measure.dataset.saved} saved`;
    disagreements(matches, [model.name, rival.name], both, shared);
    await runningLead(matches, model, both, shared, figures[4]);
  }

  section.addEventListener("change", () => {
    history.replaceState(history.state, "", `?${new URLSearchParams(new FormData(fields.a.form))}`);
    show();
  });

  const asked = new URLSearchParams(location.search);
  fields.a.form.reset();
  const leader = fields.a.value;
  for (const menu of [fields.a, fields.b, fields.on]) {
    if ([...menu.options].some((option) => option.value === asked.get(menu.name))) menu.value = asked.get(menu.name);
  }
  if (!asked.has("b") && fields.a.value !== leader) fields.b.value = leader;
  if (asked.size) show();
})();
