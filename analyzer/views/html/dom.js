// Making elements and spelling numbers. Strings only ever become text nodes, never markup.
/* exported byId, make, makeButton, barCell, percent, count, shortName */
"use strict";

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
  return number.toLocaleString("en-US");
}

/** @param {string} image a recorded path, or a name in brackets */
function shortName(image) {
  return image.slice(image.lastIndexOf("/") + 1);
}
