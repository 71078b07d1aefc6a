// The table of functions.
/* global Table, barCell, count, duration, make, nameButton, shortName */
/* exported FunctionTable */
"use strict";

class FunctionTable {
  /**
   * @param {Go} go
   * @param {(label: Label) => void} open
   */
  constructor(go, open) {
    this.open = open;
    /** @type {Table<Label>} */
    this.table = new Table("function-table", (sortFunctions) => go({ sortFunctions }));
  }

  /**
   * @param {Profile} profile
   * @param {Search} search
   * @param {string} order
   */
  show({ capture, costs, sums }, search, order) {
    const cost = (/** @type {Label} */ label) => costs[label.index];
    const whole = sums.base.period;
    const labels = capture.labels.filter((label) => label.kind !== "task" && cost(label).total.samples);
    /** @type {Column<Label>[]} */
    const columns = [
      { title: "Self", key: (label) => cost(label).self.period, cell: (label) => barCell("td", cost(label).self.period, whole) },
      {
        title: sums.event.isDuration ? "Time" : "Samples",
        key: (label) => (sums.event.isDuration ? cost(label).self.period : cost(label).self.samples),
        cell: (label) => {
          const { samples, period } = cost(label).self;
          return make("td", !samples ? "" : sums.event.isDuration ? duration(period) : count(samples));
        },
      },
      { title: "Total", key: (label) => cost(label).total.period, cell: (label) => barCell("td", cost(label).total.period, whole) },
      { title: "Function", kind: "subject", key: (label) => label.name, cell: (label) => this.nameCell(label) },
      { title: "Image", kind: "text", key: (label) => shortName(label.image), cell: (label) => make("td.quiet", shortName(label.image)) },
    ];
    labels.sort((a, b) => cost(b).total.period - cost(a).total.period);
    this.table.show(columns, search.narrow(labels), order || "-Self");
  }

  /** @param {Label} label */
  nameCell(label) {
    const name = nameButton(label, () => this.open(label));
    if (!label.isInlined && label.listing < 0) name.classList.add("quiet");
    return make("td", name);
  }
}
