// The view, which lives in the address after the "#", so that reloading, Back and a copied link all keep it.
/* exported Address */
"use strict";

/** An empty text is the default. */
const DEFAULT_VIEW = {
  tab: "",
  run: "", // which capture of a diff
  event: "",
  task: "",
  pid: "",
  tid: "",
  cpu: "",
  image: "",
  time: "",
  relative: "", // shares are of what is shown
  strip: "", // "cpu" or "off"
  span: "", // the time that the strip covers
  inverted: "",
  zoom: "",
  search: "",
  pattern: "",
  function: "",
  in: "", // its image
  inlined: "",
  source: "", // "1" or "0"
  large: "",
  kind: "", // of wait
  row: "", // of its table
  sortFunctions: "",
  sortModules: "",
  sortWaits: "",
  sortDifferences: "",
};

/**
 * @typedef {typeof DEFAULT_VIEW} View
 * @typedef {(changed: Partial<View>, replaces?: boolean) => void} Go
 */

class Address {
  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    this.view = Address.read();
    window.addEventListener("popstate", () => {
      this.view = Address.read();
      onChange();
    });
  }

  static read() {
    const given = new URLSearchParams(location.hash.slice(1));
    const view = { ...DEFAULT_VIEW };
    for (const name of /** @type {(keyof View)[]} */ (Object.keys(view))) view[name] = given.get(name) || "";
    return view;
  }

  /** @type {Go} */
  go(changed, replaces = false) {
    const view = { ...this.view, ...changed };
    if (JSON.stringify(view) === JSON.stringify(this.view)) return;
    const fragment = String(new URLSearchParams(Object.entries(view).filter(([, value]) => value)));
    this.view = view;
    try {
      history[replaces ? "replaceState" : "pushState"](null, "", `#${fragment.replace(/%2C/g, ",")}`);
    } catch (error) {
      // A sandboxed preview, as in a ticket system, has no address to keep. The view changes all the same.
    }
    this.onChange();
  }
}
