// The controls, and what each choice shows. The statistics come from Python.
"use strict";

const LEADERS = 8;
const LIMITS = new Map([["all", Infinity], ["none", 0]]);
const BEST_RIVAL = "the best cheaper rival";
const SIDES = ["first", "second", "third"];
const NOBODY = { name: "", words: "(none)" };

// A control only changes the address, and the page shows what the address says.
class Report {
  constructor(index) {
    this.data = index;
    this.looks = new Map(this.data.looks);
    this.reader = new Reader((address) => this.load(address), (address) => this.show(address));
    this.listen();
    this.reader.arrive();
  }

  change(choices) {
    this.reader.choose(this.address.link(choices));
  }

  chosen(id, items, usual) {
    return offer(id, items, this.address.get(id), usual);
  }

  // Each suite is unpacked when it is first shown.
  async load(address) {
    this.address = address;
    const entry = this.chosen("suite", this.data.suites, this.data.start[0]);
    entry.whole = await (entry.loading ??= unpack(`suite-${this.data.suites.indexOf(entry)}`).then(JSON.parse));
  }

  show(address) {
    this.address = address;
    this.suite = this.chosen("suite", this.data.suites, this.data.start[0]).whole;
    this.section = this.chosen("budget", this.suite.sections, this.data.start[1]);
    this.view = this.chosen("view", this.section.views);
    this.chooseOptimizers();
    $("view-kind").textContent = this.section.views.at(-1).dim ? "Dimension" : "Problems";
    this.showVerdict();
    this.showVerdicts();
    this.showLegends();
    this.showTables();
    this.showOverview();
    this.showSides();
    this.showBreakEven();
    const charts = this.showCharts();
    for (const link of document.querySelectorAll("a[data-place]")) {
      link.href = address.link({}, link.dataset.place);
      link.hidden = $(link.dataset.place).hidden;
    }
    return charts;
  }

  // A view that lacks the reader's optimizers shows its leaders. The address keeps them for the next view.
  chooseOptimizers() {
    const all = this.view.optimizers;
    const pick = (choice) => {
      this.choice = choice;
      this.shown = all.filter((name, place) => this.switched(name) ?? this.isFeatured(name, place));
    };
    pick(this.address);
    const absent = this.address.all("show").filter((name) => !all.includes(name));
    let words = absent.length ? `There are no runs of ${absent.join(", ")} on ${this.suite.name}, ${this.section.name}, ${this.view.name}.` : "";
    if (absent.length && !this.shown.length) {
      pick(new Address("#"));
      words += " So the charts show its leaders.";
    } else if (!this.shown.length) words = "No optimizer is switched on.";
    for (const node of document.querySelectorAll(".absent")) node.textContent = words;
  }

  // Whether the reader has switched the optimizer on or off, if either.
  switched(name) {
    if (this.choice.all("hide").includes(name)) return false;
    return this.choice.all("show").includes(name) || null;
  }

  // Among shipped optimizers, the reader's own are shown wherever they rank.
  isFeatured(name, place) {
    const limit = LIMITS.get(this.choice.get("charts")) ?? LEADERS;
    const own = this.view.optimizers.filter((other) => !this.looks.get(other).shipped);
    return place < limit || own.slice(0, limit).includes(name);
  }

  showVerdict() {
    const { view, section } = this;
    $("subject").textContent = `${this.suite.name}, ${section.name}, ${view.name}`;
    document.title = `${$("subject").textContent} · lowbudget report`;
    if ($("headline").textContent !== view.headline) $("headline").textContent = view.headline; // it is read aloud
    $("echo").textContent = view.headline;
    for (const [id, text] of Object.entries(section.about)) $(`about-${id}`).textContent = text;
    for (const id of ["evidence", "caveats"]) $(id).replaceChildren(...view[id].map((text) => element("li", {}, text)));
  }

  showVerdicts() {
    const isOpen = (suite, section) => suite.name === this.suite.name && section.name === this.section.name;
    const entries = this.data.suites.flatMap((suite) =>
      suite.sections.flatMap((section) =>
        (isOpen(suite, section) ? section.views : section.views.slice(0, 1)).map((view) => ({
          study: `${suite.name}, ${section.name}`,
          part: view.name,
          headline: view.headline,
          current: isOpen(suite, section) && view.name === this.view.name,
          href: this.address.link({ suite: suite.name, budget: section.name, view: view.name }, "verdict"),
        })),
      ),
    );
    drawVerdicts($("verdicts"), entries);
    $("verdicts-section").hidden = entries.length < 2;
  }

  showLegends() {
    const { shown, choice } = this;
    const all = this.view.optimizers;
    const toggle = (name) => {
      const [show, hide] = ["show", "hide"].map((key) => choice.all(key).filter((other) => other !== name));
      (shown.includes(name) ? hide : show).push(name);
      this.change({ charts: choice.all("charts"), show, hide });
    };
    const open = () => {
      $("legend").open = true;
      $("legend").querySelector(".chips button").focus();
    };
    const near = all.filter((name, place) => this.isFeatured(name, place) || this.switched(name) !== null);
    for (const node of document.querySelectorAll(".chips")) {
      const names = node.classList.contains("key") ? near : all;
      drawChips(node, names, shown, this.looks, toggle);
      if (names.length < all.length) node.append(element("button", { className: "more", onclick: open }, `${all.length - names.length} more…`));
    }
    $("shown").textContent = `${shown.length} of ${all.length}`;
  }

  showTables() {
    const { view, section } = this;
    drawRanking($("ranking"), view, this.looks);
    const tables = { shares: section.shares, sensitivity: view.sensitivity, times: section.times };
    for (const [id, summary] of Object.entries(tables)) if (summary) drawTable($(id), summary);
    $("times-section").hidden = !section.times.rows.length;
  }

  showOverview() {
    $("overview-section").hidden = !this.view.overview;
    const linkTo = (problem) => this.address.link({ problem: problem.label }, "problem-section");
    const picked = this.shown.filter((name) => this.switched(name));
    if (this.view.overview) drawOverview($("overview"), this.view, this.shown, picked, linkTo);
  }

  // Each menu offers what the ones before it have left. At first, the reader's own optimizer meets the leader.
  showSides() {
    const { view, looks } = this;
    $("sides-section").hidden = view.optimizers.length < 2;
    if ($("sides-section").hidden) return;
    this.sides = [];
    for (const id of SIDES) {
      const left = view.optimizers.filter((name) => !this.sides.includes(name));
      const own = id === "first" ? left.find((name) => !looks.get(name).shipped) : undefined;
      const side = this.chosen(id, id === "third" ? [NOBODY, ...named(left)] : named(left), own);
      if (side !== NOBODY) this.sides.push(side.name);
    }
    drawSides($("sides"), view, this.sides);
    drawPairs($("pairs"), view, this.sides, looks);
  }

  showBreakEven() {
    const { breakEven, optimizers } = this.view;
    const timed = optimizers.map((name) => (this.looks.get(name).shipped ? `${name}‡` : name));
    const rivals = timed.filter((name) => breakEven.rows.some((row) => row[1] === name));
    const { name } = this.chosen("rival", named([BEST_RIVAL, ...rivals]));
    const isFirst = (row, index) => row[0] !== breakEven.rows[index - 1]?.[0];
    const rows = breakEven.rows.filter(name === BEST_RIVAL ? isFirst : (row) => row[1] === name);
    const others = timed.filter((other) => other !== name && !rows.some((row) => row[0] === other) && breakEven.rows.some((row) => row[0] === other));
    const note = others.length ? `Not timed at twice as long as ${name}, on the same machine and cases: ${others.join(", ")}. ` : "";
    drawTable($("break-even"), { ...breakEven, rows, note: note + breakEven.note });
    $("break-even-section").hidden = optimizers.length < 2;
  }

  // The menus and tables beside the charts are filled at once, and the charts are drawn when Plotly is there.
  async showCharts() {
    const { view, looks, shown } = this;
    const per = this.chosen("per", [{ name: "run", words: "run with run" }, { name: "problem", words: "each problem's mean loss" }]);
    $("duels-section").hidden = shown.length < 2;
    $("cost-section").hidden = !view.seconds.some((seconds, row) => seconds > 0 && view.score[row] !== null);
    await Promise.all([
      ...this.showEcdf(),
      ...this.showProfiles(),
      ...this.showProblem(),
      $("duels-section").hidden || drawDuels($("duels"), view, per.name, shown),
      $("cost-section").hidden || drawCost($("cost"), view, shown, looks),
    ]);
  }

  showEcdf() {
    const { view, section } = this;
    $("ecdf-section").hidden = !section.ecdf.length;
    const own = this.suite.problems[view.name]?.problem ?? view.name; // if the view is of a problem or a group
    const panels = section.ecdf.length ? this.chosen("scope", section.ecdf, own).panels : [];
    const items = panels
      .filter((panel) => !view.dim || !panel.dim || panel.dim === view.dim)
      .map((panel) => ({ panel, title: panel.title, xTitle: "evaluations / dimension", yTitle: "targets reached" }));
    return drawPanels($("ecdf"), items, this.shown, this.looks);
  }

  showProfiles() {
    const titles = { xTitle: "evaluations / (dimension + 1)", yTitle: "problems solved" };
    const items = this.view.profiles.map((panel) => ({ panel, title: panel.title, ...titles }));
    $("profile-scope").textContent = this.view.profileScope;
    $("profile-section").hidden = !items.length;
    return drawPanels($("profile"), items, this.shown, this.looks);
  }

  // In another dimension, the reader stays with the same function.
  showProblem() {
    const { section, shown } = this;
    const problems = this.view.problems.map((name) => ({ name, ...this.suite.problems[name] }));
    const wanted = this.suite.problems[this.address.get("problem")];
    const { name } = this.chosen("problem", problems, problems.find((each) => each.problem === wanted?.problem)?.name);
    const items = [
      { panel: section.convergence[name], title: "Within a run", xTitle: "evaluations", yTitle: section.loss },
      { panel: this.suite.losses[name], title: "Against the budget", xTitle: "budget", yTitle: section.loss },
    ];
    $("ert-section").hidden = !section.ert[name];
    if (section.ert[name]) {
      const rows = shown.flatMap((optimizer) => section.ert[name].rows.filter((row) => row[0] === optimizer));
      drawTable($("ert"), { ...section.ert[name], rows });
    }
    const fronts = section.fronts.filter((panel) => panel.label === name);
    $("fronts-section").hidden = !fronts.length;
    return [
      ...drawPanels($("curves"), items.filter((item) => item.panel), shown, this.looks),
      ...drawPanels($("fronts"), fronts, shown, this.looks, drawFronts),
    ];
  }

  listen() {
    const legend = $("legend");
    for (const menu of document.querySelectorAll("select")) menu.onchange = () => this.change({ [menu.id]: menu.value });
    for (const [id, charts] of Object.entries({ leaders: [], all: "all", none: "none" })) {
      $(`show-${id}`).onclick = () => this.change({ charts, show: [], hide: [] });
    }
    $("show-sides").onclick = () => this.change({ charts: "none", show: this.sides, hide: [] });
    for (const type of ["pointerdown", "focusin"]) addEventListener(type, (event) => (legend.open &&= legend.contains(event.target)));
    legend.onkeydown = (event) => {
      if (event.key !== "Escape") return;
      legend.open = false;
      legend.firstElementChild.focus();
    };
    new IntersectionObserver((seen) => ($("echo").hidden = seen.at(-1).isIntersecting), { rootMargin: "-60px 0px 0px" }).observe($("headline"));
  }
}

unpack("index").then((text) => new Report(JSON.parse(text)));
