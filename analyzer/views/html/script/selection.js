// What the reader has narrowed an event to, and the weight of each stack under that.
/* global IntervalEvent, count, duration, percent, plural, shortName */
/* exported Narrowing, Sums */
"use strict";

/** The filters of a view, as they apply to one capture. */
class Narrowing {
  /**
   * @param {Capture} capture
   * @param {View} view
   */
  constructor(capture, view) {
    const { rowTasks, rowCpus, rowNodes, tasks } = capture.data;
    const hasTask = tasks.map(
      ({ name, pid, tid }) =>
        (!view.task || name === view.task) &&
        (!view.pid || String(pid) === view.pid) &&
        (!view.tid || String(tid) === view.tid)
    );
    const cpu = Number(view.cpu);
    this.capture = capture;
    this.view = view;
    this.range = Narrowing.parseRange(capture, view.time);
    this.namesTasks = Boolean(view.task || view.pid || view.tid);
    // By row, each within the one before.
    this.isOnCpu = new Uint8Array(rowNodes.length);
    this.isOfTask = new Uint8Array(rowNodes.length);
    this.isKept = new Uint8Array(rowNodes.length);
    for (let row = 0; row < rowNodes.length; row++) {
      if (view.cpu && rowCpus[row] !== cpu) continue;
      this.isOnCpu[row] = 1;
      if (this.namesTasks && !hasTask[rowTasks[row]]) continue;
      this.isOfTask[row] = 1;
      if (rowNodes[row] >= 0 && (!view.image || capture.leafOf(row).image === view.image)) this.isKept[row] = 1;
    }
  }

  /**
   * @param {Capture} capture
   * @param {string} text FROM,TO
   */
  static parseRange(capture, text) {
    const [from, to] = text.split(",").map((part) => capture.parseTime(part));
    return from < to ? capture.wholeSlices(from, to) : null;
  }

  /** The filters on tasks and places, each as a phrase. */
  subjectPhrases() {
    const { task, pid, tid, image } = this.view;
    return [task && `task ${task}`, pid && `process ${pid}`, tid && `thread ${tid}`, image && `image ${shortName(image)}`];
  }

  /** @returns {string} empty if nothing is narrowed */
  describe() {
    const { capture, range, view } = this;
    const made = capture.data.filters.map((option) => option.join(" ")).join(" ");
    return [
      ...this.subjectPhrases(),
      view.cpu && `CPU ${view.cpu}`,
      range && `${capture.timeText(range[0])} to ${capture.timeText(range[1])} s`,
      made && `page made with ${made}`,
    ]
      .filter(Boolean)
      .join(" · ");
  }
}

/** One event under the filters. */
class Sums {
  /**
   * @param {Narrowing} narrowing
   * @param {Source} event
   */
  constructor(narrowing, event) {
    const { capture, isKept } = narrowing;
    const { rowNodes, nodeSites } = capture.data;
    // As in report, leaving out tasks or places leaves the total alone; but other tasks' waits are in no total.
    const isInBase = event instanceof IntervalEvent ? narrowing.isOfTask : narrowing.isOnCpu;
    const { samples: rowSamples, periods: rowPeriods } = capture.rowSums(event, narrowing.range, narrowing.namesTasks);
    this.narrowing = narrowing;
    this.capture = capture;
    this.event = event;
    this.nodeSamples = new Float64Array(nodeSites.length);
    this.nodePeriods = new Float64Array(nodeSites.length);
    this.kept = { samples: 0, period: 0 };
    this.all = { samples: 0, period: 0 };
    for (let row = 0; row < rowNodes.length; row++) {
      if (!isInBase[row]) continue;
      this.all.samples += rowSamples[row];
      this.all.period += rowPeriods[row];
      if (!isKept[row]) continue;
      this.kept.samples += rowSamples[row];
      this.kept.period += rowPeriods[row];
      this.nodeSamples[rowNodes[row]] += rowSamples[row];
      this.nodePeriods[rowNodes[row]] += rowPeriods[row];
    }
    /** What shares are of. */
    this.base = narrowing.view.relative ? this.kept : this.all;
    this.unit = event instanceof IntervalEvent ? "interval" : "sample";
  }

  /** @param {Weight} weight */
  share(weight) {
    return percent(weight.period, this.base.period);
  }

  /** @param {Weight} weight */
  amount({ samples, period }) {
    return `${this.event.isDuration ? `${duration(period)} in ` : ""}${plural(samples, this.unit)}`;
  }

  /** One line that says what is shown. */
  describe() {
    const { kept, all, capture, event } = this;
    const isPart = kept.samples !== all.samples;
    const base = this.base === kept ? "those shown" : `all ${count(all.samples)}`;
    return [
      `${capture.name && `${capture.name}: `}${this.amount(kept)} of ${event.name}`,
      this.narrowing.describe(),
      isPart && `${percent(kept.period, all.period)} of ${this.amount(all)}; shares are of ${base}`,
      this.narrowing.range && !event.hasTimes && "this event has no times, so none of it is in a range",
    ]
      .filter(Boolean)
      .join(" · ");
  }

  /**
   * What was sampled at each row of a listing, and beneath it. A row that recurs in a stack counts once.
   * @param {number} listing
   * @returns {Map<number, {own: Weight, beneath: Weight}>}
   */
  heat(listing) {
    const { data, nodeParents, labels } = this.capture;
    const { nodeSites, siteListings, siteInsns, siteLabels } = data;
    let last = 0;
    const rows = data.listings[listing].insnSteps.map((step) => (last += step));
    const heat = new Map();
    for (let leaf = 0; leaf < nodeSites.length; leaf++) {
      for (let node = leaf, part = "own"; node >= 0 && this.nodeSamples[leaf]; node = nodeParents[node]) {
        const site = nodeSites[node];
        if (siteListings[site] === listing) {
          const row = rows[siteInsns[site]];
          if (!heat.has(row)) heat.set(row, { own: { samples: 0, period: 0 }, beneath: { samples: 0, period: 0 } });
          const sum = heat.get(row)[part];
          if (sum.lastLeaf !== leaf) sum.samples += this.nodeSamples[leaf];
          if (sum.lastLeaf !== leaf) sum.period += this.nodePeriods[leaf];
          sum.lastLeaf = leaf;
        }
        if (!labels[siteLabels[site]].isInlined) part = "beneath";
      }
    }
    return heat;
  }
}
