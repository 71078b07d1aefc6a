// A profile as the frames of a flame graph, from the task down or from the sampled function up.
/* global Profile */
/* exported FrameTree */
"use strict";

/**
 * @typedef {object} Frame A box of the flame graph. Children are made when first wanted.
 * @property {Label | null} label null at the root
 * @property {Frame | null} parent
 * @property {number} depth
 * @property {Weight} weight
 * @property {number[]} branches its branch; or if inverted, pairs of the branch reached and the one sampled
 * @property {Frame[]} [children]
 */

class FrameTree {
  /**
   * @param {Profile} profile
   * @param {boolean} isInverted
   */
  constructor(profile, isInverted) {
    const branches = [];
    for (let branch = 0; isInverted && branch < profile.capture.size; branch++) {
      if (profile.selfSamples[branch]) branches.push(branch, branch);
    }
    this.profile = profile;
    this.isInverted = isInverted;
    /** @type {Frame} */
    this.root = { label: null, parent: null, depth: 0, weight: profile.sums.kept, branches };
  }

  /** @param {Frame} frame */
  childrenOf(frame) {
    if (!frame.children) frame.children = this.isInverted ? this.callers(frame) : this.callees(frame);
    return frame.children;
  }

  /**
   * @param {Frame} parent
   * @returns {Frame[]}
   */
  callees(parent) {
    const { capture, totalSamples, totalPeriods } = this.profile;
    const frames = [];
    const end = parent.parent ? capture.ends[parent.branches[0]] : capture.size;
    for (let branch = parent.parent ? parent.branches[0] + 1 : 0; branch < end; branch = capture.ends[branch]) {
      if (!totalSamples[branch]) continue;
      const weight = { samples: totalSamples[branch], period: totalPeriods[branch] };
      frames.push({ label: capture.labelOf(branch), parent, depth: parent.depth + 1, weight, branches: [branch] });
    }
    return frames;
  }

  /**
   * The heaviest first, since an inverted graph is read as a ranking.
   * @param {Frame} parent
   */
  callers(parent) {
    const { capture } = this.profile;
    /** @type {Map<Label, Frame>} */
    const frames = new Map();
    for (let i = 0; i < parent.branches.length; i += 2) {
      const branch = parent.parent ? capture.parents[parent.branches[i]] : parent.branches[i];
      if (branch < 0) continue;
      const label = capture.labelOf(branch);
      let caller = frames.get(label);
      if (!caller) {
        caller = { label, parent, depth: parent.depth + 1, weight: { samples: 0, period: 0 }, branches: [] };
        frames.set(label, caller);
      }
      caller.branches.push(branch, parent.branches[i + 1]);
      this.profile.addSelf(caller.weight, parent.branches[i + 1]);
    }
    return [...frames.values()].sort((a, b) => b.weight.period - a.weight.period);
  }

  /** @param {Frame} frame */
  static pathOf(frame) {
    const indexes = [];
    for (let at = frame; at.label && at.parent; at = at.parent) indexes.push(at.label.index);
    return indexes.reverse().join(".");
  }

  /**
   * The frame that pathOf() described, or as much of the way to it as has samples.
   * @param {string} path
   */
  find(path) {
    let frame = this.root;
    for (const index of path.split(".")) {
      const child = this.childrenOf(frame).find(({ label }) => label && String(label.index) === index);
      if (!child) break;
      frame = child;
    }
    return frame;
  }

  /**
   * The profile of the samples in one frame.
   * @param {Frame} frame
   */
  within({ parent, branches }) {
    const { capture, sums } = this.profile;
    if (!parent) return this.profile;
    const isWanted = new Uint8Array(capture.size);
    if (!this.isInverted) isWanted.fill(1, branches[0], capture.ends[branches[0]]);
    for (let i = 1; i < branches.length; i += 2) isWanted[branches[i]] = 1;
    return new Profile(sums, isWanted);
  }
}
