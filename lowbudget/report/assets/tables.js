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

// The words between the two names, and the figures. Differences are in percentage points.
function pairInWords({ cases, different, tied, difference, low, high, p }, byTargets) {
  const shown = difference > 0 ? "is ahead of" : "is behind";
  const finding = !p ? "shares too few cases for a test with" : different ? shown : tied ? "is tied with" : "cannot yet be told from";
  if (!cases) return [finding, "They have no case in common."];
  const text = (points) => (byTargets ? `${points < -0.05 ? "-" : "+"}${PERCENT.format(Math.abs(points))}` : `${PERCENT.format(50 + points)}%`);
  const lead = byTargets ? `The difference is ${text(difference)} points` : `It wins ${text(difference)} of their duels`;
  const interval = low === null ? "" : ` (95% interval ${text(low)} to ${text(high)})`;
  return [finding, `${lead}${interval} on ${cases.toLocaleString("en")} shared case${cases === 1 ? "" : "s"}${p && `, ${p}`}.`];
}

function drawPairs(container, view, names, looks) {
  const pairs = view.pairs.first
    .map((_, row) => Object.fromEntries(Object.entries(view.pairs).map(([key, column]) => [key, column[row]])))
    .filter(({ first, second }) => [first, second].every((place) => names.includes(view.optimizers[place])))
    .sort((a, b) => a.first - b.first || a.second - b.second);
  const numbers = ({ difference, low, high }) => [difference, low, high];
  container.replaceChildren(...pairs.map((pair) => {
    const [name, other] = [view.optimizers[pair.first], view.optimizers[pair.second]];
    const [finding, figures] = pairInWords(pair, view.byTargets);
    const bar = pair.difference === null ? "" : intervalBar(numbers(pair), [0, ...pairs.flatMap(numbers)], looks.get(name).colour, 0);
    return element("li", {}, element("b", {}, `${name} ${finding} ${other}.`), element("p", {}, figures), bar);
  }));
}
