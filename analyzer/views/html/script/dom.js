// Making elements and spelling numbers. Strings only ever become text nodes, never markup.
/* exported byId, make, makeButton, barCell, percent, count, plural, duration, sizeText, shortName */
/* exported compare, makeSvg, nameButton, setPressed, isShown, changes, freshPen */
"use strict";

const COUNT_FORMAT = new Intl.NumberFormat("en-US");
/** @type {Map<string, unknown[]>} */
const lastInputs = new Map();

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag with classes, as in "td.number"
 * @param {...(Node | string)} children
 */
function make(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length) element.className = classes.join(" ");
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {string} text
 * @param {() => void} action
 */
function makeButton(tag, text, action) {
  const button = make(tag, text);
  button.addEventListener("click", action);
  return button;
}

/**
 * @param {number} part
 * @param {number} whole
 */
function percent(part, whole) {
  return `${(whole ? (100 * part) / whole : 0).toFixed(2)}%`;
}

/**
 * A percentage over a bar of that length; empty for none.
 * @param {string} tag
 * @param {number} part
 * @param {number} whole
 */
function barCell(tag, part, whole) {
  const cell = make(`${tag}.number.bar`, part ? percent(part, whole) : "");
  cell.style.setProperty("--share", percent(part, whole));
  return cell;
}

/** @param {number} number */
function count(number) {
  return COUNT_FORMAT.format(number);
}

/**
 * @param {number} number
 * @param {string} noun
 */
function plural(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * As latency spells it.
 * @param {number} ns
 */
function duration(ns) {
  if (ns < 1000) return `${ns} ns`;
  if (ns < 999999.5) return `${(ns / 1e3).toFixed(3)} us`;
  return ns < 999999500 ? `${(ns / 1e6).toFixed(3)} ms` : `${(ns / 1e9).toFixed(3)} s`;
}

/** @param {number} bytes */
function sizeText(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 4);
  return power ? `${(bytes / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}iB` : `${bytes} B`;
}

/**
 * The same in every locale.
 * @param {number | string | bigint} a
 * @param {number | string | bigint} b
 */
function compare(a, b) {
  return Number(a > b) - Number(a < b);
}

/** @param {string} image a recorded path, or a name in brackets */
function shortName(image) {
  return image.slice(image.lastIndexOf("/") + 1);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function makeSvg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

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

/**
 * @param {string} id
 * @param {unknown} isPressed
 */
function setPressed(id, isPressed) {
  byId(id).setAttribute("aria-pressed", String(Boolean(isPressed)));
}

/** @param {Element} element */
function isShown(element) {
  return element.getClientRects().length > 0;
}

/**
 * Whether some inputs differ from the last ones given under this name. What is left alone keeps its focus and scroll.
 * @param {string} name
 * @param {...unknown} inputs
 */
function changes(name, ...inputs) {
  const last = lastInputs.get(name);
  lastInputs.set(name, inputs);
  return !last || inputs.some((input, i) => input !== last[i]);
}

/**
 * Clears a canvas and gives it a size, in the page's pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
function freshPen(canvas, width, height) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textBaseline = "middle";
  return pen;
}
