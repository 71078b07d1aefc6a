// A table that sorts by any column. It is one stop for Tab, and the arrow keys move within it.
/* global byId, compare, count, make, makeButton */
/* exported Table */
"use strict";

const TABLE_PAGE = 100; // rows

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} title
 * @property {"number" | "text" | "subject"} [kind] a number by default; the subject is what a row is about
 * @property {(item: Item) => number | string | bigint} key
 * @property {(item: Item) => HTMLElement} cell
 */

/** @template Item */
class Table {
  /**
   * @param {string} id of the element that holds it
   * @param {(order: string) => void} sort gets a column's title, after a "-" if the largest comes first
   */
  constructor(id, sort) {
    this.holder = byId(id);
    this.sort = sort;
    this.limit = TABLE_PAGE;
    /** @type {Column<Item>[]} */
    this.columns = [];
    /** @type {Item[]} */
    this.items = [];
    this.order = "";
    this.holder.addEventListener("keydown", (event) => this.onKey(event));
    this.holder.addEventListener("focusin", (event) => this.setStop(/** @type {HTMLElement} */ (event.target)));
  }

  /**
   * @param {Column<Item>[]} columns
   * @param {Item[]} items in the order that settles ties
   * @param {string} order
   */
  show(columns, items, order) {
    const column = columns.find(({ title }) => title === order.replace(/^-/, ""));
    const sign = order.startsWith("-") ? -1 : 1;
    this.columns = columns;
    this.items = column ? [...items].sort((a, b) => sign * compare(column.key(a), column.key(b))) : items;
    this.order = order;
    this.limit = TABLE_PAGE;
    this.draw();
  }

  draw() {
    const place = this.buttons().indexOf(/** @type {HTMLElement} */ (document.activeElement));
    const rows = this.items.slice(0, this.limit).map((item) => this.makeRow(item));
    const head = make("thead", make("tr", ...this.columns.map((column) => this.makeHeading(column))));
    const more = makeButton("button.tool.more", `Show more of the ${count(this.items.length)} rows`, () => {
      this.limit *= 4;
      this.draw();
    });
    const body = make("tbody");
    for (const row of rows) body.append(row);
    this.holder.replaceChildren(make("table", head, body));
    if (this.items.length > this.limit) this.holder.append(more);
    if (!rows.length) this.holder.append(make("p.notice", "Nothing is left under these filters and this search."));
    const buttons = this.buttons();
    for (const button of buttons) button.tabIndex = -1;
    this.setStop(buttons[place] || buttons[this.columns.length] || buttons[0]);
    if (place >= 0) this.focus();
  }

  /** @param {Column<Item>} column */
  makeHeading({ title, kind = "number" }) {
    const first = kind === "number" ? `-${title}` : title;
    const second = kind === "number" ? title : `-${title}`;
    const heading = make(`th.${kind}`, makeButton("button", title, () => this.sort(this.order === first ? second : first)));
    if (this.order === title) heading.setAttribute("aria-sort", "ascending");
    if (this.order === `-${title}`) heading.setAttribute("aria-sort", "descending");
    return heading;
  }

  /** @param {Item} item */
  makeRow(item) {
    const cells = this.columns.map(({ title, kind = "number", cell }) => {
      const element = cell(item);
      element.classList.add(kind);
      element.dataset.title = title;
      return element;
    });
    return make("tr", ...cells);
  }

  /** @returns {HTMLElement[]} */
  buttons() {
    return Array.from(this.holder.querySelectorAll("button"));
  }

  /** @param {HTMLElement} button */
  setStop(button) {
    for (const old of this.holder.querySelectorAll('[tabindex="0"]')) old.setAttribute("tabindex", "-1");
    button.tabIndex = 0;
  }

  focus() {
    /** @type {HTMLElement} */ (this.holder.querySelector('[tabindex="0"]')).focus();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const buttons = this.buttons();
    const place = buttons.indexOf(/** @type {HTMLElement} */ (event.target));
    const first = this.columns.length;
    /** @type {Record<string, number>} */
    const targets = {
      ArrowUp: place === first ? 0 : place - Number(place > first),
      ArrowDown: Math.max(place + 1, first),
      ArrowLeft: place - Number(place < first),
      ArrowRight: place + Number(place < first - 1),
      PageUp: Math.max(place - 20, first),
      PageDown: place + 20,
      Home: first,
      End: Infinity,
    };
    if (event.altKey || !(event.key in targets)) return;
    buttons[Math.max(Math.min(targets[event.key], buttons.length - 1), 0)].focus();
    event.preventDefault();
  }
}
