// The controls, and what each choice shows. All numbers come from Python; none is computed here.
"use strict";

const LEADERS = 8;
const BEST_RIVAL = "the best cheaper rival";
const MEASURES = {
  "share of targets": "The score is the share of COCO's 51 targets for the regret reached within the budget.",
  "winning rate": "The score is how often a run ends with a lower loss than another optimizer's on the same case.",
};

const $ = (id) => document.getElementById(id);

async function readData() {
  const bytes = Uint8Array.from(atob($("data").textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Offer the items in a menu, keep the choice if it is still among them, and return the chosen item.
function offer(id, items, wanted = $(id).value) {
  const chosen = items.find((item) => item.name === wanted) ?? items[0];
  $(id).replaceChildren(...items.map(({ name }) => new Option(name, name, false, name === chosen.name)));
  $(id).disabled = items.length < 2;
  return chosen;
}

class Report {
  constructor(data) {
    this.suites = data.suites;
    this.looks = new Map(data.looks);
    this.limit = LEADERS; // the charts show so many from the top of the ranking
    this.toggled = new Map(); // but for the optimizers that the reader has switched on or off
  }

  choose(suite, budget, view) {
    this.suite = offer("suite", this.suites, suite);
    this.section = offer("budget", this.suite.sections, budget);
    this.view = offer("view", this.section.views, view);
    $("view-kind").textContent = this.section.views.at(-1).dim ? "Dimension" : "Problem";
    this.showVerdict();
    this.showOverview();
    this.showTables();
    return this.showCharts();
  }

  showVerdict() {
    const { view } = this;
    $("subject").textContent = `${this.suite.name}, ${this.section.name}, ${view.name}`;
    $("headline").textContent = view.headline;
    $("measure").textContent = MEASURES[view.measure];
    for (const id of ["evidence", "caveats"]) $(id).replaceChildren(...view[id].map((text) => element("li", {}, text)));
  }

  showOverview() {
    const entries = this.suites.flatMap((suite) =>
      suite.sections.flatMap((section) =>
        (section === this.section ? section.views : section.views.slice(0, 1)).map((view) => [suite, section, view]),
      ),
    );
    const rows = entries.map(([suite, section, view]) => [`${suite.name}, ${section.name}`, view.name, view.headline]);
    const table = drawTable($("overview"), { headers: ["Study", "Part", "Verdict"], rows, text_columns: 3 }, null);
    entries.forEach((entry, index) => {
      const row = table.tBodies[0].rows[index];
      row.classList.toggle("lit", entry[2] === this.view);
      row.onclick = () => {
        this.choose(...entry.map((item) => item.name));
        scrollTo(0, 0);
      };
    });
    $("overview-section").hidden = entries.length < 2;
  }

  showTables() {
    const { view, section } = this;
    drawRanking($("ranking"), view, this.looks);
    const tables = { shares: section.shares, sensitivity: view.sensitivity, times: section.times };
    for (const [id, summary] of Object.entries(tables)) if (summary) drawTable($(id), summary);
    this.showBreakEven();
    $("times-section").hidden = !section.times.rows.length;
  }

  showBreakEven() {
    const { breakEven, optimizers } = this.view;
    const timed = optimizers.map((name) => (this.looks.get(name).shipped ? `${name}‡` : name));
    const rivals = timed.filter((name) => breakEven.rows.some((row) => row[1] === name));
    const { name } = offer("rival", [BEST_RIVAL, ...rivals].map((label) => ({ name: label })));
    const isFirst = (row, index) => row[0] !== breakEven.rows[index - 1]?.[0];
    const rows = breakEven.rows.filter(name === BEST_RIVAL ? isFirst : (row) => row[1] === name);
    drawTable($("break-even"), { ...breakEven, rows });
    $("break-even-section").hidden = !rows.length;
  }

  // Among shipped optimizers, the reader's own are shown wherever they rank.
  isFeatured(name, place) {
    const own = this.view.optimizers.filter((other) => !this.looks.get(other).shipped);
    return place < this.limit || own.slice(0, this.limit).includes(name);
  }

  async showCharts() {
    document.body.ariaBusy = true;
    const { view, looks } = this;
    const shown = view.optimizers.filter((name, place) => this.toggled.get(name) ?? this.isFeatured(name, place));
    this.showLegends(shown);
    $("duels-section").hidden = shown.length < 2;
    $("cost-section").hidden = !view.seconds.some((seconds, row) => seconds > 0 && view.score[row] !== null);
    await Promise.all([
      ...this.showEcdf(shown),
      ...this.showProblem(shown),
      $("duels-section").hidden || drawDuels($("duels"), view, $("per").value, shown),
      $("cost-section").hidden || drawCost($("cost"), view, shown, looks),
    ]);
    document.body.ariaBusy = false;
  }

  showLegends(shown) {
    const all = this.view.optimizers;
    const toggle = (name) => {
      this.toggled.set(name, !shown.includes(name));
      this.showCharts();
    };
    const near = all.filter((name, place) => this.isFeatured(name, place) || this.toggled.has(name));
    for (const node of document.querySelectorAll(".chips")) {
      const names = node.classList.contains("key") ? near : all;
      drawChips(node, names, shown, this.looks, toggle);
      const more = { className: "more", onclick: () => ($("legend").open = true) };
      if (names.length < all.length) node.append(element("button", more, `${all.length - names.length} more…`));
    }
    $("shown").textContent = `${shown.length} of ${all.length}`;
  }

  showEcdf(shown) {
    const { view, section } = this;
    $("ecdf-section").hidden = !section.ecdf.length;
    const panels = section.ecdf.length ? offer("scope", section.ecdf).panels : [];
    const items = panels
      .filter((panel) => view.dim === null || panel.dim === view.dim)
      .map((panel) => ({ panel, title: panel.title, xTitle: "evaluations / dimension", yTitle: "targets reached" }));
    return drawPanels($("ecdf"), items, shown, this.looks);
  }

  showProblem(shown) {
    const { section } = this;
    const { name } = offer("problem", this.view.problems.map((label) => ({ name: label })));
    const items = [
      { panel: section.convergence[name], title: "Within a run", xTitle: "evaluations", yTitle: section.loss },
      { panel: this.suite.losses[name], title: "Against the budget", xTitle: "budget", yTitle: section.loss },
    ];
    $("ert-section").hidden = !section.ert[name];
    if (section.ert[name]) {
      const rows = shown.flatMap((optimizer) => section.ert[name].rows.filter((row) => row[0] === optimizer));
      drawTable($("ert"), { ...section.ert[name], rows });
    }
    return drawPanels($("curves"), items.filter((item) => item.panel), shown, this.looks);
  }

  listen() {
    for (const id of ["suite", "budget", "view"]) $(id).onchange = () => this.choose();
    for (const id of ["scope", "per", "problem"]) $(id).onchange = () => this.showCharts();
    $("rival").onchange = () => this.showBreakEven();
    for (const [id, limit] of Object.entries({ leaders: LEADERS, all: Infinity, none: 0 })) {
      $(`show-${id}`).onclick = () => {
        this.limit = limit;
        this.toggled.clear();
        this.showCharts();
      };
    }
    addEventListener("pointerdown", (event) => ($("legend").open &&= $("legend").contains(event.target)));
  }
}

readData().then((data) => {
  const report = new Report(data);
  report.listen();
  return report.choose(...data.start);
});
