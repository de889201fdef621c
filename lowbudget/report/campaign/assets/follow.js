// While `report follow=true` runs, it names each new edition of the page in a file beside it.
// The page then opens itself again, and the tab's history carries over what the reader has chosen.
"use strict";

const controls = () => [...document.querySelectorAll("select, input")];

function latest(edition) {
  if (edition === document.querySelector("[data-edition]").dataset.edition) return;
  const sorted = document.querySelector("#evaluations [aria-sort]");
  history.replaceState({
    values: controls().map((node) => [node.id, node.value]),
    open: [...document.querySelectorAll("details[open]")].map((node) => node.id),
    sorted: sorted && [sorted.cellIndex, sorted.ariaSort],
    boxes: [...document.querySelectorAll(".scroll")].map((node) => [node.ariaLabel, node.scrollLeft, node.scrollTop]),
    focus: document.activeElement.id,
  }, "");
  location.reload();
}

if (history.state) {
  const { values, open, sorted, boxes, focus } = history.state;
  for (const id of open) if ($(id)) $(id).open = true;
  for (const [id, value] of values) {
    if (!$(id) || ($(id).options && ![...$(id).options].some((each) => each.value === value))) continue;
    $(id).value = value;
    $(id).dispatchEvent(new Event("input", { bubbles: true }));
  }
  if (sorted) sortBy(table.tHead.rows[0].cells[sorted[0]], sorted[1]);
  for (const [name, left, top] of boxes) document.querySelector(`.scroll[aria-label="${name}"]`)?.scrollTo(left, top);
  $(focus || "none")?.focus({ preventScroll: true });
}

if (document.querySelector("[data-edition]")) {
  setInterval(() => {
    const script = element("script", { src: `edition.js?${Date.now()}` });
    script.onload = script.onerror = () => script.remove();
    document.head.append(script);
  }, 2000);
}
