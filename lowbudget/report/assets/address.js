// The address holds the view, as in #cost-section&suite=BBOB&hide=random. Its first word may name a place,
// and `at` says how far down that place the reader is, in percent.
"use strict";

class Address {
  constructor(hash = location.hash) {
    const words = hash.slice(1).split("&");
    this.place = words[0].includes("=") ? "" : words.shift();
    this.choices = new URLSearchParams(words.join("&"));
    this.at = Number(this.choices.get("at")) || 0;
    this.choices.delete("at");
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
