// All that the views draw from, worked out from the address. What a change leaves alone is the same object as before.
/* global Comparison, FrameTree, Narrowing, Profile, Search, Sums */
/* exported Scene */
"use strict";

class Scene {
  /**
   * @param {Capture[]} captures
   * @param {DiffData | undefined} diff
   * @param {View} view
   * @param {Scene | null} last
   */
  constructor(captures, diff, view, last) {
    const keeps = (/** @type {(keyof View)[]} */ ...names) => last && names.every((name) => view[name] === last.view[name]);
    const firstOfB = captures.find(({ data }) => data.run && data.run.side === 1);
    const hasFilters = last && keeps("run", "task", "pid", "tid", "cpu", "image", "time", "relative");
    /** @type {View} */
    this.view = view;
    /** @type {Capture} */
    this.capture = (view.run && captures[Number(view.run)]) || firstOfB || captures[0];
    const event = Scene.chooseEvent(this.capture, view);
    const hasSums = last && hasFilters && event === last.sums.event;
    const hasTree = last && hasSums && keeps("inverted");
    /** @type {Narrowing} */
    this.narrowing = hasFilters ? last.narrowing : new Narrowing(this.capture, view);
    /** @type {Sums} */
    this.sums = hasSums ? last.sums : new Sums(this.narrowing, event);
    /** @type {Profile} */
    this.profile = hasSums ? last.profile : new Profile(this.sums);
    /** @type {FrameTree} */
    this.tree = hasTree ? last.tree : new FrameTree(this.profile, Boolean(view.inverted));
    /** @type {Frame} */
    this.zoomed = this.tree.find(view.zoom);
    /** @type {Search} */
    this.search = hasSums && keeps("search", "pattern") ? last.search : new Search(this.profile, view);
    /** @type {Comparison | null} */
    this.comparison = hasTree ? last.comparison : null;
    if (!hasTree && diff && Comparison.applies(view, this.sums)) this.comparison = new Comparison(diff, captures, view);
  }

  /**
   * @param {Capture} capture
   * @param {View} view
   */
  static chooseEvent(capture, view) {
    const { events, waitEvents } = capture;
    const waits = view.tab === "waits" && (waitEvents.find(({ name }) => name === view.kind) || waitEvents[0]);
    return waits || events.find((_, index) => capture.eventKey(index) === view.event) || events[0];
  }

  /** Empty unless the graph is zoomed. */
  describeZoom() {
    const { label, weight } = this.zoomed;
    return label ? `zoomed to ${label.name}: ${this.sums.share(weight)}, ${this.sums.amount(weight)}` : "";
  }
}
