// Sums over the tree of one event under the filters. Shares are by period.
/* exported Profile */
"use strict";

/** @typedef {{self: Weight, total: Weight}} Cost */

class Profile {
  /**
   * @param {Sums} sums
   * @param {Uint8Array} [isWanted] by branch, to keep only some stacks
   */
  constructor(sums, isWanted) {
    const { size, parents, nodeBranches } = sums.capture;
    this.sums = sums;
    this.capture = sums.capture;
    this.selfSamples = new Float64Array(size);
    this.selfPeriods = new Float64Array(size);
    for (let node = 0; node < nodeBranches.length; node++) {
      if (isWanted && !isWanted[nodeBranches[node]]) continue;
      this.selfSamples[nodeBranches[node]] += sums.nodeSamples[node];
      this.selfPeriods[nodeBranches[node]] += sums.nodePeriods[node];
    }
    this.totalSamples = this.selfSamples.slice();
    this.totalPeriods = this.selfPeriods.slice();
    for (let branch = size - 1; branch >= 0; branch--) {
      if (parents[branch] < 0) continue;
      this.totalSamples[parents[branch]] += this.totalSamples[branch];
      this.totalPeriods[parents[branch]] += this.totalPeriods[branch];
    }
    /** By label. */
    this.costs = this.costsBy(this.capture.labels.map((label) => label.index), this.capture.labels.length);
  }

  /**
   * The cost of each group of labels. A group that recurs in a stack counts once.
   * @param {number[]} groups by label; -1 for none
   * @param {number} groupCount
   * @returns {Cost[]}
   */
  costsBy(groups, groupCount) {
    const { size, branchLabels, ends } = this.capture;
    const none = () => ({ samples: 0, period: 0 });
    const costs = Array.from({ length: groupCount }, () => ({ self: none(), total: none() }));
    const countedUpTo = new Int32Array(groupCount);
    for (let branch = 0; branch < size; branch++) {
      const group = groups[branchLabels[branch]];
      if (group < 0) continue;
      this.addSelf(costs[group].self, branch);
      if (branch < countedUpTo[group]) continue;
      this.addTotal(costs[group].total, branch);
      countedUpTo[group] = ends[branch];
    }
    return costs;
  }

  /**
   * The cost of each of some images.
   * @param {string[]} images
   * @param {(label: Label) => boolean} counts
   */
  imageCosts(images, counts = () => true) {
    const numbers = new Map(images.map((image, index) => [image, index]));
    const groups = this.capture.labels.map((label) => (counts(label) ? numbers.get(label.image) ?? -1 : -1));
    const costs = this.costsBy(groups, images.length);
    return images.map((image) => costs[numbers.get(image) || 0]);
  }

  /**
   * @param {Weight} sum
   * @param {number} branch
   */
  addSelf(sum, branch) {
    sum.samples += this.selfSamples[branch];
    sum.period += this.selfPeriods[branch];
  }

  /**
   * @param {Weight} sum
   * @param {number} branch
   */
  addTotal(sum, branch) {
    sum.samples += this.totalSamples[branch];
    sum.period += this.totalPeriods[branch];
  }

  /**
   * The direct callers or callees of a function, the heaviest first.
   * @param {Label} label
   * @param {"callers" | "callees"} side
   */
  neighbours(label, side) {
    const { capture } = this;
    /** @type {Map<Label, Weight & {label: Label, countedUpTo: number}>} */
    const found = new Map();
    for (let branch = 0; branch < capture.size; branch++) {
      const parent = capture.parents[branch];
      if (parent < 0 || !this.totalSamples[branch]) continue;
      if (capture.labelOf(side === "callers" ? branch : parent) !== label) continue;
      const other = capture.labelOf(side === "callers" ? parent : branch);
      const sum = found.get(other) || { label: other, samples: 0, period: 0, countedUpTo: 0 };
      if (branch < sum.countedUpTo) continue;
      this.addTotal(sum, branch);
      sum.countedUpTo = capture.ends[branch];
      found.set(other, sum);
    }
    return [...found.values()].sort((a, b) => b.period - a.period);
  }

  /**
   * The function whose code holds an inlined one: at a branch that has it, or else where it is heaviest.
   * @param {Label} label
   * @param {number} at -1 for no branch
   */
  hostOf(label, at) {
    const { capture } = this;
    if (!label.isInlined) return label;
    const isGiven = capture.labelOf(at) === label;
    if (!isGiven) at = -1;
    for (let i = 0; !isGiven && i < capture.size; i++) {
      if (capture.labelOf(i) === label && (at < 0 || this.totalPeriods[i] > this.totalPeriods[at])) at = i;
    }
    while (capture.labelOf(at).isInlined) at = capture.parents[at];
    return capture.labelOf(at);
  }
}
