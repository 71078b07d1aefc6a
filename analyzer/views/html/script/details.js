// The pane for one function: its callers, its callees and its code.
/* global CodeView, barCell, byId, changes, count, isShown, make, nameButton, setPressed */
/* exported Details, functionView */
"use strict";

const MOST_NEIGHBOURS = 200;

/**
 * The part of a view that opens a function, or closes the pane.
 * @param {Label | null} label
 * @returns {Partial<View>}
 */
function functionView(label) {
  return { function: label ? label.name : "", in: label ? label.image : "", inlined: label && label.isInlined ? "1" : "" };
}

class Details {
  /**
   * @param {Go} go
   * @param {() => void} focusTab
   */
  constructor(go, focusTab) {
    this.go = go;
    this.focusTab = focusTab;
    this.pane = byId("details");
    /** @type {Label | undefined} */
    this.label = undefined;
    /** @type {CodeView | null} */
    this.code = null;
    /** @type {{label: Label, row: number}[]} where the reader came from within this pane */
    this.trail = [];
    this.sourceSwitch = /** @type {HTMLInputElement} */ (byId("source"));
    this.sourceSwitch.addEventListener("change", () => go({ source: this.sourceSwitch.checked ? "1" : "0" }, true));
    byId("back").addEventListener("click", () => this.goBack());
    byId("close").addEventListener("click", () => go(functionView(null)));
    byId("enlarge").addEventListener("click", () => go({ large: this.pane.classList.contains("large") ? "" : "1" }, true));
    this.pane.addEventListener("keydown", (event) => this.onKey(event));
  }

  /** @param {Label} label */
  follow(label) {
    if (this.label) this.trail.push({ label: this.label, row: this.code ? this.code.selected : 0 });
    this.go(functionView(label));
  }

  goBack() {
    if (this.code && this.code.goBack()) return;
    const last = this.trail.pop();
    if (!last) return;
    this.go(functionView(last.label));
    if (this.code) this.code.select(last.row, "center");
  }

  /**
   * @param {Scene} scene
   * @param {string} tab
   */
  show({ view, capture, profile, zoomed }, tab) {
    const isWanted = ["flame", "functions", "differences"].includes(tab);
    const hadFocus = this.pane.contains(document.activeElement);
    const label = isWanted && view.function ? capture.findLabel(view.function, view.in, Boolean(view.inlined)) : undefined;
    const host = label && profile.hostOf(label, zoomed.branches[0]);
    const isOther = label !== this.label;
    this.label = label;
    this.pane.hidden = !label;
    this.pane.classList.toggle("large", Boolean(view.large));
    setPressed("enlarge", view.large);
    // Lines without their text would only crowd the code.
    this.sourceSwitch.checked = view.source ? view.source === "1" : capture.data.hasSourceText;
    const isNew = changes("details", profile, label, host);
    const hasOtherLines = changes("code", this.sourceSwitch.checked, view.large);
    if (!label || !host) {
      this.trail = [];
      if (hadFocus) this.focusTab();
      return;
    }
    if (isNew) this.draw(profile, label, host);
    if (this.code && (isNew || hasOtherLines)) this.code.draw(this.sourceSwitch.checked);
    // On a narrow screen the pane lies below the fold. A tap in the graph is as often only meant to zoom.
    if (isOther && (hadFocus || tab !== "flame") && document.body.offsetHeight > innerHeight) this.pane.scrollIntoView();
    if (hadFocus && !this.pane.contains(document.activeElement)) byId("code").focus();
  }

  /**
   * @param {Profile} profile
   * @param {Label} label
   * @param {Label} host the function whose code holds it
   */
  draw(profile, label, host) {
    const { sums, costs } = profile;
    const { self, total } = costs[label.index];
    const hostTotal = costs[host.index].total;
    byId("details-name").textContent = label.name;
    byId("details-facts").textContent = [
      label.image,
      label.isInlined ? `inlined into ${host.name}` : "",
      label.isInferred ? "address inferred from the samples" : "",
      `self ${sums.share(self)} (${count(self.samples)})`,
      `total ${sums.share(total)} (${count(total.samples)})`,
    ]
      .filter(Boolean)
      .join(" · ");
    this.drawNeighbours(profile, label, "callers");
    this.drawNeighbours(profile, label, "callees");
    this.code = host.listing < 0 ? null : new CodeView(host.listing, sums, hostTotal, (callee) => this.follow(callee));
    byId("code-columns").hidden = !this.code;
    if (this.code) {
      byId("code-bases").textContent =
        `Self is of its own ${sums.amount(this.code.own)}; Calls is of all ${sums.amount(hostTotal)} with callees`;
    } else {
      byId("code").replaceChildren(make("p.notice", Details.whyNoCode(host)));
    }
  }

  /** @param {Label} host */
  static whyNoCode({ name, refusal }) {
    if (refusal) return refusal;
    if (name.startsWith("[")) return "This code has no name, so it cannot be listed. See the findings.";
    return (
      "Only the busiest functions have their code here. Make the page with a higher --functions, " +
      `or run: postperf annotate ${name.split("@")[0]}`
    );
  }

  /**
   * @param {Profile} profile
   * @param {Label} label
   * @param {"callers" | "callees"} side
   */
  drawNeighbours(profile, label, side) {
    const { total } = profile.costs[label.index];
    const all = profile.neighbours(label, side);
    const items = all.slice(0, MOST_NEIGHBOURS).map((other) => {
      const button = nameButton(other.label, () => this.follow(other.label));
      button.toggleAttribute("disabled", other.label.kind === "task");
      button.tabIndex = -1;
      return make("li", barCell("span", other.period, total.period), make("span.number.count", count(other.samples)), button);
    });
    if (all.length > items.length) items.push(make("li.quiet", `and ${count(all.length - items.length)} more`));
    byId(`${side}-base`).textContent = `of this function's ${profile.sums.amount(total)}`;
    byId(side).replaceChildren(...(items.length ? items : [make("li.quiet", "None")]));
  }

  /** @param {number} step */
  moveAmongNeighbours(step) {
    const buttons = Array.from(byId("neighbours").querySelectorAll("button")).filter((button) => !button.disabled);
    const next = buttons[buttons.findIndex((button) => button === document.activeElement) + step];
    if (next && isShown(next)) next.focus();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { key } = event;
    const isInList = byId("neighbours").contains(/** @type {Node} */ (event.target));
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (key === "Backspace") this.goBack();
    else if (isInList && (key === "ArrowDown" || key === "ArrowUp")) this.moveAmongNeighbours(key === "ArrowUp" ? -1 : 1);
    else if (event.target !== byId("code") || !this.code || !this.code.onKey(key)) return;
    event.preventDefault();
  }
}
