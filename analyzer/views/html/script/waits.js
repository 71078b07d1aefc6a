// latency's tables and histograms. As there, an interval that overlaps the range of time counts whole.
/* global Table, byId, count, duration, make, makeButton, percent, plural */
/* exported WaitsView */
"use strict";

const MOST_SLOWEST = 10;

/** @typedef {{id: string, names: string[], indexes: number[], lengths: Float64Array, total: number, summed: number,
 *   errors: number}} WaitRow The lengths are in order. What was recorded only as a sum is in the total alone. */

/**
 * By nearest rank.
 * @param {WaitRow} row
 * @param {number} share in percent
 */
function percentile({ lengths }, share) {
  return lengths[Math.max(Math.ceil((lengths.length * share) / 100) - 1, 0)] || 0;
}

/** @type {Record<string, (row: WaitRow) => number>} */
const WAIT_FIGURES = {
  Mean: (row) => Math.floor((row.total - row.summed) / row.lengths.length) || 0,
  Median: (row) => percentile(row, 50),
  p99: (row) => percentile(row, 99),
  Max: (row) => percentile(row, 100),
};

class WaitsView {
  /** @param {Go} go */
  constructor(go) {
    this.go = go;
    /** @type {Table<WaitRow>} */
    this.table = new Table("wait-table", (sortWaits) => go({ sortWaits }));
    this.kindBox = /** @type {HTMLSelectElement} */ (byId("kind"));
    this.kindBox.addEventListener("change", () => go({ kind: this.kindBox.value, row: "" }));
    this.caption = "";
  }

  /**
   * The row for all intervals comes first.
   * @param {Intervals} intervals
   * @param {WaitKind} kind
   * @param {Narrowing} narrowing
   */
  static makeRows(intervals, kind, { range, namesTasks, isKept }) {
    const { rows, lengths, groups, groupNumbers } = intervals.data;
    const blank = (/** @type {string[]} */ names) => {
      /** @type {WaitRow} */
      const row = { id: names.join("|"), names, indexes: [], lengths: new Float64Array(), total: 0, summed: 0, errors: 0 };
      return row;
    };
    const all = blank([]);
    const byName = new Map([["", all]]);
    const rowOfGroup = groups.map(({ names }) => {
      const key = JSON.stringify(names);
      if (!byName.has(key)) byName.set(key, blank(names));
      return byName.get(key) || all;
    });
    intervals.each([kind.number], range, namesTasks, (i, group) => {
      if (!isKept[rows[i]]) return;
      for (const row of [all, rowOfGroup[groupNumbers[i]]]) {
        row.total += lengths[i];
        row.errors += Number(group.hasFailed);
        if (group.isSum) row.summed += lengths[i];
        else row.indexes.push(i);
      }
    });
    for (const row of byName.values()) row.lengths = new Float64Array(row.indexes.map((i) => lengths[i])).sort();
    return [...byName.values()].filter((row) => row === all || row.indexes.length || row.summed);
  }

  /**
   * @param {Scene} scene
   * @param {Intervals} intervals
   */
  show({ view, narrowing, search, capture }, intervals) {
    const { kinds, groups } = intervals.data;
    const kind = kinds.find(({ name }) => name === view.kind) || kinds[0];
    const [all, ...rows] = WaitsView.makeRows(intervals, kind, narrowing);
    const chosen = rows.find((row) => view.row && row.id === view.row) || all;
    const own = groups.filter((group) => group.kind === kind.number);
    this.kindBox.replaceChildren(...kinds.map(({ name }) => new Option(name, name, false, name === kind.name)));
    this.caption = [`${duration(all.total)} in ${plural(all.indexes.length, `${kind.name} interval`)}`, narrowing.describe()]
      .filter(Boolean)
      .join(" · ");
    byId("kind-meaning").textContent = [
      kind.meaning,
      kind.leftOpen && `${count(kind.leftOpen)} in the recording never ended, and are left out`,
      kind.acrossGaps && `${count(kind.acrossGaps)} met lost events, and are left out`,
      !narrowing.namesTasks && own.some((group) => group.isIdle) && "idle kernel threads count only if you choose one",
      own.some((group) => group.isEstimated) && "ends are inferred from each task's next sample",
      all.summed && `${duration(all.summed)} was recorded only as sums, and is in the totals alone`,
    ]
      .filter(Boolean)
      .join(" · ");
    const found = rows.filter((row) => !search.text || row.names.some((name) => search.matches(name, "")));
    this.table.show(this.columns(kind, all, chosen), found, view.sortWaits || "-Total");
    byId("histogram-title").textContent = chosen === all ? `All ${kind.name}` : chosen.names.filter(Boolean).join(" · ");
    WaitsView.drawHistogram(chosen);
    this.drawSlowest(chosen, capture, intervals, kind);
  }

  /**
   * @param {WaitKind} kind
   * @param {WaitRow} all
   * @param {WaitRow} chosen
   */
  columns(kind, all, chosen) {
    /** @type {Column<WaitRow>[]} */
    const columns = [
      { title: "Total", key: (row) => row.total, cell: (row) => WaitsView.totalCell(row, all) },
      { title: "Count", key: (row) => row.lengths.length, cell: (row) => make("td", count(row.lengths.length)) },
    ];
    for (const [title, key] of Object.entries(WAIT_FIGURES)) {
      columns.push({ title, key, cell: (row) => make("td", row.lengths.length ? duration(key(row)) : "") });
    }
    if (kind.hasResults) columns.push({ title: "Errors", key: (row) => row.errors, cell: (row) => make("td", count(row.errors)) });
    kind.headings.forEach((title, i) => {
      const cell = (/** @type {WaitRow} */ row) => {
        if (i) return make("td", row.names[i]);
        const button = makeButton("button.link", row.names[0], () => this.go({ row: row === chosen ? "" : row.id }));
        button.setAttribute("aria-pressed", String(row === chosen));
        return make("td", button);
      };
      columns.push({ title, kind: i ? "text" : "subject", key: (row) => row.names[i], cell });
    });
    return columns;
  }

  /**
   * @param {WaitRow} row
   * @param {WaitRow} all
   */
  static totalCell(row, all) {
    const cell = make("td.bar", duration(row.total));
    cell.style.setProperty("--share", percent(row.total, all.total));
    cell.title = `${percent(row.total, all.total)} of ${duration(all.total)}`;
    return cell;
  }

  /** @param {WaitRow} row */
  static drawHistogram({ lengths }) {
    /** @type {number[]} item n counts those from 2^(n-1) up to 2^n */
    const counts = new Array(65).fill(0);
    let power = 0;
    for (const length of lengths) {
      while (length >= 2 ** power) power++;
      counts[power]++;
    }
    const first = counts.findIndex(Boolean);
    const bars = counts.slice(first, power + 1).map((number, i) => {
      const bar = make("span.bar", number ? count(number) : "");
      bar.style.setProperty("--share", percent(number, Math.max(...counts)));
      return make("li", make("span.number", `< ${duration(2 ** (first + i))}`), bar);
    });
    byId("histogram").replaceChildren(...bars);
  }

  /**
   * Each leads to its stack in the flame graph, if the page has the event for that.
   * @param {WaitRow} row
   * @param {Capture} capture
   * @param {Intervals} intervals
   * @param {WaitKind} kind
   */
  drawSlowest(row, capture, { data, begins }, kind) {
    const least = row.lengths[Math.max(row.lengths.length - MOST_SLOWEST, 0)];
    const slowest = row.indexes.filter((i) => data.lengths[i] >= least).sort((a, b) => data.lengths[b] - data.lengths[a]);
    const event = capture.events.find(({ name }) => name === `latency:${kind.name}`);
    const items = slowest.slice(0, MOST_SLOWEST).map((i) => {
      const task = capture.data.tasks[capture.data.rowTasks[data.rows[i]]];
      const time = capture.wholeSlices(begins[i], begins[i] + data.lengths[i] + 1).map((end) => capture.timeText(end));
      const text = `${task.name} ${task.tid} at ${capture.timeText(begins[i])}`;
      const button = makeButton("button.link", text, () =>
        this.go({ tid: String(task.tid), time: time.join(), zoom: "", ...(event && { tab: "flame", event: event.name }) })
      );
      return make("li", make("span.number", duration(data.lengths[i])), button);
    });
    byId("slowest").replaceChildren(...items);
  }
}
