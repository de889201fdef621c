// Where the reader is. That goes into the address, and is kept while the page changes around it.
"use strict";

const SCROLL_PAUSE = 150; // milliseconds. Safari limits how often a page may change its address.

// `load` gets the data of an address, and `show` draws it. That has laid out the text when it returns, and the charts when its promise is kept.
class Reader {
  constructor(load, show) {
    this.load = load;
    this.show = show;
    this.width = $("main").clientWidth;
    this.drawing = 0;
    history.scrollRestoration = "manual";
    addEventListener("popstate", () => this.arrive());
    addEventListener("click", (event) => {
      const link = event.target.closest("a[href^='#']");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.push(link.getAttribute("href"));
      this.arrive();
    });
    addEventListener("scroll", () => {
      this.look();
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.write(), SCROLL_PAUSE);
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.turn())).observe($("main"));
  }

  // The height in the window from which the page is read: just below the menus, if they stay at the top.
  get line() {
    return parseFloat(getComputedStyle($("ranking-section")).scrollMarginTop);
  }

  // Notes the place. A window that has just been turned has moved by itself, and does not count.
  look() {
    if (this.drawing || this.width !== $("main").clientWidth) return;
    const line = this.line, box = (node) => node.getBoundingClientRect();
    const control = document.activeElement.closest("main :is(select, button)");
    const inUse = control && box(control).top > 0 && box(control).top < innerHeight && control.closest("[data-stop]");
    const stops = [...document.querySelectorAll("[data-stop]")].filter((node) => box(node).height);
    const reached = stops.findLast((node) => box(node).top <= line + 2);
    const node = inUse || (reached && (box(reached).bottom > line ? reached : stops[stops.indexOf(reached) + 1] ?? reached));
    this.spot = node && { node, at: Math.max(0, (100 * (line - box(node).top)) / box(node).height) };
  }

  write() {
    if (this.drawing) return;
    const at = Math.round(10 * this.spot?.at) / 10 || [];
    history.replaceState(null, "", new Address().link({ at }, this.spot?.node.id));
  }

  push(link) {
    this.look();
    this.write();
    if (link !== location.hash) history.pushState(null, "", link);
  }

  // Draws the address. `steady` scrolls, once for the text and again for the charts.
  async draw(steady) {
    this.drawing++;
    document.body.ariaBusy = true;
    try {
      const { hash } = location;
      await this.load(new Address(hash));
      if (hash !== location.hash) return; // The reader has gone on meanwhile.
      const drawn = this.show(new Address(hash));
      steady();
      await drawn;
      steady();
    } finally {
      document.body.ariaBusy = --this.drawing > 0;
    }
  }

  // Goes back to a spot, if the view has it.
  seek(spot) {
    const { top, height } = spot?.node.getBoundingClientRect() ?? {};
    if (height) scrollBy(0, top + (height * spot.at) / 100 - this.line);
  }

  async arrive() {
    const { place, at } = new Address();
    const node = place ? $(place) : null;
    if (!node && this.spot) scrollTo(0, 0);
    const spot = (this.spot = node ? { node, at } : undefined);
    if (node?.matches("details")) node.open = true;
    await this.draw(() => this.seek(spot));
    if (!node) return;
    node.tabIndex = -1;
    node.focus({ preventScroll: true });
  }

  // A control has changed the view. What the reader was looking at stays where it is in the window.
  async choose(link) {
    this.push(link);
    const node = this.spot?.node, top = node?.getBoundingClientRect().top;
    this.write();
    await this.draw(() => node?.offsetHeight && scrollBy(0, node.getBoundingClientRect().top - top));
  }

  turn() {
    if (this.width === $("main").clientWidth) return;
    this.width = $("main").clientWidth;
    const { spot } = this;
    this.draw(() => this.seek(spot));
  }
}
