// The controls that choose an event and narrow it.
/* global byId, changes, compare, count, shortName */
/* exported FilterBar, NO_FILTERS */
"use strict";

const NO_FILTERS = { task: "", pid: "", tid: "", cpu: "", image: "", time: "", span: "" };
const FILTER_NAMES = /** @type {const} */ (["task", "pid", "tid", "cpu", "image"]);

/** @param {string} id */
const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

class FilterBar {
  /**
   * @param {Go} go
   * @param {Capture[]} captures
   * @param {Scene} scene
   */
  constructor(go, captures, scene) {
    this.go = go;
    this.scene = scene;
    this.choices = captures.flatMap((capture, run) => capture.events.map((event, index) => ({ capture, run, event, index })));
    for (const { capture, event } of this.choices) {
      const { samples: byRow } = capture.rowSums(event, null, false);
      const samples = byRow.reduce((sum, more, row) => (capture.data.rowNodes[row] < 0 ? sum : sum + more), 0);
      byId("event").append(new Option(`${capture.name && `${capture.name}: `}${event.name} (${count(samples)})`));
    }
    byId("event").addEventListener("change", () => this.chooseEvent());
    for (const name of FILTER_NAMES) byId(name).addEventListener("change", () => go({ [name]: inputById(name).value }));
    for (const id of ["from", "to"]) byId(id).addEventListener("change", () => this.chooseTime());
    byId("relative").addEventListener("change", () => go({ relative: inputById("relative").checked ? "1" : "" }));
    byId("clear").addEventListener("click", () => go(NO_FILTERS));
  }

  chooseEvent() {
    const { capture, run, index } = this.choices[/** @type {HTMLSelectElement} */ (byId("event")).selectedIndex];
    const elsewhere = { run: String(run), pid: "", tid: "", time: "", span: "" };
    this.go({ event: index ? capture.eventKey(index) : "", zoom: "", ...(capture !== this.scene.capture && elsewhere) });
  }

  chooseTime() {
    const { capture } = this.scene;
    const boxes = [inputById("from"), inputById("to")];
    const ends = boxes.map(({ value }, i) => (value.trim() ? capture.parseTime(value) : capture.extent[i]));
    const isEmpty = boxes.every(({ value }) => !value.trim());
    const example = `Give seconds since the boot, from ${capture.extent.map((end) => capture.timeText(end)).join(" to ")}`;
    boxes.forEach((box, i) => box.setCustomValidity(Number.isNaN(ends[i]) || ends[0] >= ends[1] ? example : ""));
    if (!boxes.every((box) => box.reportValidity())) return;
    this.go({ time: isEmpty ? "" : capture.wholeSlices(ends[0], ends[1]).map((end) => capture.timeText(end)).join() });
  }

  /**
   * Each filter's values with their words, the busiest first.
   * @param {Capture} capture
   * @param {Source} event
   */
  static optionsOf(capture, event) {
    const { tasks, rowTasks, rowNodes } = capture.data;
    const { periods } = capture.rowSums(event, null, false);
    const byTask = new Float64Array(tasks.length);
    /** @type {Record<string, Map<string, {text: string, period: number}>>} */
    const found = Object.fromEntries(FILTER_NAMES.map((name) => [name, new Map()]));
    /** @type {(name: string, value: string, text: string, period: number) => void} */
    const add = (name, value, text, period) => {
      const option = found[name].get(value) || { text, period: 0 };
      option.period += period;
      found[name].set(value, option);
    };
    const byLabel = new Float64Array(capture.labels.length).fill(-1);
    for (let row = 0; row < rowNodes.length; row++) {
      if (rowNodes[row] < 0) continue;
      const { index } = capture.leafOf(row);
      byTask[rowTasks[row]] += periods[row];
      byLabel[index] = Math.max(byLabel[index], 0) + periods[row];
    }
    for (const { index, image } of capture.labels) if (byLabel[index] >= 0) add("image", image, "", byLabel[index]);
    for (const cpu of capture.cpus) add("cpu", String(cpu), String(cpu), -cpu);
    for (const index of [...tasks.keys()].sort((a, b) => byTask[b] - byTask[a])) {
      const { name, pid, tid } = tasks[index];
      add("task", name, name, byTask[index]);
      if (pid >= 0) add("pid", String(pid), `${pid} ${name}`, byTask[index]);
      if (tid >= 0) add("tid", String(tid), `${tid} ${name}`, byTask[index]);
    }
    const names = [...found.image.keys()].map(shortName);
    for (const [image, option] of found.image) {
      option.text = names.indexOf(shortName(image)) === names.lastIndexOf(shortName(image)) ? shortName(image) : image;
    }
    return found;
  }

  /** @param {Scene} scene */
  fillOptions({ capture, sums }) {
    const found = FilterBar.optionsOf(capture, sums.event);
    for (const name of FILTER_NAMES) {
      const options = [...found[name]].sort(([, a], [, b]) => b.period - a.period || compare(a.text, b.text));
      byId(name).replaceChildren(new Option("all", ""));
      for (const [value, { text }] of options) byId(name).append(new Option(text, value));
    }
  }

  /** @param {Scene} scene */
  show(scene) {
    const { view, capture, sums, narrowing } = scene;
    const eventBox = /** @type {HTMLSelectElement} */ (byId("event"));
    this.scene = scene;
    eventBox.selectedIndex = this.choices.findIndex(({ event }) => event === sums.event);
    if (changes("options", sums.event)) this.fillOptions(scene);
    for (const name of FILTER_NAMES) {
      const box = /** @type {HTMLSelectElement} */ (byId(name));
      box.value = view[name];
      // An address may name what this capture lacks, and the reader must see why nothing is shown.
      if (box.selectedIndex < 0) box.append(new Option(view[name], view[name], false, true));
      const isUseless = box.length < 2 || (name === "tid" && capture.data.tasks.every(({ pid, tid }) => pid === tid));
      /** @type {HTMLElement} */ (box.parentElement).hidden = isUseless && !view[name];
      box.classList.toggle("set", Boolean(view[name]));
    }
    ["from", "to"].forEach((id, i) => {
      const box = inputById(id);
      box.value = narrowing.range ? capture.timeText(narrowing.range[i]) : "";
      box.setCustomValidity("");
      box.classList.toggle("set", Boolean(narrowing.range));
    });
    byId("times").hidden = !sums.event.hasTimes && !narrowing.range;
    inputById("relative").checked = Boolean(view.relative);
    byId("relative-label").hidden = sums.kept.samples === sums.all.samples;
    byId("clear").setAttribute("aria-disabled", String(!Object.keys(NO_FILTERS).some((name) => Reflect.get(view, name))));
  }
}
