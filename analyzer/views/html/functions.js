// The sortable table of functions.
/* global barCell, byId, count, make, makeButton, shortName */
/* exported FunctionTable, nameButton */
"use strict";

const TABLE_PAGE = 250; // rows

/** @type {{title: string, key: (label: Label) => number | string}[]} */
const TABLE_COLUMNS = [
  { title: "Self", key: (label) => label.self.period },
  { title: "Samples", key: (label) => label.self.samples },
  { title: "Total", key: (label) => label.total.period },
  { title: "Function", key: (label) => label.name },
  { title: "Image", key: (label) => shortName(label.image) },
];
const TABLE_NUMBER_COLUMNS = 3;

/**
 * @param {Label} label
 * @param {() => void} action
 */
function nameButton(label, action) {
  const button = makeButton(`button.name.${label.kind}`, label.name, action);
  button.title = [label.name, label.image].join("\n");
  if (label.isInlined) button.append(make("span.tag", "inlined"));
  if (label.isInferred) button.append(make("span.tag", "inferred"));
  return button;
}

class FunctionTable {
  /**
   * @param {Profile} profile
   * @param {(label: Label) => void} open
   */
  constructor(profile, open) {
    this.profile = profile;
    this.open = open;
    this.column = 0;
    this.isDescending = true;
    this.limit = TABLE_PAGE;
    /** @type {Label[]} */
    this.labels = [];
    TABLE_COLUMNS.forEach(({ title }, column) => {
      const button = makeButton("button", title, () => this.sortBy(column));
      byId("function-columns").append(make(column < TABLE_NUMBER_COLUMNS ? "th.number" : "th", button));
    });
    byId("more").addEventListener("click", () => {
      this.limit *= 4;
      this.draw();
    });
    byId("function-rows").addEventListener("keydown", (event) => FunctionTable.onKey(event));
  }

  /**
   * @param {Profile} profile
   * @param {boolean[] | null} matches by label
   */
  show(profile, matches) {
    this.profile = profile;
    this.labels = profile.labels.filter((label) => label.kind !== "task" && (!matches || matches[label.index]));
    this.limit = TABLE_PAGE;
    this.draw();
  }

  /** @param {number} column */
  sortBy(column) {
    this.isDescending = column === this.column ? !this.isDescending : column < TABLE_NUMBER_COLUMNS;
    this.column = column;
    this.draw();
  }

  draw() {
    const { key } = TABLE_COLUMNS[this.column];
    const sign = this.isDescending ? -1 : 1;
    this.labels.sort((a, b) => {
      const order = Number(key(a) > key(b)) - Number(key(a) < key(b));
      return sign * order || b.total.period - a.total.period || a.index - b.index;
    });
    Array.from(byId("function-columns").children).forEach((heading, column) => {
      const order = this.isDescending ? "descending" : "ascending";
      heading.setAttribute("aria-sort", column === this.column ? order : "none");
    });
    const rows = document.createDocumentFragment();
    for (const label of this.labels.slice(0, this.limit)) rows.append(this.makeRow(label));
    byId("function-rows").replaceChildren(rows);
    byId("more").hidden = this.labels.length <= this.limit;
    byId("more").textContent = `Show more of the ${count(this.labels.length)} functions`;
  }

  /** @param {Label} label */
  makeRow(label) {
    const whole = this.profile.event.period;
    const name = nameButton(label, () => this.open(label));
    if (!label.isInlined && !(label.code && label.code.listing)) name.classList.add("quiet");
    return make(
      "tr",
      barCell("td", label.self.period, whole),
      make("td.number", label.self.samples ? count(label.self.samples) : ""),
      barCell("td", label.total.period, whole),
      make("td", name),
      make("td.quiet", shortName(label.image))
    );
  }

  /** @param {KeyboardEvent} event */
  static onKey(event) {
    const row = /** @type {Element} */ (event.target).closest("tr");
    if (!row || (event.key !== "ArrowDown" && event.key !== "ArrowUp")) return;
    const next = event.key === "ArrowDown" ? row.nextElementSibling : row.previousElementSibling;
    const button = next && next.querySelector("button");
    if (button) button.focus();
    event.preventDefault();
  }
}
