// Sorting and filtering. Every figure on the site can be read without this file.
(() => {
  "use strict";
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  // Sorting

  const ownText = (element) =>
    [...element.childNodes]
      .filter((node) => node.nodeName !== "SMALL" && node.className !== "place")
      .map((node) => node.textContent)
      .join("")
      .trim();

  // A time or a number, from the start of such texts as "2 to 9 Mar 2024", ">99.9%" and
  // "−20 to −10"; or else the text.
  function sortKey(cell) {
    const text = ownText(cell);
    if (text === "" || text === "–") return null;
    if (cell.dataset.sort) return Number(cell.dataset.sort.replace("inf", "Infinity"));
    const date = text.match(/^(\d\d?) (?:to \d+ )?([A-Z][a-z]{2}) .*?(\d{4})/);
    const time = date ? Date.parse(date.slice(1).join(" ")) : NaN;
    if (!Number.isNaN(time)) return time;
    const found = text.match(/^(>|over )?(<|under )?±?([+−]?(?:∞|\d[\d,]*\.?\d*))/);
    if (!found) return text;
    const number = Number(found[3].replace("−", "-").replace("∞", "Infinity").replaceAll(",", ""));
    return number + (found[1] ? 1e-9 : found[2] ? -1e-9 : 0);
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

  // A long table of models starts with its first few. Filtering it shows them all.

  for (const table of all(".table:has(tbody th > i)")) {
    const count = table.querySelector("tbody").rows.length;
    if (count <= 20 || table.closest(".numbers")) continue;
    const button = Object.assign(document.createElement("button"), { type: "button", className: "unfold" });
    button.textContent = `Show all ${count}`;
    table.classList.add("folded");
    table.after(button);
    button.addEventListener("click", () => {
      table.classList.remove("folded");
      button.remove();
      table.focus({ preventScroll: true });
    });
  }

  // A table that fits its box lets its header stick to the screen. One that scrolls sideways
  // cannot, so its header is moved by hand, and a fade at its edge shows that there is more.

  const MOST_ABREAST = 5;

  // The stylesheet stacks such a table on a phone, so that none of it is out of sight.
  function stackIfTooWide(box) {
    box.classList.remove("stacked", "labelled");
    if (box.firstElementChild.offsetWidth <= box.clientWidth) return;
    const labels = all("thead th", box).map((header) => header.textContent);
    for (const cell of all("td:not(:first-child)", box)) cell.dataset.label = labels[cell.cellIndex];
    box.style.setProperty("--columns", labels.length);
    box.classList.add("stacked");
    const isCramped = () => all("th, td", box).some((cell) => cell.scrollWidth > cell.clientWidth + 1);
    box.classList.toggle("labelled", labels.length - 1 > MOST_ABREAST || isCramped());
  }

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

  // A finger cannot hover, so what the headers' titles say is also written under the table.
  for (const box of all(".table")) {
    const explained = all("th[title]", box);
    if (!explained.length) continue;
    const make = (tag, ...children) => {
      const element = document.createElement(tag);
      element.append(...children);
      return element;
    };
    const terms = explained.map((th) => make("div", make("dt", th.textContent), make("dd", th.title)));
    const details = make("details", make("summary", "What the columns mean"), make("dl", ...terms));
    details.className = "meanings";
    details.lastChild.className = "glossary";
    (box.parentNode.querySelector(":scope > .unfold") ?? box).after(details);
  }

  const tableSizes = new ResizeObserver((entries) =>
    requestAnimationFrame(() => entries.forEach(({ target }) => (stackIfTooWide(target), measure(target)))),
  );
  for (const box of all(".table")) {
    tableSizes.observe(box);
    box.addEventListener("scroll", () => measure(box), { passive: true });
  }
  addEventListener("scroll", holdHeaders, { passive: true });

  const current = document.querySelector(".masthead [aria-current]");
  if (current) current.parentNode.scrollLeft = current.offsetLeft - innerWidth / 3;

  // Filtering

  const wordsOf = (text) =>
    text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().match(/\d+|[^\s\d\p{P}]+/gu) ?? [];

  // Only what names an item counts: not its figures, nor the rivals that its sentences mention.
  function nameOf(item) {
    const names = all("th, .words, h2, .sides > span", item).map(ownText);
    const heading =
      item.parentNode.dataset.heading ?? item.closest(".group")?.querySelector("h2")?.textContent;
    return [heading ?? "", item.dataset.teams ?? "", ...(names.length ? names : [ownText(item)])];
  }

  // A number must be whole, so that "round 1" does not find round 12.
  function holds(text, wanted) {
    const words = wordsOf(text);
    return wanted.every((one) => words.some((w) => (/\d/.test(one) ? w === one : w.includes(one))));
  }

  all(".filter").forEach((input, number) => {
    const listing = input.closest(".listing");
    const items = all("tbody tr, li", listing);
    const status = Object.assign(document.createElement("p"), { className: "note", role: "status" });
    input.after(status);
    function filter() {
      const wanted = wordsOf(input.value);
      listing.querySelector(".unfold")?.remove();
      listing.querySelector(".folded")?.classList.remove("folded");
      for (const item of items) item.hidden = !holds(nameOf(item).join(" "), wanted);
      for (const part of all(".group, .group > details", listing)) {
        part.hidden = !part.querySelector("tbody tr:not([hidden]), li:not([hidden])");
        if (part.matches("details")) part.open = wanted.length > 0;
      }
      const isEmpty = items.every((item) => item.hidden);
      status.textContent = isEmpty ? `Nothing here matches “${input.value.trim()}”.` : "";
    }
    input.addEventListener("input", () => {
      history.replaceState({ ...history.state, [`filter${number}`]: input.value }, "");
      filter();
    });
    addEventListener("pageshow", () => {
      input.value = history.state?.[`filter${number}`] ?? "";
      if (input.value) filter();
    });
  });
})();
