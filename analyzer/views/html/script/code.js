// One function's instructions, with their heat and the lines of their jumps.
/* global byId, make, makeSvg, percent */
/* exported CodeView */
"use strict";

const CODE_ROW = 18; // pixels, as in page.css
const CODE_LANE = 8;
/** By enum text_style. */
const CODE_STYLES = ["plain", "plain", "plain", "label", "source", "note", "patch", "plain", "heading"];

class CodeView {
  /**
   * @param {number} number of the listing
   * @param {Sums} sums
   * @param {Weight} total of the function, with its callees
   * @param {(label: Label) => void} open
   */
  constructor(number, sums, total, open) {
    const listing = sums.capture.data.listings[number];
    this.listing = listing;
    this.sums = sums;
    this.total = total;
    this.open = open;
    this.heat = sums.heat(number);
    this.jumps = new Map(listing.jumps.map(([row, target]) => [row, target]));
    this.calls = new Map(listing.calls.map(([row, label]) => [row, sums.capture.labels[label]]));
    /** What was sampled in the function itself, which annotate's percentages are of. */
    this.own = { samples: 0, period: 0 };
    this.hottest = 1;
    for (const { own } of this.heat.values()) {
      this.own.samples += own.samples;
      this.own.period += own.period;
      this.hottest = Math.max(this.hottest, own.period);
    }
    this.hotRows = [...this.heat]
      .sort(([rowA, a], [rowB, b]) => b.own.period - a.own.period || b.beneath.period - a.beneath.period || rowA - rowB)
      .map(([row]) => row);
    this.marginWidth = (listing.lanes + 2) * CODE_LANE + 6;
    /** @type {number[]} the rows that are drawn */
    this.shown = [];
    /** @type {Map<number, number>} from a row to its place in this.shown */
    this.places = new Map();
    /** @type {number[]} where followed jumps came from */
    this.trail = [];
    this.selected = this.hotRows.length ? this.hotRows[0] : 0;
    this.lines = make("div.lines");
    this.selectedJump = makeSvg("path", { class: "selected-jump" });
  }

  /** @param {boolean} showsSource */
  draw(showsSource) {
    const hidden = new Set(showsSource ? [] : this.listing.sourceRows);
    this.shown = [...this.listing.rows.keys()].filter((row) => !hidden.has(row));
    this.places = new Map(this.shown.map((row, place) => [row, place]));
    this.lines = make("div.lines");
    this.lines.style.setProperty("--margin", `${this.marginWidth}px`);
    for (const row of this.shown) this.lines.append(this.makeLine(row));
    this.lines.append(this.makeMargin());
    byId("code").replaceChildren(this.lines);
    while (hidden.has(this.selected)) this.selected++;
    this.select(this.selected, "center");
  }

  /** @param {number} row */
  makeLine(row) {
    const pieces = this.listing.rows[row];
    const styles = pieces[pieces.length - 1];
    const none = { samples: 0, period: 0 };
    const { own, beneath } = this.heat.get(row) || { own: none, beneath: none };
    const ownCell = make("span.own", own.samples ? percent(own.period, this.own.period) : "");
    const beneathCell = make("span.beneath", beneath.samples ? percent(beneath.period, this.total.period) : "");
    const text = make("span.text");
    const line = make("div.line", ownCell, beneathCell, text);
    for (let i = 0; i < styles.length; i++) {
      text.append(make(`span.${CODE_STYLES[styles.charCodeAt(i) - "a".charCodeAt(0)]}`, pieces[i]));
    }
    if (this.heat.has(row)) {
      line.title = `${this.sums.amount(own)} here, ${this.sums.amount(beneath)} beneath it`;
      line.style.setProperty("--heat", String(Math.sqrt(own.period / this.hottest)));
      line.style.setProperty("--beneath", String(Math.sqrt(beneath.period / (this.total.period || 1))));
    }
    if (this.jumps.has(row) || this.calls.get(row)) text.classList.add("leads");
    line.addEventListener("click", (event) => {
      this.select(row, "nearest");
      if (text.contains(/** @type {Node} */ (event.target)) && !String(getSelection())) this.follow();
    });
    return line;
  }

  /** @param {number} row */
  middleOf(row) {
    return ((this.places.get(row) || 0) + 0.5) * CODE_ROW + 0.5;
  }

  /** @param {number} lane 0 is nearest to the code */
  laneX(lane) {
    return this.marginWidth - (lane + 2) * CODE_LANE + 0.5;
  }

  /** @param {number} y */
  arrowHead(y) {
    return `M${this.marginWidth - 5} ${y - 3}l4 3l-4 3`;
  }

  makeMargin() {
    const lastJoin = new Array(this.listing.lanes).fill(0);
    let steps = "";
    for (const [row, joins, above, isTarget] of this.listing.joins) {
      const y = this.middleOf(row);
      for (let lane = 0; lane < this.listing.lanes; lane++) {
        if (!((joins >> lane) & 1)) continue;
        steps += `M${this.marginWidth - 1} ${y}H${this.laneX(lane)}`;
        if ((above >> lane) & 1) steps += `V${lastJoin[lane]}`;
        lastJoin[lane] = y;
      }
      if (isTarget) steps += this.arrowHead(y);
    }
    return makeSvg("svg", {}, makeSvg("path", { class: "jumps", d: steps }), this.selectedJump);
  }

  /**
   * The lane of the line that joins two rows, or one further out if that jump got no line.
   * @param {number[]} rows
   */
  laneBetween(rows) {
    const masks = rows.map((row) => (this.listing.joins.find((join) => join[0] === row) || [row, 0])[1]);
    const shared = masks[0] & masks[1];
    return shared ? 31 - Math.clz32(shared) : this.listing.lanes;
  }

  /**
   * @param {number} row
   * @param {ScrollLogicalPosition} block
   */
  select(row, block) {
    const line = this.lines.children[this.places.get(row) || 0];
    const target = this.jumps.get(row);
    let steps = "";
    this.selected = row;
    this.lines.querySelectorAll(".selected").forEach((each) => each.classList.remove("selected"));
    line.classList.add("selected");
    this.scrollTo(/** @type {HTMLElement} */ (line), block);
    if (target !== undefined) {
      const [from, to] = [this.middleOf(row), this.middleOf(target)];
      const edge = this.marginWidth - 1;
      steps = `M${edge} ${from}H${this.laneX(this.laneBetween([row, target]))}V${to}H${edge}${this.arrowHead(to)}`;
    }
    this.selectedJump.setAttribute("d", steps);
  }

  /**
   * Moves only the code, where scrollIntoView() would move the whole page on a narrow screen.
   * @param {HTMLElement} line
   * @param {ScrollLogicalPosition} block
   */
  scrollTo({ offsetTop }, block) {
    const pane = byId("code");
    const room = pane.clientHeight - CODE_ROW;
    pane.scrollTop = block === "center" ? offsetTop - room / 2 : Math.min(Math.max(pane.scrollTop, offsetTop - room), offsetTop);
  }

  follow() {
    const target = this.jumps.get(this.selected);
    const callee = this.calls.get(this.selected);
    if (target !== undefined) {
      this.trail.push(this.selected);
      this.select(target, "nearest");
    } else if (callee) {
      this.open(callee);
    }
  }

  /** @returns {boolean} whether there was a jump to come back from */
  goBack() {
    const row = this.trail.pop();
    if (row !== undefined) this.select(row, "nearest");
    return row !== undefined;
  }

  /** @param {number} step */
  stepHot(step) {
    const { length } = this.hotRows;
    const rank = this.hotRows.indexOf(this.selected);
    if (length) this.select(this.hotRows[rank < 0 ? 0 : (rank + step + length) % length], "center");
  }

  /**
   * @param {string} key
   * @returns {boolean} whether it meant something
   */
  onKey(key) {
    const page = Math.floor(byId("code").clientHeight / CODE_ROW);
    /** @type {Record<string, number>} */
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity };
    if (key in steps) {
      const place = (this.places.get(this.selected) || 0) + steps[key];
      this.select(this.shown[Math.min(Math.max(place, 0), this.shown.length - 1)], "nearest");
    } else if (key === "Enter") {
      this.follow();
    } else if (key === "h" || key === "H") {
      this.stepHot(key === "h" ? 1 : -1);
    } else {
      return false;
    }
    return true;
  }
}
