// Tables and legends. Text enters the page only as text nodes, never as markup.
"use strict";

const SHAPES = {
  circle: "M-4,0a4,4 0 1,0 8,0a4,4 0 1,0 -8,0",
  square: "M-3.5,-3.5h7v7h-7z",
  "triangle-up": "M0,-5L5,4H-5z",
  diamond: "M0,-5L5,0L0,5L-5,0z",
  "triangle-down": "M0,5L5,-4H-5z",
  x: "M-5,-3l2,-2l3,3l3,-3l2,2l-3,3l3,3l-2,2l-3,-3l-3,3l-2,-2l3,-3z",
  star: "M0,-6L1.5,-2H5.5L2.3,0.8L3.5,5L0,2.5L-3.5,5L-2.3,0.8L-5.5,-2H-1.5z",
};

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function swatch(look) {
  const make = (tag, attributes) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    return node;
  };
  const svg = make("svg", { class: "swatch", viewBox: "-25 -6 31 12", "aria-hidden": true });
  const dash = look.dash.map((length) => 1.5 * length).join(" ") || "none";
  svg.append(
    make("path", { d: "M-25,0H0", stroke: look.colour, "stroke-width": 2, "stroke-dasharray": dash }),
    make("path", { d: SHAPES[look.marker], fill: look.colour }),
  );
  return svg;
}

// Returns the table. The column `named` stays in sight when it scrolls sideways.
function drawTable(container, summary, named = 0) {
  const row = (tag, cells) =>
    element("tr", {}, ...cells.map((text, index) => {
      const className = `${index < summary.text_columns ? "text" : ""} ${index === named ? "name" : ""}`;
      return element(tag, { className }, index === named ? element("span", {}, text) : text);
    }));
  const table = element(
    "table",
    {},
    element("thead", {}, row("th", summary.headers)),
    element("tbody", {}, ...summary.rows.map((cells) => row("td", cells))),
  );
  container.replaceChildren(
    element("div", { className: "scroll", tabIndex: 0 }, table),
    element("p", { className: "note" }, summary.note ?? ""),
  );
  return table;
}

function drawRanking(container, view, looks) {
  const table = drawTable(container, view.ranking, 1);
  const column = (header) => view.ranking.headers.indexOf(header);
  const ends = [...view.score, ...view.low, ...view.high].filter((value) => value !== null);
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const place = (value) => (100 * (value - least)) / (most - least || 1);
  table.tHead.rows[0].cells[column("95% interval")].after(element("th", { className: "bar" }));
  view.optimizers.forEach((name, index) => {
    const row = table.tBodies[0].rows[index];
    const [score, low, high] = [view.score, view.low, view.high].map((values) => values[index]);
    row.classList.toggle("lit", view.best.includes(name));
    row.classList.toggle("own", !looks.get(name).shipped && view.optimizers.some((other) => looks.get(other).shipped));
    row.cells[1].prepend(swatch(looks.get(name)));
    for (const header of ["Failed", "Timed out", "Restarts"]) {
      const cell = row.cells[column(header)];
      if (cell.textContent === "0") cell.classList.add("zero");
      else if (header !== "Restarts") cell.classList.add("alarm");
    }
    const bar = element("div", { style: `color: ${looks.get(name).colour}` });
    if (low !== null) bar.append(element("i", { style: `left: ${place(low)}%; right: ${100 - place(high)}%` }));
    if (score !== null) bar.append(element("b", { style: `left: ${place(score)}%` }));
    row.cells[column("95% interval")].after(element("td", { className: "bar" }, bar));
  });
}

function drawChips(container, names, shown, looks, onToggle) {
  const focused = [...container.children].indexOf(document.activeElement);
  container.replaceChildren(...names.map((name) =>
    element("button", { ariaPressed: shown.includes(name), onclick: () => onToggle(name) }, swatch(looks.get(name)), name, looks.get(name).imported ? "†" : ""),
  ));
  container.children[focused]?.focus({ preventScroll: true });
}
