// Menus, and the buttons that switch optimizers on and off.
"use strict";

const SHAPES = {
  circle: "M-4,0a4,4 0 1,0 8,0a4,4 0 1,0 -8,0",
  square: "M-3.5,-3.5h7v7h-7z",
  "triangle-up": "M0,-5L5,4H-5z",
  diamond: "M0,-5L5,0L0,5L-5,0z",
  "triangle-down": "M0,5L5,-4H-5z",
  x: "M-5,-3l2,-2l3,3l3,-3l2,2l-3,3l3,3l-2,2l-3,-3l-3,3l-2,-2l3,-3z",
  star: "M0,-6L1.5,-2H5.5L2.3,0.8L3.5,5L0,2.5L-3.5,5L-2.3,0.8L-5.5,-2H-1.5z",
  cross: "M-1.5,-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
};

const named = (names) => names.map((name) => ({ name }));

// Fill a menu, and return the item with the first of the wanted names that it has, or else its first.
function offer(id, items, ...wanted) {
  const chosen = wanted.map((name) => items.find((item) => item.name === name)).find(Boolean) ?? items[0];
  $(id).replaceChildren(...items.map(({ name, words }) => new Option(words ?? name, name, false, name === chosen.name)));
  $(id).disabled = items.length < 2;
  return chosen;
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

// A dot on its interval, on a scale that holds all the numbers in `range`.
function intervalBar([value, low, high], range, colour, level = null) {
  const ends = range.filter((end) => end !== null);
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const place = (number) => (most > least ? (100 * (number - least)) / (most - least) : 50);
  const bar = element("div", { className: "interval", style: `color: ${colour}` });
  if (level !== null) bar.append(element("u", { style: `left: ${place(level)}%` }));
  if (low !== null) bar.append(element("i", { style: `left: ${place(low)}%; right: ${100 - place(high)}%` }));
  if (value !== null) bar.append(element("b", { style: `left: ${place(value)}%` }));
  return bar;
}

// The keyboard's focus stays on its chip, though all are made anew.
function drawChips(container, names, shown, looks, onToggle) {
  const focused = [...container.children].indexOf(document.activeElement);
  container.replaceChildren(...names.map((name) =>
    element("button", { ariaPressed: shown.includes(name), onclick: () => onToggle(name) }, swatch(looks.get(name)), name, looks.get(name).imported ? "†" : ""),
  ));
  container.children[focused]?.focus({ preventScroll: true });
}
