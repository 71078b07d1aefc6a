// One function's instructions, with their heat and the lines of their jumps.
/* global byId, count, make, percent */
/* exported CodeView */
"use strict";

const CODE_ROW = 18; // pixels, as in page.css
const CODE_LANE = 8;
/** By enum text_style. */
const CODE_STYLES = ["plain", "plain", "plain", "label", "source", "note", "patch", "plain", "heading"];

class CodeView {
  /**
   * @param {Listing} listing
   * @param {Profile} profile
   * @param {(label: Label) => void} open
   */
  constructor(listing, profile, open) {
    this.listing = listing;
    this.open = open;
    this.heat = new Map(listing.heat[profile.eventIndex].map(([row, ...counts]) => [row, counts]));
    this.jumps = new Map(listing.jumps.map(([row, target]) => [row, target]));
    this.calls = new Map(listing.calls.map(([row, name, image]) => [row, profile.findLabel(name, image)]));
    const counts = [...this.heat.values()];
    this.wholePeriod = counts.reduce((sum, each) => sum + each[1] + each[3], 0);
    this.hottest = counts.reduce((most, each) => Math.max(most, each[1], each[3]), 1);
    this.hotRows = [...this.heat].sort(([, a], [, b]) => b[1] + b[3] - a[1] - a[3]).map(([row]) => row);
    this.marginWidth = (listing.lanes + 2) * CODE_LANE + 6;
    /** @type {number[]} the rows that are drawn */
    this.shown = [];
    /** @type {Map<number, number>} from a row to its place in this.shown */
    this.places = new Map();
    /** @type {number[]} where followed jumps came from */
    this.trail = [];
    this.selected = this.hotRows.length ? this.hotRows[0] : 0;
    this.lines = make("div.lines");
    this.selectedJump = CodeView.makePath("selected-jump");
  }

  /** @param {string} className */
  static makePath(className) {
    const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
    path.setAttribute("class", className);
    return path;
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
    const [ownSamples, own, samplesBeneath, beneath] = this.heat.get(row) || [0, 0, 0, 0];
    const ownCell = make("span.own", ownSamples ? percent(own, this.wholePeriod) : "");
    const beneathCell = make("span.beneath", samplesBeneath ? percent(beneath, this.wholePeriod) : "");
    const text = make("span.text");
    const line = make("div.line", ownCell, beneathCell, text);
    for (let i = 0; i < styles.length; i++) {
      text.append(make(`span.${CODE_STYLES[styles.charCodeAt(i) - "a".charCodeAt(0)]}`, pieces[i]));
    }
    if (this.heat.has(row)) {
      line.title = `${count(ownSamples)} samples here, ${count(samplesBeneath)} in what it calls`;
      line.style.setProperty("--heat", String(Math.sqrt(own / this.hottest)));
      line.style.setProperty("--beneath", String(Math.sqrt(beneath / this.hottest)));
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
    const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    const path = CodeView.makePath("jumps");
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
    path.setAttribute("d", steps);
    svg.append(path, this.selectedJump);
    return svg;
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
    line.children[0].scrollIntoView({ block });
    if (target !== undefined) {
      const [from, to] = [this.middleOf(row), this.middleOf(target)];
      const edge = this.marginWidth - 1;
      steps = `M${edge} ${from}H${this.laneX(this.laneBetween([row, target]))}V${to}H${edge}${this.arrowHead(to)}`;
    }
    this.selectedJump.setAttribute("d", steps);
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
