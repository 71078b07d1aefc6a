// Ties the views together, and draws those that a change of the address affects.
/* global ActivityStrip, Address, Capture, Details, DifferencesView, FilterBar, FlameGraph, FunctionTable, Keys */
/* global ModuleTable, Scene, WaitsView, byId, changes, drawFindings, drawMachine, drawTroubleCount, functionView */
/* global isShown, readData, saveFlameGraph, setPressed */
/* exported page, ready */
"use strict";

const TABS = ["flame", "functions", "modules", "findings", "machine", "waits", "differences"];

class Page {
  /** @param {PageData} data */
  constructor({ captures, diff }) {
    this.diff = diff;
    this.captures = captures.map((capture) => new Capture(capture));
    this.address = new Address(() => this.show());
    /** @type {Go} */
    this.go = (changed, replaces) => this.address.go(changed, replaces);
    this.scene = new Scene(this.captures, diff, this.address.view, null);
    this.tab = "";
    /** @type {Map<string, HTMLElement>} by tab, what last had the focus there */
    this.focused = new Map();
    this.filters = new FilterBar(this.go, this.captures, this.scene);
    this.strip = new ActivityStrip(this.go, this.scene);
    this.flame = new FlameGraph(this.go, this.scene);
    this.functions = new FunctionTable(this.go, (label) => this.go(functionView(label)));
    this.modules = new ModuleTable(this.go);
    this.waits = new WaitsView(this.go);
    this.differences = diff && new DifferencesView(this.go, diff, this.captures);
    this.details = new Details(this.go, () => this.focusTab());
    this.keys = new Keys(this);
    this.searchBox = /** @type {HTMLInputElement} */ (byId("search"));
    byId("title").textContent = document.title;
    document.body.classList.remove("loading");
    this.listen();
    this.show();
    this.focusTab(true);
  }

  listen() {
    const toggle = (/** @type {keyof View} */ name) => ({ [name]: this.scene.view[name] ? "" : "1" });
    for (const tab of TABS) byId(`tab-${tab}`).addEventListener("click", () => this.go({ tab }));
    // A search is one step for Back, however many keys it took.
    this.searchBox.addEventListener("input", () => this.go({ search: this.searchBox.value }, this.scene.view.search !== ""));
    byId("pattern").addEventListener("click", () => this.go(toggle("pattern")));
    byId("invert").addEventListener("click", () => this.go({ ...toggle("inverted"), zoom: "" }));
    byId("reset").addEventListener("click", () => {
      this.go({ zoom: "" });
      this.focusTab();
    });
    byId("save").addEventListener("click", () => this.save());
    byId("theme").addEventListener("click", () => {
      document.documentElement.classList.toggle("dark");
      this.show();
    });
    byId("show-keys").addEventListener("click", () => /** @type {any} */ (byId("keys")).showModal());
    const darkness = matchMedia("(prefers-color-scheme: dark)");
    document.documentElement.classList.toggle("dark", darkness.matches);
    darkness.addEventListener("change", () => {
      document.documentElement.classList.toggle("dark", darkness.matches);
      this.show();
    });
    for (const tab of TABS) {
      byId(tab).addEventListener("focusin", ({ target }) => {
        if (target !== byId(tab)) this.focused.set(tab, /** @type {HTMLElement} */ (target));
      });
    }
  }

  /** Those that this page has. */
  tabs() {
    const { intervals } = this.scene.capture;
    const hasWaits = intervals && intervals.data.kinds.length;
    return TABS.filter((tab) => (tab === "waits" ? hasWaits : tab !== "differences" || this.diff));
  }

  show() {
    const scene = (this.scene = new Scene(this.captures, this.diff, this.address.view, this.scene));
    const { view, capture, profile, search } = scene;
    const hadFocus = document.activeElement;
    const usual = this.diff ? "differences" : capture.size ? "flame" : "findings";
    this.tab = this.tabs().includes(view.tab) ? view.tab : usual;
    document.body.dataset.tab = this.tab;
    document.body.classList.toggle("compared", Boolean(scene.comparison));
    for (const tab of TABS) {
      byId(tab).hidden = tab !== this.tab;
      byId(`tab-${tab}`).hidden = !this.tabs().includes(tab);
      byId(`tab-${tab}`).setAttribute("aria-selected", String(tab === this.tab));
    }
    if (this.searchBox.value !== view.search) this.searchBox.value = view.search;
    setPressed("pattern", view.pattern);
    setPressed("invert", view.inverted);
    byId("reset").hidden = !scene.zoomed.parent;
    byId("matched").textContent = this.tab === "waits" || this.tab === "differences" ? search.fault : search.describe();
    if (changes("machine", capture)) drawMachine(capture);
    if (changes("troubles", profile)) drawTroubleCount(profile);
    this.filters.show(scene);
    this.strip.show(scene);
    this.details.show(scene, this.tab);
    this.showTab();
    byId("shown").textContent = this.caption();
    // What had the focus may be gone.
    const hasFocus = document.activeElement && document.activeElement !== document.body && isShown(document.activeElement);
    if (hadFocus && !isShown(hadFocus) && !hasFocus) this.focusTab();
  }

  showTab() {
    const { scene, tab } = this;
    const { view, profile, search, zoomed, narrowing, capture } = scene;
    if (tab === "flame") {
      this.flame.show(scene);
    } else if (tab === "functions" && changes(tab, zoomed, search, view.sortFunctions)) {
      this.functions.show(scene.tree.within(zoomed), search, view.sortFunctions);
    } else if (tab === "modules" && changes(tab, search, view.sortModules)) {
      this.modules.show(profile, search, view.sortModules);
    } else if (tab === "findings" && changes(tab, profile)) {
      drawFindings(profile);
    } else if (tab === "waits" && capture.intervals && changes(tab, narrowing, search, view.kind, view.row, view.sortWaits)) {
      this.waits.show(scene, capture.intervals);
    } else if (tab === "differences" && this.differences && changes(tab, view.search, view.pattern, view.sortDifferences)) {
      this.differences.show(search, view.sortDifferences);
    }
  }

  /** One line that says what the open tab shows. */
  caption() {
    const { scene, tab } = this;
    if (tab === "waits") return this.waits.caption;
    if (tab === "differences" && this.differences) {
      const open = scene.view.function && `code and callers: ${scene.sums.describe()}`;
      return [this.differences.caption, open].filter(Boolean).join(" · ");
    }
    const zoom = (tab === "flame" || tab === "functions") && scene.describeZoom();
    return [scene.sums.describe(), zoom].filter(Boolean).join(" · ");
  }

  save() {
    const { search, view, comparison } = this.scene;
    const remarks = [
      byId("summary").textContent,
      view.inverted && "inverted",
      comparison && "red grew from A to B, and blue shrank",
      search.text && `search for ${search.text}: ${search.describe()}`,
    ];
    saveFlameGraph(this.scene, [this.caption(), remarks.filter(Boolean).join(" · ")]);
  }

  /**
   * Gives the focus to what last had it in the open tab.
   * @param {boolean} preventScroll
   */
  focusTab(preventScroll = false) {
    const last = this.focused.get(this.tab);
    const first = byId(this.tab).querySelector('[tabindex="0"], summary') || byId(this.tab);
    /** @type {HTMLElement} */ (last && isShown(last) ? last : first).focus({ preventScroll });
  }

  goToMatch() {
    if (this.tab === "flame") this.flame.goToMatch(0);
    this.focusTab();
  }
}

/** @type {Page | undefined} */
let page;
const ready = readData(byId("data").textContent || "").then(
  (data) => (page = new Page(data)),
  () => {
    byId("loading").textContent = "This page cannot be read. Its file is damaged, or the browser is from before 2023.";
  }
);
