// A click on a column's head sorts the evaluations by it. Numbers come before text, and blanks last.
const table = document.querySelector("#evaluations table");
const words = new Intl.Collator("en", { numeric: true });

function sortBy(head, order = head.ariaSort === "ascending" ? "descending" : "ascending") {
  const sign = order === "ascending" ? 1 : -1;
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
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  head.ariaSort = order;
}

for (const button of table?.querySelectorAll("thead button") ?? []) {
  button.addEventListener("click", () => sortBy(button.parentElement));
}

// The filters keep the rows that have the chosen status, and the typed text in some cell.
const filters = document.querySelector("#filters");
filters?.addEventListener("input", () => {
  const status = filters.querySelector("select").value;
  const text = filters.querySelector("input").value.trim().toLowerCase();
  const rows = [...table.tBodies[0].rows];
  for (const row of rows) {
    const hasText = [...row.cells].some((cell) => cell.textContent.toLowerCase().includes(text));
    row.hidden = !hasText || (status !== "" && row.className !== status);
  }
  filters.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
});

// A browser may deny the clipboard, as on plain HTTP. The text is then left selected.
for (const button of document.querySelectorAll("#snippets button")) {
  button.addEventListener("click", async () => {
    const code = button.nextElementSibling;
    const said = document.querySelector("#snippets output");
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(code.textContent);
      said.value = "Copied.";
    } catch {
      said.value = "It is selected, for you to copy.";
    }
  });
}

// A design of the front is chosen in a chart, in the menu or in the table. Its card then has its row.
function choose(id) {
  $("chosen").value = id;
  const rows = [...document.querySelectorAll("#front .scroll tbody tr")];
  const row = rows.find((each) => each.cells[0].textContent === `${id}`);
  for (const each of rows) each.classList.toggle("front", each === row);
  $("design").hidden = $("snippets").hidden = !row;
  if (row) {
    const heads = row.closest("table").tHead.rows[0].cells;
    const line = (cell) => element("tr", {}, element("th", { scope: "row", className: "name" }, heads[cell.cellIndex].textContent), element("td", { className: "setting" }, cell.textContent));
    $("design").tBodies[0].replaceChildren(...[...row.cells].slice(1).filter((cell) => cell.textContent).map(line));
    document.querySelectorAll("#snippets code").forEach((code, place) => (code.textContent = row.getAttribute(`data-form${place}`)));
    document.querySelector("#snippets output").value = "";
  }
  redraw(document.querySelectorAll("#front .chart"));
}

$("chosen")?.addEventListener("input", () => choose($("chosen").value));
for (const row of document.querySelectorAll("#front .scroll tbody tr")) row.onclick = () => choose(row.cells[0].textContent);

for (const figure of document.querySelectorAll("figure:has(.surface)")) {
  figure.addEventListener("input", () => redraw(figure.querySelectorAll(".chart")));
}
