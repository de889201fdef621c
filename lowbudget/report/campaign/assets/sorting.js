// A click on a column's head sorts the evaluations by it. Numbers come before text, and blanks last.
const table = document.querySelector("#evaluations table");
const words = new Intl.Collator("en", { numeric: true });

function sortBy(head) {
  const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const entries = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[head.cellIndex];
    const kind = cell.dataset.key ? 0 : cell.textContent ? 1 : 2;
    return { row, kind, number: Number(cell.dataset.key), text: cell.textContent };
  });
  entries.sort((a, b) => a.kind - b.kind || sign * (a.kind ? words.compare(a.text, b.text) : a.number - b.number));
  const body = document.createElement("tbody");
  table.tBodies[0].replaceChildren();
  for (const { row } of entries) body.append(row);
  table.tBodies[0].replaceWith(body);
  table.querySelector("[aria-sort]").removeAttribute("aria-sort");
  head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

for (const button of table?.querySelectorAll("thead button") ?? []) {
  button.addEventListener("click", () => sortBy(button.parentElement));
}
