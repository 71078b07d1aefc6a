// The pane for one function: its callers, its callees and its code.
/* global CodeView, barCell, byId, count, make, nameButton, percent */
/* exported Details */
"use strict";

const MOST_NEIGHBOURS = 200;

class Details {
  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    /** @type {{label: Label, host: Label, code: CodeView | null}[]} the last is shown */
    this.history = [];
    this.sourceSwitch = /** @type {HTMLInputElement} */ (byId("source"));
    this.sourceSwitch.addEventListener("change", () => this.drawCode());
    byId("back").addEventListener("click", () => this.goBack());
    byId("close").addEventListener("click", () => this.close());
    byId("enlarge").addEventListener("click", () => this.toggleSize());
    byId("details").addEventListener("keydown", (event) => this.onKey(event));
  }

  get current() {
    return this.history[this.history.length - 1];
  }

  /**
   * @param {Label} label
   * @param {number} [node] of the tree, which tells what an inlined function is in
   */
  open(label, node) {
    const host = this.profile.hostOf(label, node);
    const listing = host.code && host.code.listing;
    const code = listing ? new CodeView(listing, this.profile, (callee) => this.open(callee)) : null;
    if (this.current && this.current.label === label) this.history.pop();
    this.history.push({ label, host, code });
    this.draw();
  }

  goBack() {
    const { code } = this.current;
    if ((code && code.goBack()) || this.history.length < 2) return;
    this.history.pop();
    this.draw();
  }

  close() {
    const hadFocus = byId("details").contains(document.activeElement);
    this.history = [];
    byId("details").hidden = true;
    if (hadFocus) /** @type {HTMLElement} */ (document.querySelector('[aria-selected="true"]')).focus();
  }

  toggleSize() {
    byId("enlarge").setAttribute("aria-pressed", String(byId("details").classList.toggle("large")));
  }

  draw() {
    const { label, host } = this.current;
    const whole = this.profile.event.period;
    const hadFocus = byId("details").contains(document.activeElement);
    byId("details").hidden = false;
    byId("details-name").textContent = label.name;
    byId("details-facts").textContent = [
      label.image,
      label.isInlined ? `inlined into ${host.name}` : "",
      label.isInferred ? "address inferred from the samples" : "",
      `self ${percent(label.self.period, whole)} (${count(label.self.samples)})`,
      `total ${percent(label.total.period, whole)} (${count(label.total.samples)})`,
    ]
      .filter(Boolean)
      .join(" · ");
    this.drawNeighbours("callers");
    this.drawNeighbours("callees");
    this.drawCode();
    if (hadFocus) byId("code").focus();
  }

  /** @param {"callers" | "callees"} side */
  drawNeighbours(side) {
    const { label } = this.current;
    const all = this.profile.neighbours(label, side);
    const items = all.slice(0, MOST_NEIGHBOURS).map((other) => {
      const button = nameButton(other.label, () => this.open(other.label));
      button.toggleAttribute("disabled", other.label.kind === "task");
      return make("li", barCell("span", other.period, label.total.period), button);
    });
    if (all.length > items.length) items.push(make("li.quiet", `and ${count(all.length - items.length)} more`));
    byId(side).replaceChildren(...(items.length ? items : [make("li.quiet", "None")]));
  }

  drawCode() {
    const { host, code } = this.current;
    byId("code-columns").hidden = !code;
    if (code) {
      code.draw(this.sourceSwitch.checked);
      return;
    }
    const reason = host.name.startsWith("[")
      ? "This code has no name, so it cannot be listed. See the findings."
      : "Only the busiest functions have their code here. Make the page with a higher --functions, " +
        `or run: postperf annotate ${host.name.split("@")[0]}`;
    byId("code").replaceChildren(make("p.notice", (host.code && host.code.refusal) || reason));
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { code } = this.current;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Backspace") this.goBack();
    else if (event.target !== byId("code") || !code || !code.onKey(event.key)) return;
    event.preventDefault();
  }
}
