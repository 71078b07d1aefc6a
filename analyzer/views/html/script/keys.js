// The keys that work anywhere on the page.
/* global NO_FILTERS, byId, functionView, isShown */
/* exported Keys */
"use strict";

/** @type {Record<string, string>} */
const KEYS_THAT_CLICK = { i: "invert", t: "theme", s: "source", f: "enlarge", r: "pattern", m: "magnify", "?": "show-keys" };
/** @type {Record<string, string>} */
const KEYS_THAT_FOCUS = { "/": "search", e: "event", a: "strip-canvas", c: "code", l: "neighbours" };

class Keys {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    /** @type {HTMLElement | null} what had the focus before a key took it to the search, the filters or the strip */
    this.origin = null;
    document.addEventListener("keydown", (event) => this.onKey(event));
  }

  /** @param {Element | null} element */
  static isAbovePanes(element) {
    return Boolean(element && element.closest("header.top, nav, #filters, #strip"));
  }

  /** @param {HTMLElement} element */
  visit(element) {
    if (!Keys.isAbovePanes(document.activeElement)) this.origin = /** @type {HTMLElement} */ (document.activeElement);
    element.focus();
    if (element instanceof HTMLInputElement) element.select();
    if (element === byId("neighbours")) this.page.details.moveAmongNeighbours(1);
  }

  comeBack() {
    if (this.origin && this.origin !== document.body && isShown(this.origin)) this.origin.focus();
    else this.page.focusTab();
    this.origin = null;
  }

  /** Undoes one thing at a time. */
  escape() {
    const { page } = this;
    const { view } = page.scene;
    const { activeElement } = document;
    if (activeElement === byId("search")) page.go({ search: "" });
    if (activeElement && activeElement.matches("input:not([type=checkbox]), select, #strip-canvas") && Keys.isAbovePanes(activeElement)) {
      this.comeBack();
      return;
    }
    if (page.details.label) page.go(functionView(null));
    else if (view.search) page.go({ search: "" });
    else if (view.zoom) page.go({ zoom: "" });
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { key } = event;
    const { page } = this;
    const tab = page.tabs()[Number(key) - 1];
    const isTyping = /** @type {Element} */ (event.target).matches("input:not([type=checkbox]), select");
    if (event.altKey || event.ctrlKey || event.metaKey || byId("keys").hasAttribute("open")) return;
    if (key === "Escape") {
      this.escape();
    } else if (key === "Enter" && event.target === byId("search")) {
      page.goToMatch();
    } else if (isTyping) {
      return;
    } else if (tab) {
      page.go({ tab });
      page.focusTab();
    } else if (key === "x") {
      page.go(NO_FILTERS);
    } else if (key in KEYS_THAT_FOCUS && isShown(byId(KEYS_THAT_FOCUS[key]))) {
      this.visit(byId(KEYS_THAT_FOCUS[key]));
    } else if (key in KEYS_THAT_CLICK && isShown(byId(KEYS_THAT_CLICK[key]))) {
      byId(KEYS_THAT_CLICK[key]).click();
    } else {
      return;
    }
    event.preventDefault();
  }
}
