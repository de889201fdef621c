// The address holds the view, as in #cost-section&suite=BBOB&hide=random. Its first word may name a place.
"use strict";

class Address {
  constructor(hash = location.hash) {
    const words = hash.slice(1).split("&");
    this.place = words[0].includes("=") ? "" : words.shift();
    this.choices = new URLSearchParams(words.join("&"));
  }

  get(key) {
    return this.choices.get(key);
  }

  all(key) {
    return this.choices.getAll(key);
  }

  // The link to this view with some choices changed. A list gives a key several values, or none.
  link(changes = {}, place = "") {
    const choices = new URLSearchParams(this.choices);
    for (const [key, values] of Object.entries(changes)) {
      choices.delete(key);
      for (const value of [values].flat()) choices.append(key, value);
    }
    return `#${[place, choices.toString()].filter(Boolean).join("&")}`;
  }
}

// Calls `show` with the address, now and whenever it changes. Returns a function that goes to a link.
function followAddress(show) {
  const arrive = async () => {
    const address = new Address();
    await show(address);
    const place = address.place && document.getElementById(address.place);
    if (!place) return;
    // Only now that the charts are drawn is it where it will stay.
    place.tabIndex = -1;
    place.focus({ preventScroll: true });
    place.scrollIntoView();
  };
  const go = (link) => {
    if (link !== location.hash) history.pushState(null, "", link);
    arrive();
  };
  addEventListener("popstate", arrive);
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(link.getAttribute("href"));
  });
  arrive();
  return go;
}
