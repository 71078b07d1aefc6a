// The flame graph. Only frames that are wide enough to see are ever made or drawn.
/* global byId, count, percent, shortName */
/* exported FlameGraph */
"use strict";

const FLAME_ROW = 20; // pixels
const FLAME_NARROWEST = 0.6;
const FLAME_NARROWEST_TEXT = 26;
const FLAME_FONT = "12px system-ui, sans-serif";
// A canvas has a limited height; deeper frames appear on zooming.
const FLAME_ROWS_ABOVE = 60;
const FLAME_ROWS_BELOW = 240;
/** @type {Record<string, number[]>} hue and saturation */
const FLAME_COLORS = {
  user: [207, 62],
  kernel: [26, 78],
  module: [46, 70],
  jit: [135, 42],
  task: [250, 22],
  unknown: [0, 0],
  match: [305, 68],
};

/** @typedef {{frame: Frame, left: number, width: number, row: number}} Box */

class FlameGraph {
  /**
   * @param {Profile} profile
   * @param {(label: Label, node?: number) => void} open
   */
  constructor(profile, open) {
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("flame-canvas"));
    this.profile = profile;
    this.open = open;
    this.isInverted = false;
    this.root = this.zoomed = this.cursor = profile.rootFrame(false);
    /** @type {boolean[]} by label */
    this.matches = [];
    /** @type {Box[]} */
    this.boxes = [];
    this.canvas.addEventListener("mousemove", (event) => this.hover(event));
    this.canvas.addEventListener("mouseleave", () => this.describe(this.cursor));
    this.canvas.addEventListener("click", (event) => this.choose(this.frameAt(event)));
    this.canvas.addEventListener("keydown", (event) => this.onKey(event));
    new ResizeObserver(() => requestAnimationFrame(() => this.resize())).observe(byId("flame-scroller"));
  }

  /**
   * @param {Profile} profile
   * @param {boolean} isInverted
   */
  show(profile, isInverted) {
    this.profile = profile;
    this.isInverted = isInverted;
    this.root = profile.rootFrame(isInverted);
    this.zoom(this.root);
  }

  /** @param {Frame} frame */
  childrenOf(frame) {
    if (!frame.children) {
      frame.children = this.isInverted ? this.profile.callerFrames(frame) : this.profile.calleeFrames(frame);
    }
    return frame.children;
  }

  /** @param {Frame} frame */
  zoom(frame) {
    this.zoomed = frame;
    /** @type {HTMLButtonElement} */ (byId("reset")).disabled = frame === this.root;
    this.moveTo(frame);
    // What lies under the frame matters more than what led to it.
    byId("flame-scroller").scrollTop = (Math.min(frame.depth, FLAME_ROWS_ABOVE) - 3) * FLAME_ROW;
  }

  /** @param {Frame | undefined} frame */
  choose(frame) {
    if (!frame) return;
    const { label } = frame;
    if (label && label.kind !== "task") this.open(label, this.isInverted ? undefined : frame.nodes[0]);
    this.zoom(frame);
  }

  /** @param {Frame} frame */
  moveTo(frame) {
    const scroller = byId("flame-scroller");
    this.cursor = frame;
    this.draw();
    this.describe(frame);
    const top = (this.boxes.find((box) => box.frame === frame) || { row: 0 }).row * FLAME_ROW;
    const least = top + 4 * FLAME_ROW - scroller.clientHeight;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, least), Math.max(top - FLAME_ROW, 0));
  }

  resize() {
    if (byId("flame-scroller").clientWidth !== this.canvas.clientWidth) this.draw();
  }

  /** @param {number} fullWidth */
  layOut(fullWidth) {
    const first = Math.max(this.zoomed.depth - FLAME_ROWS_ABOVE, 0);
    const scale = fullWidth / this.zoomed.weight.period;
    const boxes = [{ frame: this.zoomed, left: 0, width: fullWidth, row: this.zoomed.depth - first }];
    for (const box of boxes) {
      if (box.frame.depth - this.zoomed.depth >= FLAME_ROWS_BELOW) break;
      let left = box.left;
      for (const frame of this.childrenOf(box.frame)) {
        const width = frame.weight.period * scale;
        if (width >= FLAME_NARROWEST) boxes.push({ frame, left, width, row: box.row + 1 });
        left += width;
      }
    }
    for (let frame = this.zoomed.parent; frame && frame.depth >= first; frame = frame.parent) {
      boxes.push({ frame, left: 0, width: fullWidth, row: frame.depth - first });
    }
    return boxes;
  }

  /**
   * The hue tells the kind, and the name picks a shade so that neighbours differ.
   * @param {Label | null} label
   * @param {number} lightness
   */
  colorOf(label, lightness) {
    const [hue, saturation] = FLAME_COLORS[!label ? "task" : this.matches[label.index] ? "match" : label.kind];
    const shade = label ? (label.index * 7) % 9 : 4;
    return `hsl(${hue + shade - 4}, ${saturation}%, ${lightness + shade - 4}%)`;
  }

  draw() {
    const width = byId("flame-scroller").clientWidth;
    if (!width) return;
    this.boxes = this.layOut(width);
    const height = FLAME_ROW * this.boxes.reduce((rows, box) => Math.max(rows, box.row + 1), 0);
    const theme = getComputedStyle(this.canvas);
    const lightness = Number(theme.getPropertyValue("--flame-lightness"));
    const ink = theme.color;
    const pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    this.canvas.style.width = `${width}px`;
    this.canvas.style.height = `${height}px`;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textBaseline = "middle";
    pen.strokeStyle = ink;
    pen.lineWidth = 2;
    for (const box of this.boxes) this.drawFloor(pen, box, ink);
    for (const box of this.boxes) {
      const top = box.row * FLAME_ROW;
      pen.globalAlpha = box.frame.depth < this.zoomed.depth ? 0.45 : 1;
      pen.fillStyle = this.colorOf(box.frame.label, lightness);
      pen.fillRect(box.left, top, box.width > 3 ? box.width - 1 : box.width, FLAME_ROW - 1);
      pen.globalAlpha = 1;
      pen.fillStyle = ink;
      if (box.width >= FLAME_NARROWEST_TEXT) FlameGraph.drawName(pen, box);
      if (box.frame === this.cursor && box.frame !== this.root) {
        pen.strokeRect(box.left + 1, top + 1, Math.max(box.width - 3, 1), FLAME_ROW - 3);
      }
    }
  }

  /**
   * A faint strip under a frame's children, so that many narrow ones are not taken for its own time.
   * @param {CanvasRenderingContext2D} pen
   * @param {Box} box
   * @param {string} ink
   */
  drawFloor(pen, { frame, left, width, row }, ink) {
    if (frame.depth < this.zoomed.depth) return;
    const below = (frame.children || []).reduce((sum, child) => sum + child.weight.period, 0);
    pen.globalAlpha = 0.12;
    pen.fillStyle = ink;
    pen.fillRect(left, (row + 1) * FLAME_ROW, (width * below) / frame.weight.period, FLAME_ROW - 1);
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Box} box
   */
  static drawName(pen, box) {
    const { label } = box.frame;
    const name = label ? label.name : "all";
    const room = box.width - 9;
    pen.font = label && label.isInlined ? `italic ${FLAME_FONT}` : FLAME_FONT;
    let text = name;
    let length = Math.ceil((name.length * room) / pen.measureText(name).width);
    while (length > 0 && pen.measureText(text).width > room) text = `${name.slice(0, --length)}…`;
    if (length > 1 || text === name) pen.fillText(text, box.left + 5, (box.row + 0.5) * FLAME_ROW);
  }

  /** @param {MouseEvent} event */
  frameAt(event) {
    const row = Math.floor(event.offsetY / FLAME_ROW);
    const x = event.offsetX;
    const box = this.boxes.find((each) => each.row === row && x >= each.left && x < each.left + each.width);
    return box && box.frame;
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const frame = this.frameAt(event);
    this.canvas.style.cursor = frame ? "pointer" : "";
    this.describe(frame || this.cursor);
    this.canvas.title = frame ? byId("flame-status").textContent || "" : "";
  }

  /** @param {Frame} frame */
  describe({ label, weight }) {
    const parts = [
      label ? `${label.name}${label.isInlined ? " (inlined)" : ""}${label.isInferred ? " (inferred)" : ""}` : "all",
      label ? shortName(label.image) : "",
      percent(weight.period, this.profile.event.period),
      `${count(weight.samples)} samples`,
    ];
    byId("flame-status").textContent = parts.filter(Boolean).join(" · ");
  }

  /**
   * Where an arrow key leads from the cursor, among the frames that are drawn.
   * @param {string} key
   */
  frameToward(key) {
    const here = this.boxes.find((box) => box.frame === this.cursor);
    if (!here) return this.zoomed;
    const row = this.boxes.filter((box) => box.row === here.row);
    const below = this.boxes.filter((box) => box.frame.parent === this.cursor).sort((a, b) => b.width - a.width);
    /** @type {Record<string, Box | undefined>} */
    const targets = {
      ArrowLeft: row[row.indexOf(here) - 1],
      ArrowRight: row[row.indexOf(here) + 1],
      ArrowUp: this.boxes.find((box) => box.frame === this.cursor.parent),
      ArrowDown: below[0],
    };
    return (targets[key] || here).frame;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") this.choose(this.cursor);
    else if (event.key === "Backspace") this.zoom(this.zoomed.parent || this.root);
    else if (event.key.startsWith("Arrow")) this.moveTo(this.frameToward(event.key));
    else return;
    event.preventDefault();
  }
}
