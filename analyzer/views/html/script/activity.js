// The strip of activity over time, with a row for each busy task or CPU. Dragging on it chooses a range.
/* global Lanes, Narrowing, byId, changes, freshPen, make, makeButton, percent, setPressed */
/* exported ActivityStrip */
"use strict";

const STRIP_ROW = 18; // pixels, as in page.css
const STRIP_BIN = 3;
const STRIP_LEAST_DRAG = 3;
const STRIP_KEY_STEPS = 20; // across the whole strip

class ActivityStrip {
  /**
   * @param {Go} go
   * @param {Scene} scene
   */
  constructor(go, scene) {
    this.go = go;
    this.scene = scene;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("strip-canvas"));
    this.holder = byId("strip-plot");
    /** @type {Lanes | null} */
    this.found = null;
    this.span = scene.capture.extent;
    /** @type {number | null} where a drag began */
    this.anchor = null;
    this.canvas.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      this.anchor = event.offsetX;
      this.canvas.setPointerCapture(event.pointerId);
    });
    this.canvas.addEventListener("pointermove", (event) => this.onMove(event));
    this.canvas.addEventListener("pointerup", (event) => this.onRelease(event));
    this.canvas.addEventListener("pointercancel", () => this.show(this.scene));
    this.canvas.addEventListener("keydown", (event) => this.onKey(event));
    byId("by-task").addEventListener("click", () => go({ strip: this.scene.view.strip ? "" : "off" }, true));
    byId("by-cpu").addEventListener("click", () => go({ strip: this.scene.view.strip === "cpu" ? "off" : "cpu" }, true));
    byId("magnify").addEventListener("click", () => {
      const { time, span } = this.scene.view;
      go({ span: time === span ? "" : time });
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.show(this.scene))).observe(this.holder);
  }

  get lanes() {
    return this.found ? this.found.all : [];
  }

  /** @param {Scene} scene */
  show(scene) {
    const { view, capture, sums } = scene;
    this.scene = scene;
    this.anchor = null;
    this.span = Narrowing.parseRange(capture, view.span) || capture.extent;
    byId("strip").hidden = !sums.event.hasTimes;
    byId("strip-rows").hidden = view.strip === "off";
    byId("by-cpu").hidden = !capture.cpus.length;
    byId("magnify").hidden = !view.time && !view.span;
    byId("magnify").textContent = view.span && (view.time === view.span || !view.time) ? "All the time" : "Magnify";
    byId("strip-from").textContent = `${capture.timeText(this.span[0])} s`;
    byId("strip-to").textContent = `${capture.timeText(this.span[1])} s`;
    setPressed("by-task", !view.strip);
    setPressed("by-cpu", view.strip === "cpu");
    const width = this.holder.clientWidth;
    if (!width) return;
    const other = view.strip === "cpu" ? view.task : view.cpu;
    // Choosing a task can give it a row, or bring in its idle time.
    const task = sums.event.isDuration || !(this.found && this.found.busyTasks.includes(view.task)) ? view.task : "";
    if (changes("lanes", sums.event, view.strip, view.span, width, other, task, view.pid, view.tid, view.image)) {
      this.found = new Lanes(scene, this.span, Math.ceil(width / STRIP_BIN));
    }
    if (changes("lane names", this.lanes, sums)) this.drawNames();
    this.paint(scene.narrowing.range);
  }

  drawNames() {
    const { view } = this.scene;
    const filter = view.strip === "cpu" ? "cpu" : "task";
    const hadFocus = byId("strip-names").contains(document.activeElement);
    const byLane = this.found ? this.found.totals(this.scene) : new Float64Array();
    const whole = byLane.reduce((sum, period) => sum + period, 0);
    const buttons = this.lanes.map(({ name, value }, lane) => {
      const button = makeButton("button", "", () => this.go({ [filter]: value === view[filter] ? "" : value }));
      button.append(make("span", name), make("span.quiet", percent(byLane[lane], whole)));
      button.title = `${percent(byLane[lane], whole)} of all the strip's rows in the range`;
      button.tabIndex = -1;
      button.toggleAttribute("disabled", !value);
      button.setAttribute("aria-pressed", String(value !== "" && value === view[filter]));
      return button;
    });
    byId("strip-names").replaceChildren(...buttons);
    if (hadFocus) this.canvas.focus();
  }

  /** @param {TimeRange | null} range */
  paint(range) {
    const { view } = this.scene;
    const width = this.holder.clientWidth;
    const height = Math.max(this.lanes.length, 1) * STRIP_ROW;
    const pen = freshPen(this.canvas, width, height);
    const color = (/** @type {string} */ name) => getComputedStyle(this.canvas).getPropertyValue(name);
    const most = this.lanes.reduce((peak, { bins }) => Math.max(peak, ...bins), 0);
    const chosen = view.strip === "cpu" ? view.cpu : view.task;
    this.lanes.forEach(({ bins, value }, lane) => {
      const step = width / bins.length;
      pen.fillStyle = color(chosen && value !== chosen ? "--other-activity" : "--activity");
      bins.forEach((period, bin) => {
        const tall = period && Math.max(((STRIP_ROW - 2) * period) / most, 1);
        const left = Math.round(bin * step);
        if (tall) pen.fillRect(left, (lane + 1) * STRIP_ROW - tall - 1, Math.round((bin + 1) * step) - left, tall);
      });
    });
    if (!range) return;
    const [left, right] = range.map((time) => ((time - this.span[0]) * width) / (this.span[1] - this.span[0]));
    pen.globalAlpha = 0.68;
    pen.fillStyle = color("--page");
    pen.fillRect(0, 0, Math.max(left, 0), height);
    pen.fillRect(right, 0, Math.max(width - right, 0), height);
    pen.globalAlpha = 1;
    pen.fillStyle = color("--ink");
    for (const x of [left, right - 1]) pen.fillRect(Math.round(x), 0, 1, height);
  }

  /** @param {number} x */
  timeAt(x) {
    const [from, to] = this.span;
    return from + Math.min(Math.max(x / this.holder.clientWidth, 0), 1) * (to - from);
  }

  /**
   * Its ends are no finer than a pixel can tell, so that they read well.
   * @param {number} x
   */
  rangeTo(x) {
    if (this.anchor === null || Math.abs(x - this.anchor) < STRIP_LEAST_DRAG) return null;
    const unit = 10 ** Math.max(Math.floor(Math.log10((this.span[1] - this.span[0]) / this.holder.clientWidth)), 0);
    const [from, to] = [this.timeAt(Math.min(x, this.anchor)), this.timeAt(Math.max(x, this.anchor))];
    return this.scene.capture.wholeSlices(Math.floor(from / unit) * unit, Math.ceil(to / unit) * unit);
  }

  /** @param {TimeRange | null} range */
  choose(range) {
    this.go({ time: range ? range.map((time) => this.scene.capture.timeText(time)).join() : "" });
  }

  /** @param {PointerEvent} event */
  onMove({ offsetX }) {
    const { capture } = this.scene;
    const range = this.rangeTo(offsetX);
    if (range) this.paint(range);
    this.canvas.title = `${capture.timeText(capture.wholeSlices(this.timeAt(offsetX), -Infinity)[0])} s`;
  }

  /**
   * A click that does not move lets go of the range.
   * @param {PointerEvent} event
   */
  onRelease({ offsetX }) {
    if (this.anchor !== null) this.choose(this.rangeTo(offsetX));
    this.anchor = null;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { capture, narrowing, view } = this.scene;
    const [first, last] = this.span;
    const step = Math.ceil((last - first) / STRIP_KEY_STEPS / capture.data.sliceLength) * capture.data.sliceLength;
    const [from, to] = narrowing.range || [first, first];
    const sign = event.key === "ArrowLeft" || event.key === "ArrowUp" ? -1 : 1;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Backspace") {
      this.choose(null);
    } else if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      const filter = view.strip === "cpu" ? "cpu" : "task";
      const values = ["", ...this.lanes.map(({ value }) => value).filter(Boolean)];
      this.go({ [filter]: values[(values.indexOf(view[filter]) + sign + values.length) % values.length] });
    } else if (!event.key.startsWith("Arrow")) {
      return;
    } else if (event.shiftKey || from === to) {
      this.choose(capture.wholeSlices(from, Math.max(Math.min(to + sign * step, last), from + step)));
    } else {
      const move = Math.min(Math.max(sign * step, first - from), Math.max(last - to, 0));
      this.choose([from + move, to + move]);
    }
    event.preventDefault();
  }
}
