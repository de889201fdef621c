// The charts, drawn by Plotly. `looks` maps each optimizer to its colour, dash and marker.
"use strict";

const MAX_BANDS = 4;
const MAX_UNIFIED_HOVER = 12;
const MAX_DIRECT_LABELS = 12;
const MARKERS_ON_A_LINE = 5;

// Plotly reads tags and entities in all its text.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const short = (text, length) =>
  text.length <= length ? text : `${text.slice(0, length / 2)}…${text.slice(-length / 2)}`;

const logAxis = (title) => ({ title, type: "log", tickformat: ",~r", hoverformat: ",.4~r" });

function lineTraces(panel, name, look, withBand) {
  const row = panel.optimizers.indexOf(name);
  const line = {
    x: panel.x,
    y: panel.y[row],
    name: plain(name) + (panel.partial.includes(name) ? "*" : ""),
    mode: "lines+markers",
    connectgaps: true,
    line: { color: look.colour, width: 2, dash: look.dash.map((n) => `${2 * n}px`).join(",") || "solid" },
    marker: { symbol: look.marker, size: 8, maxdisplayed: panel.x.length < 9 ? 0 : MARKERS_ON_A_LINE },
  };
  if (!withBand) return [line];
  const [low, high] = panel.band.map((edge) => edge[row]);
  const known = [...panel.x.keys()].filter((index) => low[index] !== null && high[index] !== null);
  const back = [...known].reverse();
  const band = {
    x: [...known, ...back].map((index) => panel.x[index]),
    y: [...known.map((index) => low[index]), ...back.map((index) => high[index])],
    mode: "none",
    fill: "toself",
    fillcolor: `${look.colour}22`,
    hoverinfo: "skip",
  };
  return [band, line];
}

function drawLines(node, { panel, title, xTitle, yTitle }, shown, looks, height) {
  const names = shown.filter((name) => panel.optimizers.includes(name));
  const withBand = panel.band && names.length <= MAX_BANDS;
  const traces = [...names].reverse().flatMap((name) => lineTraces(panel, name, looks.get(name), withBand));
  const lacking = names.filter((name) => panel.partial.includes(name));
  const absent = shown.filter((name) => !names.includes(name));
  const note = Object.entries({ "not run": absent, [`lacking ${panel.band ? "seeds" : "problems"}`]: lacking })
    .filter(([, those]) => those.length)
    .map(([words, those]) => plain(`${words}: ${short(those.join(", "), 36)}`))
    .join("<br>");
  let yaxis = { title: yTitle, tickformat: ".0%", hoverformat: ".1%", rangemode: "tozero" };
  if (panel.band) yaxis = { title: yTitle, type: panel.logY ? "log" : "linear", hoverformat: ".6~g" };
  else if (panel.y.flat().every((share) => share < 0.05)) yaxis.range = [0, 0.05];
  const xaxis = logAxis(xTitle);
  if (panel.x[0] > 1 && panel.x.length < 9) xaxis.tickvals = panel.x;
  return plot(node, `${title}: ${yTitle} against ${xTitle}`, traces, {
    height,
    title: { text: `<b>${plain(title)}</b>`, font: { size: 13 }, x: 0, xref: "paper" },
    annotations: note ? [{ text: note, align: "left", xref: "paper", yref: "paper", x: 0, y: 1, showarrow: false, font: { size: 11 } }] : [],
    hovermode: names.length <= MAX_UNIFIED_HOVER ? "x unified" : "closest",
    legend: { traceorder: "reversed" },
    xaxis,
    yaxis,
  });
}

function drawFronts(node, { title, axes, limits, points, isWhole }, shown, looks, height) {
  const fronts = new Map(points);
  const traces = shown.filter((name) => fronts.has(name)).reverse().map((name) => ({
    x: fronts.get(name)[0],
    y: fronts.get(name)[1],
    name: plain(name),
    mode: isWhole ? "lines+markers" : "markers",
    line: { color: looks.get(name).colour, width: 1, shape: "hv" },
    marker: { color: looks.get(name).colour, symbol: looks.get(name).marker, size: 7 },
  }));
  const edge = { type: "line", line: { color: "#777777", width: 1, dash: "dot" } };
  return plot(node, `The fronts on ${title}: ${axes[1]} against ${axes[0]}`, traces, {
    height,
    title: { text: `<b>${plain(title)}</b>`, font: { size: 13 }, x: 0, xref: "paper" },
    shapes: [
      { ...edge, x0: limits[0], x1: limits[0], yref: "paper", y0: 0, y1: 1 },
      { ...edge, y0: limits[1], y1: limits[1], xref: "paper", x0: 0, x1: 1 },
    ],
    xaxis: { title: plain(axes[0]), hoverformat: ".6~g" },
    yaxis: { title: plain(axes[1]), hoverformat: ".6~g" },
  });
}

// One chart for each item, reusing the nodes that are there.
function drawPanels(container, items, shown, looks, draw = drawLines) {
  while (container.children.length > items.length) {
    window.Plotly?.purge(container.lastChild);
    container.lastChild.remove();
  }
  while (container.children.length < items.length) container.append(document.createElement("div"));
  const height = items.length < 3 && container.clientWidth > 640 ? 400 : 300;
  return items.map((item, index) => draw(container.children[index], item, shown, looks, height));
}

function drawDuels(node, view, per, shown) {
  const rows = shown.map((name) => view.optimizers.indexOf(name));
  const text = rows.map((row) => rows.map((column) => (row === column ? "" : view.rates[per][row][column])));
  const room = node.parentNode.clientWidth;
  const names = shown.map((name) => short(name, room < 640 ? 14 : 28));
  const labels = 16 + 7 * Math.max(4, ...names.map((name) => name.length));
  const cell = Math.max(22, Math.min(56, (room - labels - 30) / shown.length));
  const axis = { tickvals: [...shown.keys()], ticktext: names.map(plain), showgrid: false, showline: false, ticks: "", fixedrange: true, automargin: false };
  const heatmap = {
    type: "heatmap",
    z: text.map((row) => row.map(parseFloat)),
    zmin: 0,
    zmax: 100,
    colorscale: [[0, "#e08a3c"], [0.5, "#f4f4f4"], [1, "#4a9ad4"]],
    showscale: false,
    xgap: 2,
    ygap: 2,
    text,
    texttemplate: "%{text}",
    textfont: { size: cell < 30 ? 9 : 12, color: "#1b2430" },
    customdata: shown.map((row) => shown.map((column) => `${plain(row)} beats ${plain(column)}`)),
    hovertemplate: "%{customdata}: %{z}%<extra></extra>",
    hoverongaps: false,
  };
  const size = { width: labels + 30 + cell * shown.length, height: labels + 8 + Math.min(cell, 36) * shown.length };
  node.style.width = `${size.width}px`;
  return plot(node, "How often each optimizer beats each other one", [heatmap], {
    ...size,
    margin: { l: labels, r: 30, t: labels, b: 8 },
    xaxis: { ...axis, side: "top", tickangle: -70 },
    yaxis: { ...axis, autorange: "reversed" },
  });
}

// For each point, whether its label would run into another point. The key and the hover still name it.
function crowdedOut(points) {
  const span = (axis) => Math.max(...points.map((p) => p[axis])) - Math.min(...points.map((p) => p[axis]));
  const [width, height] = [0.1 * span(0), 0.04 * span(1)];
  return points.map(([x, y]) => points.some(([u, v]) => u > x && u - x < width && Math.abs(v - y) < height));
}

function drawCost(node, view, shown, looks) {
  const rows = shown.map((name) => view.optimizers.indexOf(name)).filter((row) => view.seconds[row] > 0);
  const labelled = rows.length <= MAX_DIRECT_LABELS && node.clientWidth > 640;
  const crowded = crowdedOut(rows.map((row) => [Math.log(view.seconds[row]), view.score[row]]));
  const traces = rows.map((row, index) => {
    const [name, score] = [view.optimizers[row], view.score[row]];
    const look = looks.get(name);
    const arms = { array: [view.high[row] - score], arrayminus: [score - view.low[row]] };
    return {
      x: [view.seconds[row]],
      y: [score],
      text: [` ${plain(short(name, 28))}${look.shipped ? "‡" : ""}`],
      mode: labelled && !crowded[index] ? "markers+text" : "markers",
      textposition: "middle right",
      cliponaxis: false,
      marker: { color: look.colour, symbol: look.marker, size: 11 },
      error_y: { ...arms, visible: view.low[row] !== null, color: look.colour, thickness: 1.5, width: 0 },
      hovertemplate: "%{text}: %{y:.1%}, %{x:.3g} s<extra></extra>",
    };
  });
  return plot(node, `The ${view.measure} against the thinking time`, traces, {
    height: 380,
    margin: { l: 8, r: labelled ? 90 : 14, t: 10, b: 8 },
    xaxis: logAxis("thinking time per run (seconds)"),
    yaxis: { title: view.measure, tickformat: ".1~%" },
  });
}
