// What both pages share: elements, and Plotly. Text enters a page only as text nodes, never as markup.
"use strict";

const $ = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// The text that a script element holds gzipped, once all of it has arrived.
async function unpack(id) {
  while (!$(id)?.nextSibling) await new Promise((go) => setTimeout(go, 50));
  const text = atob($(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

// Plotly takes seconds to start on a phone, so it waits until the first chart is asked for, after the text.
let plotlyStarted;
const startPlotly = () => (plotlyStarted ??= unpack("plotly").then((text) => document.head.append(element("script", { text }))));

function styled({ title, ...axis } = {}) {
  const numbers = axis.type === "log" ? { tickformat: "~g", nticks: 4 } : { exponentformat: "e", minexponent: 6 };
  const looks = { gridcolor: "#eceff3", linecolor: "#c5ccd6", zeroline: false, automargin: true };
  return { ...looks, ...numbers, title: { text: title ?? "", font: { size: 12 }, standoff: 8 }, ...axis };
}

// The size is always given. Left to itself, Plotly takes it from a node that has no height of its own.
async function plot(node, description, traces, layout) {
  Object.assign(node, { role: "img", ariaLabel: description });
  node.style.height = `${layout.height}px`; // so that nothing moves when the chart comes
  await startPlotly();
  const usual = {
    font: { family: "system-ui, sans-serif", size: 12, color: "#3d4857" },
    margin: { l: 8, r: 14, t: 34, b: 8 },
    width: node.clientWidth,
    showlegend: false,
    hoverlabel: { namelength: -1 },
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger must scroll the page
  };
  return Plotly.react(node, traces, { ...usual, ...layout, xaxis: styled(layout.xaxis), yaxis: styled(layout.yaxis) }, { displayModeBar: false });
}
