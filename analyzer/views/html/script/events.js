// What an event adds to each row in a range of time, whether it has samples or sums intervals.
/* exported SampledEvent, IntervalEvent, Intervals */
"use strict";

/**
 * @typedef {[number, number]} TimeRange The second is just past it.
 * @typedef {(row: number, samples: number, period: number, begin: number, end: number) => void} Visitor
 *   The times are NaN for what is in no range of time.
 * @typedef {SampledEvent | IntervalEvent} Source
 */

class SampledEvent {
  /**
   * @param {EventData} event
   * @param {Cells} cells
   * @param {number} sliceLength
   */
  constructor({ name, isDuration }, cells, sliceLength) {
    this.name = name;
    this.isDuration = isDuration;
    this.hasTimes = cells.hasTimes;
    this.cells = cells;
    this.sliceLength = sliceLength;
  }

  /**
   * @param {TimeRange | null} range
   * @param {boolean} _withIdle
   * @param {Visitor} visit
   */
  each(range, _withIdle, visit) {
    const { sliceSteps, sliceSizes, rowSteps, counts, periods } = this.cells;
    // Where no sample has a period, each counts alike.
    const usual = this.cells.usualPeriod || (periods ? 0 : 1);
    for (let i = 0, slice = 0, first = 0; i < sliceSteps.length; first += sliceSizes[i++]) {
      slice += sliceSteps[i];
      const time = slice < 0 ? NaN : slice * this.sliceLength;
      if (range && !(time >= range[0] && time < range[1])) continue;
      for (let cell = first, row = 0; cell < first + sliceSizes[i]; cell++) {
        const period = periods && periods[cell] ? periods[cell] - 1 : counts[cell] * usual;
        visit((row += rowSteps[cell]), counts[cell], period, time, time + this.sliceLength);
      }
    }
  }
}

class Intervals {
  /**
   * @param {CaptureData} capture
   * @param {WaitData} data
   */
  constructor(capture, data) {
    let time = 0;
    this.data = data;
    this.madeRanges = capture.times.length ? capture.times : [[-Infinity, Infinity]];
    this.begins = Float64Array.from(data.beginSteps, (step) => (time += step));
    /** @type {TimeRange} */
    this.extent = [Infinity, -Infinity];
    this.begins.forEach((begin, i) => {
      if (this.groupOf(i).isSum || this.groupOf(i).isSample) return;
      this.extent[0] = Math.min(this.extent[0], begin);
      this.extent[1] = Math.max(this.extent[1], begin + data.lengths[i]);
    });
  }

  /** @param {number} index */
  groupOf(index) {
    return this.data.groups[this.data.groupNumbers[index]];
  }

  /**
   * Visits the intervals of some kinds that overlap a range.
   * @param {number[]} kinds
   * @param {TimeRange | null} range
   * @param {boolean} withIdle also the sleep of kernel threads that had nothing to do
   * @param {(index: number, group: WaitGroup) => void} visit
   */
  each(kinds, range, withIdle, visit) {
    const { groups, groupNumbers, lengths } = this.data;
    const isWanted = groups.map(
      (group) => kinds.includes(group.kind) && (withIdle || !group.isIdle) && !(range && group.isSum)
    );
    for (let i = 0; i < lengths.length; i++) {
      if (!isWanted[groupNumbers[i]]) continue;
      const group = groups[groupNumbers[i]];
      const end = this.begins[i] + (group.isSample ? 0 : lengths[i]);
      if (!range || (end >= range[0] && this.begins[i] < range[1])) visit(i, group);
    }
  }
}

/** As in report, an interval counts for the part of it that is inside the range. */
class IntervalEvent {
  /**
   * @param {EventData} event
   * @param {Intervals} intervals
   */
  constructor({ name, kinds }, intervals) {
    this.name = name;
    this.isDuration = true;
    this.hasTimes = true;
    this.kinds = kinds || [];
    this.intervals = intervals;
  }

  /**
   * @param {TimeRange | null} range
   * @param {boolean} withIdle
   * @param {Visitor} visit
   */
  each(range, withIdle, visit) {
    const { begins, madeRanges, data } = this.intervals;
    const [from, to] = range || [-Infinity, Infinity];
    this.intervals.each(this.kinds, range, withIdle, (i, { isSum, isSample }) => {
      const begin = isSum ? NaN : begins[i];
      if (isSum || isSample) {
        visit(data.rows[i], 1, data.lengths[i], begin, begin + data.lengths[i]);
        return;
      }
      let samples = 1;
      for (const made of madeRanges) {
        const first = Math.max(begin, from, made[0]);
        const last = Math.min(begin + data.lengths[i], to - 1, made[1]);
        if (first > last) continue;
        visit(data.rows[i], samples, last - first, first, last);
        samples = 0;
      }
    });
  }
}
