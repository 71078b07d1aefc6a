// An event over time, in a lane for each busy task or CPU.
/* global Narrowing */
/* exported Lanes */
"use strict";

const STRIP_MOST_TASKS = 12;
const STRIP_LEAST_SHARE = 0.01; // for a task to have a row of its own

/** @typedef {{name: string, value: string, bins: Float64Array}} Lane The value is the filter's. */

class Lanes {
  /**
   * @param {Scene} scene
   * @param {TimeRange} span
   * @param {number} binCount
   */
  constructor(scene, span, binCount) {
    this.scene = scene;
    this.span = span;
    /** @type {string[]} those that have a lane whether or not they are chosen */
    this.busyTasks = [];
    this.laneOfRow = new Int32Array();
    /** @type {Lane[]} */
    this.all = this.fillLanes(binCount);
  }

  /**
   * Gives each row its lane, or -1. The strip follows every filter but its own two, so that others can be chosen.
   * @returns {{name: string, value: string}[]}
   */
  assignLanes() {
    const { capture, view, sums, narrowing } = this.scene;
    const { rowCpus, rowTasks, tasks } = capture.data;
    const byCpu = view.strip === "cpu";
    const { isKept } = new Narrowing(capture, { ...view, [byCpu ? "cpu" : "task"]: "" });
    const { periods } = capture.rowSums(sums.event, view.span ? this.span : null, narrowing.namesTasks);
    const cpuRanks = new Map(capture.cpus.map((cpu, rank) => [cpu, rank]));
    const owners = byCpu ? rowCpus.map((cpu) => cpuRanks.get(cpu) ?? -1) : rowTasks;
    const values = byCpu ? capture.cpus.map(String) : tasks.map(({ name }) => name);
    const byOwner = new Float64Array(values.length);
    for (let row = 0; row < owners.length; row++) if (isKept[row] && owners[row] >= 0) byOwner[owners[row]] += periods[row];
    /** @type {Map<string, number>} */
    const byValue = new Map();
    byOwner.forEach((period, owner) => period && byValue.set(values[owner], (byValue.get(values[owner]) || 0) + period));
    const least = STRIP_LEAST_SHARE * byOwner.reduce((sum, period) => sum + period, 0);
    const ranked = byCpu ? [...byValue] : [...byValue].sort(([, a], [, b]) => b - a);
    const busy = ranked.filter(([, period], rank) => byCpu || (rank < STRIP_MOST_TASKS && period >= least)).map(([value]) => value);
    const own = !byCpu && byValue.has(view.task) && !busy.includes(view.task) ? [view.task, ...busy] : busy;
    const laneOfOwner = values.map((value) => (own.includes(value) ? own.indexOf(value) : byValue.has(value) ? own.length : -1));
    const lanes = own.map((value) => ({ name: byCpu ? `CPU ${value}` : value, value }));
    this.busyTasks = byCpu ? [] : busy;
    this.laneOfRow = new Int32Array(owners.length).fill(-1);
    for (let row = 0; row < owners.length; row++) if (isKept[row] && owners[row] >= 0) this.laneOfRow[row] = laneOfOwner[owners[row]];
    return own.length < byValue.size ? [...lanes, { name: `${byValue.size - own.length} more`, value: "" }] : lanes;
  }

  /** @param {number} binCount */
  fillLanes(binCount) {
    const [from, to] = this.span;
    const scale = binCount / (to - from);
    const lanes = this.assignLanes().map((lane) => ({ ...lane, bins: new Float64Array(binCount) }));
    const { laneOfRow } = this;
    this.scene.sums.event.each(this.span, this.scene.narrowing.namesTasks, (row, _, period, begin, end) => {
      if (laneOfRow[row] < 0) return;
      const { bins } = lanes[laneOfRow[row]];
      const left = (begin - from) * scale;
      const right = (end - from) * scale;
      for (let bin = Math.floor(left); bin < right && bin < binCount; bin++) {
        bins[bin] += (period * (Math.min(right, bin + 1) - Math.max(left, bin))) / (right - left || 1);
      }
    });
    return lanes;
  }

  /**
   * Each lane's period within the chosen range.
   * @param {Scene} scene
   */
  totals({ capture, sums, narrowing }) {
    const { periods } = capture.rowSums(sums.event, narrowing.range, narrowing.namesTasks);
    const byLane = new Float64Array(this.all.length);
    for (let row = 0; row < periods.length; row++) {
      if (this.laneOfRow[row] >= 0) byLane[this.laneOfRow[row]] += periods[row];
    }
    return byLane;
  }
}
