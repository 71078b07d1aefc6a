// Ties the views together: tabs, the event, search, the theme and keys.
/* global Details, FlameGraph, FunctionTable, Profile */
/* global byId, count, drawFindings, drawModules, make, matcher, percent */
/* exported page */
"use strict";

const TABS = ["flame", "functions", "modules", "findings"];

class Page {
  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    this.tab = TABS[0];
    this.searchBox = /** @type {HTMLInputElement} */ (byId("search"));
    this.eventBox = /** @type {HTMLSelectElement} */ (byId("event"));
    this.profile = new Profile(data, 0);
    this.details = new Details(this.profile);
    this.flame = new FlameGraph(this.profile, (label, node) => this.details.open(label, node));
    this.table = new FunctionTable(this.profile, (label) => this.details.open(label));
    // Lines without their text would only crowd the code.
    this.details.sourceSwitch.checked = data.hasSourceText;
    this.drawHeader();
    drawModules(data);
    drawFindings(data.findings);
    this.listen();
    this.showProfile();
    this.showTab(this.profile.size ? "flame" : "findings");
    this.flame.canvas.focus();
  }

  drawHeader() {
    const { release, arch, cpus, nanoseconds, events } = this.data;
    byId("title").textContent = document.title;
    byId("machine").textContent = [
      release && `Linux ${release}`,
      arch,
      cpus && `${cpus} CPU${cpus > 1 ? "s" : ""}`,
      nanoseconds && `${(nanoseconds / 1e9).toFixed(3)} s`,
    ]
      .filter(Boolean)
      .join(" · ");
    for (const event of events) this.eventBox.append(make("option", `${event.name}: ${count(event.samples)} samples`));
    this.eventBox.disabled = events.length < 2;
  }

  listen() {
    for (const tab of TABS) byId(`tab-${tab}`).addEventListener("click", () => this.showTab(tab));
    this.searchBox.addEventListener("input", () => this.search());
    this.eventBox.addEventListener("change", () => {
      this.profile = new Profile(this.data, this.eventBox.selectedIndex);
      this.showProfile();
    });
    byId("invert").addEventListener("click", () => {
      this.flame.show(this.profile, !this.flame.isInverted);
      byId("invert").setAttribute("aria-pressed", String(this.flame.isInverted));
    });
    byId("reset").addEventListener("click", () => {
      this.flame.zoom(this.flame.root);
      this.flame.canvas.focus();
    });
    byId("theme").addEventListener("click", () => this.setDark(!document.documentElement.classList.contains("dark")));
    byId("show-keys").addEventListener("click", () => /** @type {any} */ (byId("keys")).showModal());
    const darkness = matchMedia("(prefers-color-scheme: dark)");
    darkness.addEventListener("change", () => this.setDark(darkness.matches));
    this.setDark(darkness.matches);
    document.addEventListener("keydown", (event) => this.onKey(event));
  }

  /** @param {boolean} isDark */
  setDark(isDark) {
    document.documentElement.classList.toggle("dark", isDark);
    this.flame.draw();
  }

  /** Keeps the open function, if this event has it too. */
  showProfile() {
    const open = this.details.current;
    const same = open && this.profile.findLabel(open.label.name, open.label.image);
    this.details.close();
    this.details.profile = this.profile;
    if (same) this.details.open(same);
    this.flame.show(this.profile, this.flame.isInverted);
    this.search();
  }

  /** @param {string} shown */
  showTab(shown) {
    this.tab = shown;
    for (const tab of TABS) {
      byId(tab).hidden = tab !== shown;
      byId(`tab-${tab}`).setAttribute("aria-selected", String(tab === shown));
    }
    document.body.dataset.tab = shown;
    this.flame.draw();
  }

  search() {
    const text = this.searchBox.value;
    const matches = matcher(text);
    const found = this.profile.labels.map((label) => text !== "" && matches(label.name));
    const share = percent(this.profile.weightWith(found).period, this.profile.event.period);
    byId("matched").textContent = text ? `${share} matched` : "";
    this.flame.matches = found;
    this.flame.draw();
    this.table.show(this.profile, text ? found : null);
  }

  focusTab() {
    const first = byId(this.tab).querySelector("canvas, tbody button") || byId(this.tab);
    /** @type {HTMLElement} */ (first).focus();
  }

  /** Undoes one thing at a time. */
  escape() {
    if (this.details.current && document.activeElement !== this.searchBox) {
      this.details.close();
    } else if (this.searchBox.value) {
      this.searchBox.value = "";
      this.search();
    } else if (document.activeElement !== this.searchBox) {
      this.flame.zoom(this.flame.root);
    }
    this.focusTab();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    /** @type {Record<string, string>} */
    const buttons = { i: "invert", t: "theme", s: "source", f: "enlarge", "?": "show-keys" };
    const { key } = event;
    if (event.altKey || event.ctrlKey || event.metaKey || byId("keys").hasAttribute("open")) return;
    if (key === "Escape") {
      this.escape();
    } else if (event.target === this.searchBox) {
      if (key !== "Enter") return;
      this.focusTab();
    } else if (key === "/") {
      this.searchBox.focus();
      this.searchBox.select();
    } else if (key === "c") {
      byId("code").focus();
    } else if (TABS[Number(key) - 1]) {
      this.showTab(TABS[Number(key) - 1]);
      this.focusTab();
    } else if (key in buttons && byId(buttons[key]).offsetParent) {
      byId(buttons[key]).click();
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @returns {PageData} with at least one event, and with periods to take shares of */
  static readData() {
    const data = JSON.parse(byId("data").textContent || "");
    const noNodes = { nodeLabels: [], nodeDepths: [], nodeSamples: [], nodePeriods: [] };
    if (!data.events.length) data.events.push({ name: "No event", samples: 0, period: 0, labels: [], ...noNodes });
    for (const event of data.events) {
      if (!event.period) Object.assign(event, { period: event.samples, nodePeriods: event.nodeSamples });
    }
    return data;
  }
}

const page = new Page(Page.readData());
