// What a search means, in the page and in the SVG.
/* exported matcher */
"use strict";

/**
 * A regular expression in any case, or plain text if it is not one.
 * @param {string} text
 * @returns {(name: string) => boolean}
 */
function matcher(text) {
  try {
    const pattern = new RegExp(text, "i");
    return (name) => pattern.test(name);
  } catch (error) {
    return (name) => name.includes(text);
  }
}
