// diff's verdict and table. Its noise was worked out from the whole recordings, so only search narrows it.
/* global Table, byId, functionView, make, makeButton */
/* exported DifferencesView */
"use strict";

class DifferencesView {
  /**
   * @param {Go} go
   * @param {DiffData} diff
   * @param {Capture[]} captures
   */
  constructor(go, diff, captures) {
    this.go = go;
    this.diff = diff;
    this.captures = captures;
    /** @type {Table<DiffEntry>} */
    this.table = new Table("difference-table", (sortDifferences) => go({ sortDifferences }));
    const tone = diff.outcome === "Passed" ? "good" : diff.outcome === "Failed" ? "bad" : "warning";
    const verdict = byId("verdict");
    if (diff.outcome) verdict.append(make("p", make(`b.${tone}`, `${diff.outcome}: `), diff.verdict || ""));
    if (diff.caveat) verdict.append(make("p.warning", diff.caveat));
    verdict.append(...diff.sides.map((side) => make("p", side)), make("p.quiet", diff.legend));
    const made = captures[0].data.filters.map((option) => option.join(" ")).join(" ");
    this.caption = `A against B, as diff compared them${made && ` · page made with ${made}`}`;
  }

  /**
   * @param {Search} search
   * @param {string} order
   */
  show(search, order) {
    const { entries, isRelative } = this.diff;
    const { result } = DifferencesView;
    const unit = isRelative ? "" : "%";
    /** @type {Column<DiffEntry>[]} */
    const columns = [
      { title: "A", key: (entry) => entry.sides[0].cost, cell: (entry) => make("td", entry.sides[0].text) },
      { title: "B", key: (entry) => entry.sides[1].cost, cell: (entry) => make("td", entry.sides[1].text) },
      {
        title: "Change",
        key: (entry) => entry.change,
        cell: ({ change, isNoise }) =>
          make(isNoise ? "td.quiet" : change > 0 ? "td.bad" : "td.good", `${change < 0 ? "" : "+"}${change.toFixed(2)}${unit}`),
      },
      { title: "Noise", key: (entry) => entry.noise, cell: (entry) => make("td.quiet", `${entry.noise.toFixed(2)}${unit}`) },
      { title: "Result", kind: "text", key: result, cell: (entry) => make(entry.hasFailed ? "td.bad" : "td", result(entry)) },
      { title: "Function", kind: "subject", key: (entry) => entry.title, cell: (entry) => this.nameCell(entry) },
      { title: "Image", kind: "text", key: (entry) => entry.image, cell: (entry) => make("td.quiet", entry.image) },
    ];
    const shown = entries.slice(Number(isRelative)).filter((entry) => !search.text || search.matches(entry.title, entry.image));
    this.table.show(columns, shown, order);
  }

  /** @param {DiffEntry} entry */
  static result({ hasFailed, isNoise, change }) {
    return hasFailed ? "failed" : isNoise ? "within noise" : change > 0 ? "grew" : "shrank";
  }

  /** @param {DiffEntry} entry */
  nameCell(entry) {
    const button = makeButton(entry.sides.some((side) => side.symbol) ? "button.link" : "button", entry.title, () => this.open(entry));
    return make("td", button, make("span.quiet", entry.remarks), ...entry.places.map((place) => make("p.quiet", place)));
  }

  /**
   * Opens the function in B, or in A if it is gone.
   * @param {DiffEntry} entry
   */
  open({ sides, image }) {
    const side = sides[1].symbol ? 1 : 0;
    for (const [index, { data, labels }] of this.captures.entries()) {
      if (!data.run || data.run.side !== side) continue;
      const named = labels.filter((label) => label.kind !== "task" && label.name.split("@")[0] === sides[side].symbol);
      const label = named.find((each) => each.image.endsWith(image)) || named[0];
      if (!label) continue;
      this.go({ run: String(index), zoom: "", pid: "", tid: "", time: "", span: "", ...functionView(label) });
      return;
    }
  }
}
