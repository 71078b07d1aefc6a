// The flame graph's cursor, and what the mouse and the keys do in it.
/* global FLAME_ROW, FLAME_ROWS_ABOVE, FLAME_ROWS_BELOW, FlamePainter, FrameTree, byId, functionView */
/* exported FlameGraph */
"use strict";

const LEAST_MATCH_SHARE = 0.05; // of the width, for the match that the cursor goes to

class FlameGraph {
  /**
   * @param {Go} go
   * @param {Scene} scene
   */
  constructor(go, scene) {
    this.go = go;
    this.scene = scene;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("flame-canvas"));
    this.scroller = byId("flame-scroller");
    this.painter = new FlamePainter(scene, 0);
    this.cursor = scene.zoomed;
    this.canvas.addEventListener("mousemove", (event) => this.hover(event));
    this.canvas.addEventListener("mouseleave", () => this.describe(this.cursor));
    this.canvas.addEventListener("click", (event) => this.choose(this.frameAt(event)));
    this.canvas.addEventListener("keydown", (event) => this.onKey(event));
    new ResizeObserver(() => requestAnimationFrame(() => this.resize())).observe(this.scroller);
  }

  get boxes() {
    return this.painter.boxes;
  }

  /** @param {Scene} scene */
  show(scene) {
    const hasMoved = scene.zoomed !== this.scene.zoomed || !this.painter.width;
    this.scene = scene;
    this.painter = new FlamePainter(scene, this.scroller.clientWidth);
    this.moveTo(hasMoved ? scene.zoomed : this.cursor);
    // What lies under the frame matters more than what led to it.
    if (hasMoved) this.scroller.scrollTop = (Math.min(scene.zoomed.depth, FLAME_ROWS_ABOVE) - 3) * FLAME_ROW;
  }

  resize() {
    if (this.scroller.clientWidth && this.scroller.clientWidth !== this.painter.width) this.show(this.scene);
  }

  /** @param {Frame | undefined} frame */
  choose(frame) {
    if (!frame) return;
    const { label } = frame;
    this.go({ zoom: FrameTree.pathOf(frame), ...(label && label.kind !== "task" && functionView(label)) });
  }

  /** @param {Frame} frame */
  moveTo(frame) {
    const { scroller } = this;
    this.cursor = frame;
    this.painter.paint(this.canvas, frame);
    this.describe(frame);
    const top = (this.boxes.find((box) => box.frame === frame) || { row: 0 }).row * FLAME_ROW;
    const least = top + 4 * FLAME_ROW - scroller.clientHeight;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, least), Math.max(top - FLAME_ROW, 0));
  }

  /**
   * Zooms just far enough to make a frame easy to see, and puts the cursor on it.
   * @param {Frame} frame
   */
  reveal(frame) {
    let outer = frame;
    while (
      outer.parent &&
      frame.weight.period >= LEAST_MATCH_SHARE * outer.parent.weight.period &&
      frame.depth - outer.parent.depth < FLAME_ROWS_BELOW
    ) {
      outer = outer.parent;
    }
    this.go({ zoom: FrameTree.pathOf(outer) });
    this.moveTo(frame);
  }

  /** @param {number} step to the next match, or back; 0 for the heaviest */
  goToMatch(step) {
    const frames = this.scene.search.frames(this.scene.tree);
    const rank = step ? frames.indexOf(this.cursor) : -1;
    const next = rank < 0 ? 0 : (rank + step + frames.length) % frames.length;
    if (!frames.length) return;
    this.reveal(frames[next]);
    byId("flame-status").append(` · match ${next + 1} of ${frames.length}`);
  }

  /** @param {MouseEvent} event */
  frameAt(event) {
    const row = Math.floor(event.offsetY / FLAME_ROW);
    const x = event.offsetX;
    const isHit = (/** @type {Box} */ box) => box.row === row && x >= box.left && x < box.left + box.width;
    const box = this.painter.marks.find(isHit) || this.boxes.find(isHit);
    return box && box.frame;
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const frame = this.frameAt(event);
    this.canvas.style.cursor = frame ? "pointer" : "";
    this.describe(frame || this.cursor);
    this.canvas.title = frame ? this.painter.describe(frame) : "";
  }

  /** @param {Frame} frame */
  describe(frame) {
    byId("flame-status").textContent = this.painter.describe(frame);
  }

  /**
   * Where an arrow key leads from the cursor, among the frames that are drawn.
   * @param {string} key
   */
  frameToward(key) {
    const here = this.boxes.find((box) => box.frame === this.cursor);
    if (!here) return this.scene.zoomed;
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
    const { zoomed } = this.scene;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") this.choose(this.cursor);
    else if (event.key === "Backspace") this.go({ zoom: FrameTree.pathOf(zoomed.parent || zoomed) });
    else if (event.key === "n" || event.key === "N") this.goToMatch(event.key === "n" ? 1 : -1);
    else if (event.key.startsWith("Arrow")) this.moveTo(this.frameToward(event.key));
    else return;
    event.preventDefault();
  }
}
