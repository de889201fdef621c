// Each element of the class "chart" follows a script element with its data, and is drawn whenever its width changes.
"use strict";

const LEGEND = { orientation: "h", x: 0, y: 1.03, yanchor: "bottom", itemclick: false, itemdoubleclick: false, traceorder: "normal", maxheight: 0.5 };
const dataOf = (node) => (node.source ??= JSON.parse(node.previousElementSibling.textContent));
const unescaped = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

// One legend for all the panels that follow.
function keyOf(node) {
  const traces = [...node.nextElementSibling.querySelectorAll(".chart")].flatMap((each) => dataOf(each).traces);
  const kinds = new Map(traces.map((trace) => [trace.name, { ...trace, x: [null], y: [null], yaxis: "y" }]));
  const hidden = { visible: false, fixedrange: true };
  const height = 14 + 20 * Math.ceil(kinds.size / Math.max(1, Math.floor(node.clientWidth / 235)));
  const legend = { ...LEGEND, y: 1, yanchor: "top", maxheight: 1 };
  return { traces: [...kinds.values()], layout: { height, legend, xaxis: hidden, yaxis: hidden, margin: { l: 0, r: 0, t: 0, b: 0 } } };
}

// The model's surface over the two chosen variables, with the evaluations on it.
function surfaceOf(node) {
  const { variables, done, failed, best, ticks, maximize, surfaces } = dataOf(node);
  const figure = node.closest("figure");
  const [i, j] = [...figure.querySelectorAll("select")].map((menu) => menu.selectedIndex);
  const [x, y] = [variables[i].numbers, variables[j].numbers];
  const at = (start, end) => ({ x: x.slice(start, end), y: y.slice(start, end) });
  const found = surfaces[`${Math.min(i, j)},${Math.max(i, j)}`];
  const grid = found && { type: "heatmap", x: found.numbers[+(i > j)], y: found.numbers[+(i < j)], transpose: i < j, hoverinfo: "skip" };
  const symbol = done.feasible.map((is) => (is ? "circle" : "square"));
  const marker = { color: done.colours, coloraxis: "coloraxis", symbol, size: 8, line: { color: "#1b2430", width: 1 } };
  const traces = [
    ...(grid ? [{ ...grid, z: found.z, coloraxis: "coloraxis" }] : []),
    ...(grid ? [{ ...grid, z: found.broken, zmin: 0, zmax: 1, colorscale: [[0, "#ffffff00"], [1, "#ffffffaa"]], showscale: false }] : []),
    { ...at(0, symbol.length), mode: "markers", marker, hovertext: done.words, hoverinfo: "text", showlegend: false },
    ...failed.map((trace) => ({ ...trace, ...at(symbol.length, -1) })),
    ...best.map((trace) => ({ ...trace, ...at(-1) })),
  ];
  const key = ({ axis, choices }) => (choices.length ? `${axis.title}: ${choices.map((name, place) => `${place + 1}. ${name}`).join(", ")}.` : "");
  figure.querySelector(".choices").textContent = unescaped([variables[i], variables[j]].map(key).join(" "));
  const colorbar = { tickvals: [0, 25, 50, 75, 100], ticktext: ticks, thickness: 10, outlinewidth: 0, xpad: 4 };
  const coloraxis = { cmin: 0, cmax: 100, colorscale: "Viridis", reversescale: !maximize, colorbar };
  return { traces, layout: { xaxis: variables[i].axis, yaxis: variables[j].axis, coloraxis } };
}

// The chosen design of the front, on top of each trace that has the designs' ids.
function chosenIn(trace) {
  const own = (values) => values.filter((_, index) => `${trace.customdata[index]}` === $("chosen").value);
  const marker = { color: "#f0e442", symbol: "diamond", size: 15, line: { color: "#1b2430", width: 2 } };
  return { x: own(trace.x), y: own(trace.y), mode: trace.mode, marker, line: { color: "#1b2430", width: 3 }, hoverinfo: "skip", showlegend: false };
}

async function draw(node) {
  if (!node.clientWidth) return;
  const make = node.matches(".key") ? keyOf : node.matches(".surface") ? surfaceOf : dataOf;
  const { traces, layout } = structuredClone(make(node));
  const chosen = traces.filter((trace) => trace.customdata).map(chosenIn);
  const showlegend = !node.closest(".panels") && traces.some((trace) => trace.name);
  node.style.height = "";
  const size = { height: node.clientHeight, margin: { l: 8, r: 14, t: 12, b: 8 } };
  await plot(node, node.ariaLabel, [...traces, ...chosen], { ...size, showlegend, legend: LEGEND, hovermode: "closest", ...layout });
  node.removeAllListeners("plotly_click");
  node.on("plotly_click", ({ points }) => points[0].customdata && choose(points[0].customdata));
}

// One at a time, so that the page answers in between.
let drawn = Promise.resolve();
function redraw(nodes) {
  document.body.ariaBusy = true;
  for (const node of nodes) drawn = drawn.then(() => new Promise((go) => setTimeout(go))).then(() => draw(node)).catch(reportError);
  const last = drawn;
  last.then(() => (document.body.ariaBusy = last !== drawn));
}

const widths = new ResizeObserver((changes) => redraw(changes.map(({ target }) => target).filter((node) => node.clientWidth !== node.layout?.width)));
for (const node of document.querySelectorAll(".chart")) widths.observe(node);
redraw([]);
