// In a diff, how the cost of each stack changed from A to B. Stacks match by their functions' portable names.
/* global FrameTree, Narrowing, Profile, Sums */
/* exported Comparison */
"use strict";

class Comparison {
  /**
   * @param {DiffData} diff
   * @param {Capture[]} captures
   * @param {View} view
   */
  constructor(diff, captures, view) {
    this.diff = diff;
    this.trees = captures.map((capture) => {
      const narrowing = new Narrowing(capture, view);
      const { run, tasks, rowTasks } = capture.data;
      // As in diff's table, the idle task is no cost unless it was asked for.
      if (run && run.leavesOutIdle && !view.task) {
        rowTasks.forEach((task, row) => (narrowing.isKept[row] &= Number(task >= 0 && tasks[task].tid !== 0)));
      }
      const sums = new Sums(narrowing, capture.events[0]);
      return new FrameTree(new Profile(sums), Boolean(view.inverted));
    });
    /** @type {Map<Frame, Frame[][]>} for each run, the frames with the same stack */
    this.twins = new Map();
    /** @type {Map<Frame, Map<string, Frame[]>>} */
    this.childrenByKey = new Map();
  }

  /**
   * Ids, CPUs, paths and times mean nothing in another recording, and other events were not compared.
   * @param {View} view
   * @param {Sums} sums
   */
  static applies(view, { event, capture }) {
    return !(view.pid || view.tid || view.cpu || view.image || view.time) && event === capture.events[0];
  }

  /** @param {Frame} frame */
  keyOf({ label }) {
    return !label || (label.kind === "task" && this.diff.ignoresTasks) ? "" : label.key || label.name;
  }

  /**
   * @param {number} run
   * @param {Frame} parent
   * @param {string} key
   */
  childrenCalled(run, parent, key) {
    let byKey = this.childrenByKey.get(parent);
    if (!byKey) {
      byKey = new Map();
      for (const child of this.trees[run].childrenOf(parent)) {
        byKey.set(this.keyOf(child), [...(byKey.get(this.keyOf(child)) || []), child]);
      }
      this.childrenByKey.set(parent, byKey);
    }
    return byKey.get(key) || [];
  }

  /**
   * @param {Frame} frame
   * @returns {Frame[][]}
   */
  twinsOf(frame) {
    if (!frame.parent) return this.trees.map((tree) => [tree.root]);
    const twins =
      this.twins.get(frame) ||
      this.twinsOf(frame.parent).map((parents, run) =>
        parents.flatMap((parent) => this.childrenCalled(run, parent, this.keyOf(frame)))
      );
    this.twins.set(frame, twins);
    return twins;
  }

  /**
   * @param {Frame} frame
   * @returns {{growth: number, text: string}} growth is from -1 for gone to 1 for new
   */
  changeOf(frame) {
    const costs = [0, 0];
    this.twinsOf(frame).forEach((twins, index) => {
      const { run } = this.trees[index].profile.capture.data;
      for (const twin of twins) if (run) costs[run.side] += twin.weight.period / (run.divisor || 1);
    });
    const [a, b] = costs;
    if (!a && !b) return { growth: 0, text: "not compared" };
    const change = this.diff.isRelative ? b - a : (100 * (b - a)) / (this.diff.entries[0].sides[0].cost || 1);
    const unit = this.diff.isRelative ? " points" : "% of A's total";
    return { growth: (b - a) / (Math.max(a, b) || 1), text: `A to B: ${change < 0 ? "" : "+"}${change.toFixed(2)}${unit}` };
  }
}
