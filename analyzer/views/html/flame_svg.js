// Zoom and search for the SVG that formats/profile/flame_svg.c draws.
/* global matcher */
"use strict";

(function () {
  const NARROWEST_TEXT = 22; // pixels
  const SLACK = 1e-4; // positions are rounded percentages

  /** @param {string} id */
  const byId = (id) => /** @type {Element} */ (document.getElementById(id));

  /** Parents come before their children. */
  const frames = Array.from(byId("frames").children, (element) => ({
    element,
    left: parseFloat(element.getAttribute("x") || ""),
    width: parseFloat(element.getAttribute("width") || ""),
    depth: Number(element.getAttribute("data-depth")),
    name: element.children[2].textContent || "",
    details: element.children[0].textContent || "",
  }));
  const indexOf = new Map(frames.map((frame, index) => [frame.element, index]));
  let zoomed = 0;
  let query = "";

  /**
   * The ancestors of a frame, itself and its descendants.
   * @param {number} index
   */
  function family(index) {
    const members = new Set([index]);
    for (let i = index, depth = frames[index].depth; i >= 0; i--) {
      if (frames[i].depth < depth) {
        members.add(i);
        depth = frames[i].depth;
      }
    }
    for (let i = index + 1; i < frames.length && frames[i].depth > frames[index].depth; i++) members.add(i);
    return members;
  }

  /** @param {number} index */
  function zoom(index) {
    const top = frames[index];
    const shown = family(index);
    const pixels = document.documentElement.getBoundingClientRect().width / 100;
    zoomed = index;
    byId("reset").classList.toggle("hidden", index === 0);
    frames.forEach((frame, i) => {
      frame.element.classList.toggle("hidden", !shown.has(i));
      if (!shown.has(i)) return;
      const width = i <= index ? 100 : (100 * frame.width) / top.width;
      frame.element.setAttribute("x", `${i <= index ? 0 : (100 * (frame.left - top.left)) / top.width}%`);
      frame.element.setAttribute("width", `${width}%`);
      frame.element.classList.toggle("outer", i < index);
      frame.element.classList.toggle("narrow", width * pixels < NARROWEST_TEXT);
    });
  }

  /** @param {string} text */
  function search(text) {
    const matches = matcher(text);
    let share = 0;
    let countedUpTo = 0;
    query = text;
    for (const frame of frames) {
      const isMatch = text !== "" && frame.depth > 0 && matches(frame.name);
      frame.element.classList.toggle("match", isMatch);
      if (isMatch && frame.left >= countedUpTo - SLACK) {
        share += frame.width;
        countedUpTo = frame.left + frame.width;
      }
    }
    byId("search").textContent = text ? `Search: ${text}` : "Search (/)";
    byId("matched").textContent = text ? `Matched: ${share.toFixed(2)}%` : "";
  }

  function ask() {
    const text = prompt("Search for a name or regular expression", query);
    if (text !== null) search(text);
  }

  /** @param {Event} event */
  const indexAt = (event) => indexOf.get(/** @type {Element} */ (/** @type {Node} */ (event.target).parentNode));

  byId("frames").addEventListener("click", (event) => zoom(indexAt(event) || 0));
  byId("frames").addEventListener("mouseover", (event) => {
    byId("details").textContent = frames[indexAt(event) || 0].details;
  });
  byId("reset").addEventListener("click", () => zoom(0));
  byId("search").addEventListener("click", ask);
  window.addEventListener("resize", () => zoom(zoomed));
  window.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      zoom(0);
      search("");
    } else if (event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      ask();
    }
  });
  zoom(0);
  search("");
})();
