// One capture, with its stacks merged by function into the tree that every view sums over.
/* global IntervalEvent, Intervals, SampledEvent, compare */
/* exported Capture */
"use strict";

const KEPT_SUMS = 4;

class Capture {
  /** @param {CaptureData} data */
  constructor(data) {
    const { run, sliceLength } = data;
    this.data = data;
    this.name = run ? `${"AB"[run.side]}${run.number ? `, run ${run.number}` : ""}` : "";
    /** @type {Label[]} */
    this.labels = data.labels.map((label, index) => ({ ...label, index }));
    this.cpus = [...new Set(data.rowCpus)].filter((cpu) => cpu >= 0).sort(compare);
    this.nodeParents = Int32Array.from(data.nodeClimbs, (climb, node) => node - climb);
    const tree = this.buildTree();
    // A branch is a node of the tree. Parents come first, and siblings in the order of their names.
    this.size = tree.labels.length;
    this.branchLabels = tree.labels;
    this.parents = tree.parents; // -1 under the root
    this.ends = tree.ends; // the first branch past the descendants
    this.nodeBranches = tree.nodeBranches;
    this.intervals = data.waits ? new Intervals(data, data.waits) : null;
    const noSamples = { hasTimes: false, usualPeriod: 0, sliceSteps: [], sliceSizes: [], rowSteps: [], counts: [] };
    /** @type {Source[]} never empty */
    this.events = (data.events.length ? data.events : [{ name: "no event", isDuration: false }]).map(
      (/** @type {EventData} */ event) =>
        event.kinds && this.intervals
          ? new IntervalEvent(event, this.intervals)
          : new SampledEvent(event, event.cells || noSamples, sliceLength)
    );
    const { intervals } = this;
    /** One for each kind of wait, which the strip shows above that kind's table. */
    this.waitEvents = !intervals
      ? []
      : intervals.data.kinds.map(({ name, number }) => new IntervalEvent({ name, isDuration: true, kinds: [number] }, intervals));
    /** @type {{key: unknown[], samples: Float64Array, periods: Float64Array}[]} the latest first */
    this.knownSums = [];
    const [first, last] = this.intervals ? this.intervals.extent : [Infinity, -Infinity];
    /** @type {TimeRange} */
    this.extent = this.wholeSlices(Math.min(data.firstTime, first), Math.max(data.lastTime, last) + 1);
    if (data.times.length) {
      const from = Math.max(this.extent[0], Math.min(...data.times.map((range) => range[0])));
      const to = Math.min(this.extent[1], Math.max(...data.times.map((range) => range[1])) + 1);
      if (from < to) this.extent = this.wholeSlices(from, to);
    }
  }

  /**
   * The least range of whole slices that holds another.
   * @param {number} from
   * @param {number} to
   * @returns {TimeRange}
   */
  wholeSlices(from, to) {
    const length = this.data.sliceLength;
    const first = Math.floor(from / length);
    return [first * length, Math.max(Math.ceil(to / length), first + 1) * length];
  }

  /** Nodes that differ only in their instructions become one. Number 0 is the root. */
  mergeNodes() {
    const { nodeSites, siteLabels } = this.data;
    const merged = new Int32Array(nodeSites.length);
    const labels = [-1];
    /** @type {number[][]} */
    const children = [[]];
    /** @type {Map<number, number>} */
    const known = new Map();
    nodeSites.forEach((site, node) => {
      const parent = this.nodeParents[node] < 0 ? 0 : merged[this.nodeParents[node]];
      const key = parent * this.labels.length + siteLabels[site];
      if (!known.has(key)) {
        known.set(key, labels.length);
        children[parent].push(labels.length);
        children.push([]);
        labels.push(siteLabels[site]);
      }
      merged[node] = known.get(key) || 0;
    });
    return { merged, labels, children };
  }

  buildTree() {
    const { merged, labels, children } = this.mergeNodes();
    const size = labels.length - 1;
    const tree = { labels: new Int32Array(size), parents: new Int32Array(size).fill(-1), ends: new Int32Array(size) };
    const branches = new Int32Array(labels.length);
    const waiting = [[0, -1]];
    for (let branch = -1, next = waiting.pop(); next; branch++, next = waiting.pop()) {
      const [node, parent] = next;
      branches[node] = branch;
      if (node) [tree.labels[branch], tree.parents[branch], tree.ends[branch]] = [labels[node], parent, branch + 1];
      children[node].sort((a, b) => compare(this.labels[labels[b]].name, this.labels[labels[a]].name));
      for (const child of children[node]) waiting.push([child, branch]);
    }
    for (let branch = size - 1; branch >= 0; branch--) {
      const parent = tree.parents[branch];
      if (parent >= 0) tree.ends[parent] = Math.max(tree.ends[parent], tree.ends[branch]);
    }
    return { ...tree, nodeBranches: merged.map((node) => branches[node]) };
  }

  /**
   * What an event gives each row. Several views ask for the same, so the last few answers are kept.
   * @param {Source} event
   * @param {TimeRange | null} range
   * @param {boolean} withIdle
   */
  rowSums(event, range, withIdle) {
    const key = [event, String(range), withIdle && event instanceof IntervalEvent];
    let sums = this.knownSums.find((known) => known.key.every((part, i) => part === key[i]));
    if (!sums) {
      const samples = new Float64Array(this.data.rowNodes.length);
      const periods = new Float64Array(samples.length);
      event.each(range, withIdle, (row, count, period) => {
        samples[row] += count;
        periods[row] += period;
      });
      sums = { key, samples, periods };
    }
    this.knownSums = [sums, ...this.knownSums.filter((known) => known !== sums)].slice(0, KEPT_SUMS);
    return sums;
  }

  /**
   * What the address calls an event. Two events may have one name.
   * @param {number} index
   */
  eventKey(index) {
    const { name } = this.events[index];
    return this.events.findIndex((event) => event.name === name) === index ? name : `${name} ${index}`;
  }

  /** @param {number} branch */
  labelOf(branch) {
    return this.labels[this.branchLabels[branch]];
  }

  /** @param {number} row one that has a node */
  leafOf(row) {
    return this.labelOf(this.nodeBranches[this.data.rowNodes[row]]);
  }

  /**
   * @param {string} name
   * @param {string} image "" for any
   * @param {boolean} isInlined
   */
  findLabel(name, image, isInlined) {
    return this.labels.find(
      (label) =>
        label.name === name && label.kind !== "task" && label.isInlined === isInlined && (!image || label.image === image)
    );
  }

  /**
   * Seconds since the boot, as --time takes them.
   * @param {number} time
   */
  timeText(time) {
    const seconds = Math.floor(time / 1e9);
    const fraction = String(Math.round(time - seconds * 1e9)).padStart(9, "0");
    return `${this.data.originSeconds + seconds}.${fraction.replace(/0{1,6}$/, "")}`;
  }

  /**
   * @param {string} text seconds since the boot
   * @returns {number} NaN if it is no time
   */
  parseTime(text) {
    const parts = /^\s*(\d+)(?:[.,](\d*))?\s*s?\s*$/.exec(text);
    if (!parts) return NaN;
    return (Number(parts[1]) - this.data.originSeconds) * 1e9 + Number((parts[2] || "").padEnd(9, "0").slice(0, 9));
  }
}
