// What a search matches: functions, images and tasks. It is plain text in any case, unless a pattern was asked for.
/* global shortName */
/* exported Search */
"use strict";

class Search {
  /**
   * @param {Profile} profile
   * @param {View} view
   */
  constructor(profile, view) {
    const { labels, size, parents, branchLabels } = profile.capture;
    this.profile = profile;
    this.text = view.search.trim();
    this.fault = "";
    this.test = this.makeTest(Boolean(view.pattern));
    /** By label. */
    this.isMatch = labels.map((label) => this.matches(label.name, label.image));
    // By branch: whether it or one above it matches; whether it or one below it does, and has samples.
    this.isAbove = new Uint8Array(size);
    this.isBelow = new Uint8Array(size);
    for (let branch = 0; this.text && branch < size; branch++) {
      this.isAbove[branch] = Number(this.isMatch[branchLabels[branch]] || this.isAbove[parents[branch]] === 1);
    }
    for (let branch = size - 1; this.text && branch >= 0; branch--) {
      if (this.isMatch[branchLabels[branch]] && profile.totalSamples[branch]) this.isBelow[branch] = 1;
      if (this.isBelow[branch] && parents[branch] >= 0) this.isBelow[parents[branch]] = 1;
    }
  }

  /**
   * @param {boolean} isPattern
   * @returns {(name: string) => boolean}
   */
  makeTest(isPattern) {
    const lower = this.text.toLowerCase();
    if (!isPattern) return (name) => name.toLowerCase().includes(lower);
    try {
      const pattern = new RegExp(this.text, "i");
      return (name) => pattern.test(name);
    } catch (error) {
      this.fault = "This is no regular expression";
      return () => false;
    }
  }

  /**
   * An image's directory counts only if the search has one, or "lib" would match nearly everything.
   * @param {string} name
   * @param {string} image
   */
  matches(name, image) {
    if (!this.text) return false;
    return this.test(name) || (image !== "" && this.test(this.text.includes("/") ? image : shortName(image)));
  }

  /**
   * The functions that match, and those that ran in a task that does.
   * @param {Label[]} labels
   */
  narrow(labels) {
    const { capture, totalSamples } = this.profile;
    if (!this.text) return labels;
    const isWanted = [...this.isMatch];
    for (let task = 0; task < capture.size; task = capture.ends[task]) {
      for (let branch = task; this.isAbove[task] && branch < capture.ends[task]; branch++) {
        if (totalSamples[branch]) isWanted[capture.branchLabels[branch]] = true;
      }
    }
    return labels.filter((label) => isWanted[label.index]);
  }

  /**
   * Whether a frame or one of its descendants matches.
   * @param {FrameTree} tree
   * @param {Frame} frame not the root
   */
  leadsToMatch(tree, { branches }) {
    if (!tree.isInverted) return this.isBelow[branches[0]] === 1;
    return branches.some((branch, i) => i % 2 === 0 && this.isAbove[branch]);
  }

  /**
   * The frames that match and are under no other that does, the heaviest first.
   * @param {FrameTree} tree
   */
  frames(tree) {
    const found = [];
    const waiting = [tree.root];
    for (const parent of waiting) {
      for (const frame of tree.childrenOf(parent)) {
        if (frame.label && this.isMatch[frame.label.index]) found.push(frame);
        else if (this.leadsToMatch(tree, frame)) waiting.push(frame);
      }
    }
    return found.sort((a, b) => b.weight.period - a.weight.period);
  }

  describe() {
    const { sums } = this.profile;
    if (!this.text || this.fault) return this.fault;
    const [{ self, total }] = this.profile.costsBy(this.isMatch.map((isMatch) => (isMatch ? 0 : -1)), 1);
    if (!total.samples) return "No match";
    return `${sums.share(total)} matched (${sums.amount(total)})${self.samples ? `, self ${sums.share(self)}` : ""}`;
  }
}
