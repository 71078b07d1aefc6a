// The flame graph as it is shown, as an SVG file that says what it is of.
/* global FLAME_FONT, FLAME_ROW, FlamePainter, make, makeSvg */
/* exported saveFlameGraph */
"use strict";

const FILE_WIDTH = 1200; // pixels
const FILE_MARGIN = 10;
const FILE_LINE = 18;
const FILE_INK = "#1b1f24";
const FILE_LIGHTNESS = 74;

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 */
function wrapText(pen, text) {
  const lines = [""];
  pen.font = FLAME_FONT;
  for (const word of text.split(/(?= )/)) {
    if (pen.measureText(lines[lines.length - 1] + word).width > FILE_WIDTH) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines;
}

/**
 * @param {Scene} scene
 * @param {string[]} captions
 */
function flameFileText(scene, captions) {
  const painter = new FlamePainter(scene, FILE_WIDTH);
  const pen = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
  const lines = captions.filter(Boolean).flatMap((caption) => wrapText(pen, caption));
  const top = (lines.length + 2) * FILE_LINE;
  const [width, height] = [FILE_WIDTH + 2 * FILE_MARGIN, top + painter.height + FILE_MARGIN];
  const graph = makeSvg("g", { transform: `translate(${FILE_MARGIN} ${top})` });
  for (const { box, color, opacity, isFrame } of painter.shapes(FILE_LIGHTNESS, FILE_INK)) {
    const place = { x: box.left.toFixed(2), y: box.row * FLAME_ROW, width: box.width.toFixed(2), height: FLAME_ROW - 1 };
    const group = makeSvg("g", {}, makeSvg("rect", { ...place, fill: color, opacity }));
    const name = isFrame && painter.fittedName(pen, box);
    if (isFrame) group.prepend(makeSvg("title", {}, painter.describe(box.frame)));
    if (name) group.append(makeSvg("text", { x: (box.left + 5).toFixed(2), y: place.y + 14 }, name));
    graph.append(group);
  }
  const svg = makeSvg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, fill: FILE_INK, style: `font: ${FLAME_FONT}` },
    makeSvg("title", {}, document.title),
    makeSvg("rect", { width, height, fill: "#ffffff" }),
    makeSvg("text", { x: FILE_MARGIN, y: FILE_LINE + 2, "font-size": 15, "font-weight": "bold" }, document.title),
    ...lines.map((line, i) => makeSvg("text", { x: FILE_MARGIN, y: (i + 2) * FILE_LINE + 4 }, line)),
    graph
  );
  // XML allows neither of these two characters.
  return new XMLSerializer().serializeToString(svg).replace(/[\ufffe\uffff]/g, "\ufffd");
}

/**
 * @param {Scene} scene
 * @param {string[]} captions
 */
function saveFlameGraph(scene, captions) {
  const link = /** @type {HTMLAnchorElement} */ (make("a"));
  link.href = URL.createObjectURL(new Blob([flameFileText(scene, captions)], { type: "image/svg+xml" }));
  link.download = `${`${document.title} ${scene.sums.event.name}`.replace(/[^\w-]+/g, "-")}.svg`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
