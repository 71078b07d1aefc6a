// The data that page_*.c embed, and sums over one event's call tree. Shares are by period.
/* exported Profile */
"use strict";

/**
 * @typedef {object} EventData The tree's nodes come parents first, without the root.
 * @property {string} name
 * @property {number} samples
 * @property {number} period
 * @property {[string, string, string, number, number][]} labels name, image, kind, inlined, inferred
 * @property {number[]} nodeLabels
 * @property {number[]} nodeDepths
 * @property {number[]} nodeSamples those that end at the node
 * @property {number[] | null} nodePeriods null if all samples have one period
 *
 * @typedef {object} Listing
 * @property {string[][]} rows pieces of text, then a letter for the style of each
 * @property {number[]} sourceRows
 * @property {number} lanes
 * @property {number[][]} joins row, lanes that join it, lanes that go up from it, whether a target
 * @property {number[][]} jumps row and target row
 * @property {[number, string, string][]} calls row, name and image
 * @property {number[][][]} heat for each event: row, own samples and period, those beneath its call
 *
 * @typedef {{names: string[], image: string, listing?: Listing, refusal?: string}} Code
 * @typedef {{name: string, address: string, size: number, source: string}} Section
 * @typedef {{name: string, image: string, start?: string, end?: string, source: string, checked: string,
 *   buildId: string, evidence: string | null, sections: Section[]}} Region
 * @typedef {{name: string, status: string, lacksNames: boolean, selfSamples: number, stackSamples: number,
 *   unnamedSamples: number, facts: string[][]}} ImageFinding
 * @typedef {{samples: number, problems: string[][], images: ImageFinding[], sendCommand: string | null}} Findings
 *
 * @typedef {object} PageData
 * @property {string | null} release
 * @property {string | null} arch
 * @property {number} cpus
 * @property {number} nanoseconds
 * @property {boolean} hasSourceText
 * @property {EventData[]} events
 * @property {Code[]} code
 * @property {{slide?: string, regions: Region[]}} kernelMap
 * @property {Findings} findings
 *
 * @typedef {{samples: number, period: number}} Weight
 * @typedef {{index: number, name: string, image: string, kind: string, isInlined: boolean, isInferred: boolean,
 *   self: Weight, total: Weight, code: Code | undefined}} Label
 *
 * @typedef {object} Frame A box of the flame graph. Children are made when first wanted.
 * @property {Label | null} label null at the root
 * @property {Frame | null} parent
 * @property {number} depth
 * @property {Weight} weight
 * @property {number[]} nodes its node; or if inverted, pairs of the node reached and the one sampled
 * @property {Frame[]} [children]
 */

class Profile {
  /**
   * @param {PageData} data
   * @param {number} eventIndex
   */
  constructor(data, eventIndex) {
    const event = data.events[eventIndex];
    const codes = new Map(data.code.flatMap((code) => code.names.map((name) => [`${code.image}\n${name}`, code])));
    this.event = event;
    this.eventIndex = eventIndex;
    /** @type {Label[]} */
    this.labels = event.labels.map(([name, image, kind, inlined, inferred], index) => ({
      index,
      name,
      image,
      kind,
      isInlined: inlined > 0,
      isInferred: inferred > 0,
      self: { samples: 0, period: 0 },
      total: { samples: 0, period: 0 },
      code: inlined ? undefined : codes.get(`${image}\n${name}`),
    }));
    this.size = event.nodeLabels.length;
    this.selfPeriods = event.nodePeriods || event.nodeSamples.map((n) => n * (event.period / event.samples));
    this.totalSamples = Float64Array.from(event.nodeSamples);
    this.totalPeriods = Float64Array.from(this.selfPeriods);
    this.parents = new Int32Array(this.size); // -1 under the root
    this.ends = new Int32Array(this.size); // the first node past the descendants
    this.linkNodes();
    this.sumLabels();
  }

  linkNodes() {
    const path = [-1];
    for (let node = 0; node < this.size; node++) {
      const depth = this.event.nodeDepths[node];
      this.parents[node] = path[depth - 1];
      path[depth] = node;
      this.ends[node] = node + 1;
    }
    for (let node = this.size - 1; node >= 0; node--) {
      const parent = this.parents[node];
      if (parent < 0) continue;
      this.totalSamples[parent] += this.totalSamples[node];
      this.totalPeriods[parent] += this.totalPeriods[node];
      this.ends[parent] = Math.max(this.ends[parent], this.ends[node]);
    }
  }

  /** A recursive function counts once in a stack. */
  sumLabels() {
    const countedUpTo = new Int32Array(this.labels.length);
    for (let node = 0; node < this.size; node++) {
      const label = this.labelOf(node);
      this.addSelf(label.self, node);
      if (node < countedUpTo[label.index]) continue;
      this.addTotal(label.total, node);
      countedUpTo[label.index] = this.ends[node];
    }
  }

  /** @param {number} node */
  labelOf(node) {
    return this.labels[this.event.nodeLabels[node]];
  }

  /**
   * @param {Weight} sum
   * @param {number} node
   */
  addSelf(sum, node) {
    sum.samples += this.event.nodeSamples[node];
    sum.period += this.selfPeriods[node];
  }

  /**
   * @param {Weight} sum
   * @param {number} node
   */
  addTotal(sum, node) {
    sum.samples += this.totalSamples[node];
    sum.period += this.totalPeriods[node];
  }

  /**
   * @param {string} name
   * @param {string} image
   */
  findLabel(name, image) {
    return this.labels.find((label) => label.name === name && label.image === image && !label.isInlined);
  }

  /**
   * The direct callers or callees of a function, the heaviest first.
   * @param {Label} label
   * @param {"callers" | "callees"} side
   */
  neighbours(label, side) {
    /** @type {Map<Label, Weight & {label: Label, countedUpTo: number}>} */
    const found = new Map();
    for (let node = 0; node < this.size; node++) {
      const parent = this.parents[node];
      if (parent < 0 || this.labelOf(side === "callers" ? node : parent) !== label) continue;
      const other = this.labelOf(side === "callers" ? parent : node);
      const sum = found.get(other) || { label: other, samples: 0, period: 0, countedUpTo: 0 };
      if (node < sum.countedUpTo) continue;
      this.addTotal(sum, node);
      sum.countedUpTo = this.ends[node];
      found.set(other, sum);
    }
    return [...found.values()].sort((a, b) => b.period - a.period);
  }

  /**
   * The function whose code holds an inlined one: at a node, or else where it is heaviest.
   * @param {Label} label
   * @param {number} [node]
   */
  hostOf(label, node) {
    if (!label.isInlined) return label;
    let at = node === undefined ? -1 : node;
    for (let i = 0; node === undefined && i < this.size; i++) {
      if (this.labelOf(i) === label && (at < 0 || this.totalPeriods[i] > this.totalPeriods[at])) at = i;
    }
    while (this.labelOf(at).isInlined) at = this.parents[at];
    return this.labelOf(at);
  }

  /**
   * The samples that have any of some labels in their stack.
   * @param {boolean[]} isChosen by label
   */
  weightWith(isChosen) {
    const sum = { samples: 0, period: 0 };
    for (let node = 0; node < this.size; ) {
      const isMatch = isChosen[this.event.nodeLabels[node]];
      if (isMatch) this.addTotal(sum, node);
      node = isMatch ? this.ends[node] : node + 1;
    }
    return sum;
  }

  /**
   * @param {boolean} isInverted
   * @returns {Frame}
   */
  rootFrame(isInverted) {
    const nodes = [];
    for (let node = 0; isInverted && node < this.size; node++) {
      if (this.event.nodeSamples[node]) nodes.push(node, node);
    }
    return { label: null, parent: null, depth: 0, weight: this.event, nodes };
  }

  /**
   * @param {Frame} frame
   * @returns {Frame[]}
   */
  calleeFrames(frame) {
    const frames = [];
    const end = frame.parent ? this.ends[frame.nodes[0]] : this.size;
    for (let node = frame.parent ? frame.nodes[0] + 1 : 0; node < end; node = this.ends[node]) {
      const weight = { samples: this.totalSamples[node], period: this.totalPeriods[node] };
      frames.push({ label: this.labelOf(node), parent: frame, depth: frame.depth + 1, weight, nodes: [node] });
    }
    return frames;
  }

  /**
   * The heaviest first, since an inverted graph is read as a ranking.
   * @param {Frame} frame
   */
  callerFrames(frame) {
    /** @type {Map<Label, Frame>} */
    const frames = new Map();
    for (let i = 0; i < frame.nodes.length; i += 2) {
      const node = frame.parent ? this.parents[frame.nodes[i]] : frame.nodes[i];
      if (node < 0) continue;
      const label = this.labelOf(node);
      let caller = frames.get(label);
      if (!caller) {
        caller = { label, parent: frame, depth: frame.depth + 1, weight: { samples: 0, period: 0 }, nodes: [] };
        frames.set(label, caller);
      }
      caller.nodes.push(node, frame.nodes[i + 1]);
      this.addSelf(caller.weight, frame.nodes[i + 1]);
    }
    return [...frames.values()].sort((a, b) => b.weight.period - a.weight.period);
  }
}
