// The tables. Their cells are text.
"use strict";

// Returns the table. The column `fixed` names its row, and stays in sight when the table scrolls sideways.
function drawTable(container, summary, fixed = 0) {
  const row = (tag, cells) =>
    element("tr", {}, ...cells.map((text, index) => {
      const className = `${index < summary.text_columns ? "text" : ""} ${index === fixed ? "name" : ""}`;
      return element(tag, { className }, index === fixed ? element("span", {}, text) : text);
    }));
  const table = element(
    "table",
    {},
    element("thead", {}, row("th", summary.headers)),
    element("tbody", {}, ...summary.rows.map((cells) => row("td", cells))),
  );
  container.replaceChildren(
    element("div", { className: "scroll", tabIndex: 0, role: "group", ariaLabel: container.dataset.title }, table),
    element("p", { className: "note" }, summary.note ?? ""),
  );
  return table;
}

function drawRanking(container, view, looks) {
  const table = drawTable(container, view.ranking, 1);
  const column = (header) => view.ranking.headers.indexOf(header);
  const range = [...view.score, ...view.low, ...view.high];
  table.tHead.rows[0].cells[column("95% interval")].after(element("td", { className: "bar" }));
  view.optimizers.forEach((name, index) => {
    const row = table.tBodies[0].rows[index];
    row.classList.toggle("lit", view.best.includes(name));
    row.classList.toggle("own", !looks.get(name).shipped && view.optimizers.some((other) => looks.get(other).shipped));
    row.cells[1].prepend(swatch(looks.get(name)));
    for (const header of ["Failed", "Timed out", "Infeasible", "Restarts"].filter((each) => column(each) >= 0)) {
      const cell = row.cells[column(header)];
      if (cell.textContent === "0") cell.classList.add("zero");
      else if (header !== "Restarts") cell.classList.add("alarm");
    }
    const bar = intervalBar([view.score[index], view.low[index], view.high[index]], range, looks.get(name).colour);
    row.cells[column("95% interval")].after(element("td", { className: "bar" }, bar));
  });
}

// `entries` have a study, a part, a headline and a link.
function drawVerdicts(container, entries) {
  const rows = entries.map(({ study, part, headline, href }) => [element("a", { href }, study), part, headline]);
  const table = drawTable(container, { headers: ["Study", "Part", "Verdict"], rows, text_columns: 3 }, null);
  [...table.tBodies[0].rows].forEach((row, index) => {
    row.classList.toggle("lit", entries[index].current);
    leadOn(row);
  });
}

// A click anywhere in the row follows its link.
function leadOn(row) {
  row.classList.add("leads");
  row.onclick = (event) => event.target.closest("a") || row.querySelector("a").click();
}

// The chosen optimizers' rows of the ranking, turned into columns.
function drawSides(container, view, names) {
  const { headers, rows, note } = view.ranking;
  const sides = names.map((name) => rows[view.optimizers.indexOf(name)]);
  const turned = headers.map((header, column) => [header, ...sides.map((side) => side[column])]);
  const kept = turned.filter(([header]) => ["Rank", "Targets", "Wins", "95% interval", "Runs", "Failed", "Timed out", "Infeasible", "Thinking"].includes(header));
  drawTable(container, { headers: turned[1], rows: kept, note, text_columns: 1 });
}

function drawPairs(container, view, names, looks) {
  const pairs = view.pairs.filter(([first, second]) => [first, second].every((place) => names.includes(view.optimizers[place])));
  const range = [0, ...pairs.flatMap((pair) => pair.at(-1))];
  container.replaceChildren(...pairs.map(([first, second, finding, figures, numbers]) => {
    const [name, other] = [view.optimizers[first], view.optimizers[second]];
    return element(
      "li",
      {},
      element("b", {}, `${name} ${finding} ${other}.`),
      element("p", {}, figures),
      numbers[0] === null ? "" : intervalBar(numbers, range, looks.get(name).colour, 0),
    );
  }));
}
