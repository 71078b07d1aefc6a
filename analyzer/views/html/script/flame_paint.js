// Lays out and paints the flame graph. Only frames that are wide enough to see are ever made or drawn.
/* global freshPen, shortName */
/* exported FlamePainter, FLAME_ROW, FLAME_ROWS_ABOVE, FLAME_ROWS_BELOW, FLAME_FONT */
"use strict";

const FLAME_ROW = 20; // pixels
const FLAME_NARROWEST = 0.6;
const FLAME_NARROWEST_TEXT = 26;
const FLAME_MARK = 3; // the width of what stands for a narrow match
const FLAME_FONT = "12px system-ui, sans-serif";
// A canvas has a limited height; deeper frames appear on zooming.
const FLAME_ROWS_ABOVE = 60;
const FLAME_ROWS_BELOW = 240;
/** @type {Record<string, number[]>} hue and saturation */
const FLAME_COLORS = {
  user: [207, 62],
  kernel: [26, 78],
  module: [46, 70],
  jit: [135, 42],
  task: [250, 22],
  unknown: [0, 0],
  match: [305, 68],
};

/** @typedef {{frame: Frame, left: number, width: number, row: number}} Box */

class FlamePainter {
  /**
   * @param {Scene} scene
   * @param {number} width
   */
  constructor(scene, width) {
    this.scene = scene;
    this.width = width;
    /** @type {Box[]} */
    this.boxes = [];
    /** @type {Box[]} frames that hold a match which is too narrow to see */
    this.marks = [];
    this.layOut();
    this.height = FLAME_ROW * [...this.boxes, ...this.marks].reduce((rows, box) => Math.max(rows, box.row + 1), 0);
  }

  layOut() {
    const { tree, zoomed, search } = this.scene;
    const first = Math.max(zoomed.depth - FLAME_ROWS_ABOVE, 0);
    const scale = this.width / zoomed.weight.period;
    this.boxes.push({ frame: zoomed, left: 0, width: this.width, row: zoomed.depth - first });
    for (const box of this.boxes) {
      if (box.frame.depth - zoomed.depth >= FLAME_ROWS_BELOW) break;
      let left = box.left;
      for (const frame of tree.childrenOf(box.frame)) {
        const child = { frame, left, width: frame.weight.period * scale, row: box.row + 1 };
        const isMatch = frame.label && search.isMatch[frame.label.index];
        const isDrawn = child.width >= FLAME_NARROWEST;
        if (isDrawn) this.boxes.push(child);
        if (search.text && (isDrawn ? isMatch && child.width < FLAME_MARK : search.leadsToMatch(tree, frame))) {
          this.marks.push({ ...child, left: Math.min(left, this.width - FLAME_MARK), width: FLAME_MARK });
        }
        left += child.width;
      }
    }
    for (let frame = zoomed.parent; frame && frame.depth >= first; frame = frame.parent) {
      this.boxes.push({ frame, left: 0, width: this.width, row: frame.depth - first });
    }
  }

  /**
   * The hue tells the kind, and the name picks a shade so that neighbours differ. In a diff it tells the change.
   * @param {Frame} frame
   * @param {number} lightness
   */
  colorOf(frame, lightness) {
    const { search, comparison } = this.scene;
    const { label } = frame;
    const kind = !label ? "task" : search.isMatch[label.index] ? "match" : label.kind;
    const shade = (label ? (label.index * 7) % 9 : 4) - 4;
    if (comparison && kind !== "match") {
      const { growth } = comparison.changeOf(frame);
      const strength = Math.sqrt(Math.abs(growth));
      const paler = (lightness > 50 ? 14 : -6) * (1 - strength);
      return `hsl(${growth > 0 ? 4 : 214}, ${Math.round(85 * strength)}%, ${Math.round(lightness + paler)}%)`;
    }
    return `hsl(${FLAME_COLORS[kind][0] + shade}, ${FLAME_COLORS[kind][1]}%, ${lightness + shade}%)`;
  }

  /**
   * Each rectangle, in the order of painting.
   * @param {number} lightness
   * @param {string} ink
   * @returns {{box: Box, color: string, opacity: number, isFrame?: boolean}[]}
   */
  shapes(lightness, ink) {
    const { depth } = this.scene.zoomed;
    // A faint strip under a frame's children, so that many narrow ones are not taken for its own time.
    const floors = this.boxes
      .filter(({ frame }) => frame.depth >= depth && frame.weight.period && frame.children && frame.children.length)
      .map(({ frame, left, width, row }) => {
        const below = (frame.children || []).reduce((sum, child) => sum + child.weight.period, 0);
        const box = { frame, left, width: (width * below) / frame.weight.period, row: row + 1 };
        return { box, color: ink, opacity: 0.12 };
      });
    const frames = this.boxes.map((box) => ({
      box: { ...box, width: box.width > 3 ? box.width - 1 : box.width },
      color: this.colorOf(box.frame, lightness),
      opacity: box.frame.depth < depth ? 0.45 : 1,
      isFrame: true,
    }));
    return [...floors, ...frames, ...this.marks.map((box) => ({ box, color: "hsl(305, 80%, 52%)", opacity: 1 }))];
  }

  /** @param {Label | null} label */
  nameOf(label) {
    const { kept, all } = this.scene.tree.profile.sums;
    return label ? label.name : kept.samples === all.samples && !this.scene.narrowing.describe() ? "all" : "all that is shown";
  }

  /**
   * As much of a frame's name as fits. Leaves its font in the pen.
   * @param {CanvasRenderingContext2D} pen
   * @param {Box} box
   */
  fittedName(pen, { frame: { label }, width }) {
    if (width < FLAME_NARROWEST_TEXT) return "";
    const name = this.nameOf(label);
    const room = width - 8;
    pen.font = label && label.isInlined ? `italic ${FLAME_FONT}` : FLAME_FONT;
    let text = name;
    let length = Math.ceil((name.length * room) / pen.measureText(name).width);
    while (length > 0 && pen.measureText(text).width > room) text = `${name.slice(0, --length)}…`;
    return length > 1 || text === name ? text : "";
  }

  /** @param {Frame} frame */
  describe(frame) {
    const { tree, comparison } = this.scene;
    const { label, weight } = frame;
    return [
      `${this.nameOf(label)}${label && label.isInlined ? " (inlined)" : ""}${label && label.isInferred ? " (inferred)" : ""}`,
      label && shortName(label.image),
      tree.profile.sums.share(weight),
      tree.profile.sums.amount(weight),
      comparison && comparison.changeOf(frame).text,
    ]
      .filter(Boolean)
      .join(" · ");
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Frame} cursor
   */
  paint(canvas, cursor) {
    const theme = getComputedStyle(canvas);
    const ink = theme.color;
    const pen = freshPen(canvas, this.width, this.height);
    const lightness = Number(theme.getPropertyValue("--flame-lightness"));
    for (const { box, color, opacity, isFrame } of this.shapes(lightness, ink)) {
      pen.globalAlpha = opacity;
      pen.fillStyle = color;
      pen.fillRect(box.left, box.row * FLAME_ROW, box.width, FLAME_ROW - 1);
      const name = isFrame && this.fittedName(pen, box);
      if (!name) continue;
      pen.globalAlpha = 1;
      pen.fillStyle = ink;
      pen.fillText(name, box.left + 5, (box.row + 0.5) * FLAME_ROW);
    }
    const box = cursor.parent && this.boxes.find(({ frame }) => frame === cursor);
    pen.globalAlpha = 1;
    pen.strokeStyle = ink;
    pen.lineWidth = 2;
    if (box) pen.strokeRect(box.left + 1, box.row * FLAME_ROW + 1, Math.max(box.width - 3, 1), FLAME_ROW - 3);
  }
}
