// Gives each chart a link to itself, and saves it as a picture that stands alone.
(() => {
  "use strict";
  const [WIDTH, MARGIN, SCALE] = [680, 20, 2];
  const FONT = "Helvetica, Arial, sans-serif";
  const ruler = document.createElement("canvas").getContext("2d");
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

  function make(tag, attributes, ...children) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  }

  async function picture(figure) {
    const { loadLibraries, specOf } = window.sitegenFigures;
    await loadLibraries();
    const spec = specOf(figure.querySelector(".chart"), WIDTH);
    spec.config.font = FONT;
    const { view } = await window.vegaEmbed(document.createElement("div"), spec, { renderer: "svg" });
    const chart = new DOMParser().parseFromString(await view.toSVG(), "image/svg+xml").documentElement;
    view.finalize();

    const parts = [];
    let y = MARGIN;
    function widthOf(text, size, weight = 400) {
      ruler.font = `${weight} ${size}px ${FONT}`;
      return ruler.measureText(text).width;
    }
    function paragraph(text, size, fill, weight = 400, more = { x: MARGIN }) {
      const lines = [""];
      for (const word of text.split(" ").filter(Boolean)) {
        if (lines.at(-1) && widthOf(lines.at(-1) + word, size, weight) > WIDTH) lines.push("");
        lines[lines.length - 1] += `${word} `;
      }
      for (const line of lines.filter(Boolean)) {
        y += size * 1.35;
        parts.push(make("text", { y, fill, "font-size": size, "font-weight": weight, ...more }, line.trim()));
      }
    }
    const textOf = (selector) => figure.querySelector(selector)?.textContent ?? "";
    paragraph(textOf("figcaption b"), 18, "var(--ink)", 700);
    paragraph(textOf("figcaption span"), 13, "var(--muted)");
    let x = Infinity;
    for (const entry of figure.querySelectorAll(".legend > span")) {
      const menu = entry.querySelector("select");
      const name = menu ? menu.selectedOptions[0].text : entry.textContent;
      const isChosen = menu ? menu.selectedIndex > 0 : entry.ariaPressed === "true";
      const width = widthOf(name, 13, isChosen ? 700 : 400) + 36;
      if (x + width > WIDTH + MARGIN) [x, y] = [MARGIN, y + 22];
      parts.push(swatch(entry.firstElementChild, x, y - 10));
      parts.push(make("text", { x: x + 18, y, fill: "var(--ink)", "font-size": 13, "font-weight": isChosen ? 700 : 400 }, name));
      x += width;
    }
    y += 6;
    const isAcross = figure.querySelector(".measure.dots");
    const corner = isAcross ? { x: MARGIN + WIDTH, "text-anchor": "end" } : { x: MARGIN };
    paragraph(isAcross ? `${textOf(".measure")} →` : `↑ ${textOf(".measure")}`, 13, "var(--muted)", 400, corner);
    parts.push(make("g", { transform: `translate(${MARGIN} ${y + 12})` }, chart));
    y += spec.height + 12;
    paragraph(textOf(".across"), 13, "var(--muted)", 400, { x: MARGIN + WIDTH / 2, "text-anchor": "middle" });
    y += 8;
    const site = document.querySelector("meta[property='og:site_name']")?.content;
    paragraph(site ? `${document.title}${document.title.includes(site) ? "" : ` · ${site}`}` : document.title, 12, "var(--muted)");

    const [width, height] = [WIDTH + 2 * MARGIN, Math.ceil(y + MARGIN)];
    const paper = make("rect", { width, height, fill: "var(--paper)" });
    const svg = make("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FONT }, paper, ...parts);
    for (const element of svg.querySelectorAll("[fill], [stroke]")) {
      for (const name of ["fill", "stroke"]) {
        const variable = element.getAttribute(name)?.match(/^var\((--\w+)\)$/);
        if (variable) element.setAttribute(name, colour(variable[1]));
      }
    }
    return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  }

  // The legend's own mark, whose shape the stylesheet gives.
  function swatch(mark, x, y) {
    const { backgroundColor: fill, clipPath, borderRadius } = getComputedStyle(mark);
    if (mark.className === "knaive") {
      return make("path", { d: `M${x} ${y + 6}h14`, stroke: "var(--naive)", "stroke-width": 2, "stroke-dasharray": "5 3" });
    }
    const isRound = borderRadius !== "0px" || clipPath.startsWith("circle");
    if (!clipPath.startsWith("polygon")) return make("rect", { x, y, width: 11, height: 11, rx: isRound ? 6 : 0, fill });
    const points = clipPath.match(/[\d.]+/g).map((share, at) => (at % 2 ? y : x) + share * 0.11);
    return make("polygon", { points: points.join(" "), fill });
  }

  async function asPng(svg) {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
    await image.decode();
    const size = { width: image.width * SCALE, height: image.height * SCALE };
    const canvas = Object.assign(document.createElement("canvas"), size);
    canvas.getContext("2d").drawImage(image, 0, 0, size.width, size.height);
    return new Promise((done) => canvas.toBlob(done));
  }

  async function save(figure, type) {
    const svg = await picture(figure);
    const title = figure.querySelector("figcaption b").textContent;
    const name = title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-") ?? "chart";
    const href = URL.createObjectURL(type === "png" ? await asPng(svg) : svg);
    Object.assign(document.createElement("a"), { href, download: `${name}.${type}` }).click();
  }

  for (const figure of document.querySelectorAll("figure[id]:has(.chart)")) {
    const row = Object.assign(document.createElement("p"), { className: "share" });
    row.append(Object.assign(document.createElement("a"), { href: `#${figure.id}`, textContent: "Link" }));
    for (const type of ["svg", "png"]) {
      const onclick = () => save(figure, type);
      const [textContent, ariaLabel] = [type.toUpperCase(), `Download as ${type.toUpperCase()}`];
      row.append(Object.assign(document.createElement("button"), { type: "button", textContent, ariaLabel, onclick }));
    }
    figure.querySelector(".numbers").before(row);
  }
})();
