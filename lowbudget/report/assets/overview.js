// Who wins where, among the optimizers that are shown.
"use strict";

const NOTHING = "–";
const MAX_WINNERS = 2; // that a cell names
const ROUNDING = 1.5e-7;
const PERCENT = new Intl.NumberFormat("en", { minimumFractionDigits: 1, maximumFractionDigits: 1, roundingMode: "halfEven" });

// `parts` has a row of scores for each dimension and budget, and `columns` are places in such a row.
// Those that the reader has `picked` meet on the parts that they share, so that each of them can win.
function contest(parts, columns, picked) {
  const ran = (column) => parts.some((part) => part[column] !== null);
  const any = parts.filter((part) => columns.some((column) => part[column] !== null));
  const shared = any.filter((part) => picked.filter(ran).every((column) => part[column] !== null));
  const used = shared.length ? shared : any;
  const cells = columns.map((column) => {
    const own = used.map((part) => part[column]).filter((score) => score !== null);
    return { score: own.reduce((sum, score) => sum + score, 0) / own.length, complete: own.length > 0 && own.length === used.length };
  });
  const scores = cells.filter((cell) => cell.complete).map((cell) => cell.score);
  const [least, most] = [Math.min(...scores), Math.max(...scores)];
  for (const cell of cells) {
    const counts = cell.complete && most - least > ROUNDING;
    cell.best = counts && most - cell.score < ROUNDING;
    cell.shade = counts ? ((cell.score - least) / (most - least)) ** 2 : 0; // which spreads the leaders
    cell.text = Number.isNaN(cell.score) ? NOTHING : PERCENT.format(100 * cell.score) + (cell.complete ? "" : "*");
  }
  return { cells, rivals: scores.length, narrowed: used.length < any.length };
}

function winners({ cells, rivals }, shown) {
  const names = shown.filter((_, column) => cells[column].best);
  if (!names.length) return rivals > 1 ? "all equal" : NOTHING;
  return names.length <= MAX_WINNERS ? names.join(", ") : `${names.length} equal`;
}

// A row for each problem, under its group's heading, and a column for each optimizer that is shown.
function drawOverview(container, view, shown, picked, linkTo) {
  const places = (names) => names.map((name) => view.optimizers.indexOf(name));
  const problems = view.overview.map((problem) => ({ ...problem, ...contest(problem.parts, places(shown), places(picked)) }));
  const rows = problems.map((problem) => [
    element("a", { href: linkTo(problem) }, problem.words),
    winners(problem, shown),
    ...problem.cells.map((cell) => cell.text),
  ]);
  rows.push(["Problems where it is best", "", ...shown.map((_, column) => `${problems.filter(({ cells }) => cells[column].best).length}`)]);
  const note = [
    problems.some((problem) => problem.narrowed) && "The scores are from only the dimensions and budgets that your chosen optimizers share.",
    rows.some((row) => row.slice(2).some((text) => text.endsWith("*"))) && "* not run in all of the row's dimensions or budgets, and so not comparable",
  ].filter(Boolean).join(" ");
  const table = drawTable(container, { headers: ["Problem", "Best", ...shown], rows, note, text_columns: 2 });
  const drawn = [...table.tBodies[0].rows];
  problems.forEach((problem, index) => {
    const row = drawn[index];
    leadOn(row);
    problem.cells.forEach(({ shade, best }, column) => {
      row.cells[column + 2].style.background = `color-mix(in srgb, var(--shade) ${Math.round(100 * shade)}%, white)`;
      row.cells[column + 2].classList.toggle("best", best);
    });
    if (problem.group && problem.group !== problems[index - 1]?.group) {
      const heading = element("td", { className: "text", colSpan: row.cells.length }, element("span", {}, problem.group));
      row.before(element("tr", { className: "group" }, heading));
    }
  });
}
