// The kernel and its modules, with their shares and their sections.
/* global Table, barCell, byId, make, makeButton, sizeText */
/* exported ModuleTable */
"use strict";

/** @typedef {Region & Cost} ModuleRow */

class ModuleTable {
  /** @param {Go} go */
  constructor(go) {
    /** @type {Table<ModuleRow>} */
    this.table = new Table("module-table", (sortModules) => go({ sortModules }));
  }

  /**
   * @param {Profile} profile
   * @param {Search} search
   * @param {string} order
   */
  show(profile, search, order) {
    const { slide, regions } = profile.capture.data.kernelMap;
    const costs = profile.imageCosts(regions.map((region) => region.image));
    const whole = profile.sums.base.period;
    const size = (/** @type {Region} */ { start, end }) => (start && end ? Number(BigInt(end) - BigInt(start)) : 0);
    /** @type {Column<ModuleRow>[]} */
    const columns = [
      { title: "Self", key: (row) => row.self.period, cell: (row) => barCell("td", row.self.period, whole) },
      { title: "In stack", key: (row) => row.total.period, cell: (row) => barCell("td", row.total.period, whole) },
      { title: "Name", kind: "subject", key: (row) => row.name, cell: (row) => ModuleTable.nameCell(row) },
      { title: "Start", kind: "text", key: (row) => BigInt(row.start || 0), cell: (row) => make("td.mono", row.start || "") },
      { title: "End", kind: "text", key: (row) => BigInt(row.end || 0), cell: (row) => make("td.mono", row.end || "") },
      { title: "Size", key: size, cell: (row) => make("td", size(row) ? sizeText(size(row)) : "") },
      { title: "Address from", kind: "text", key: (row) => row.source, cell: (row) => ModuleTable.sourceCell(row) },
      { title: "Checked", kind: "text", key: (row) => row.checked, cell: (row) => make("td", row.checked) },
      { title: "Build id", kind: "text", key: (row) => row.buildId, cell: (row) => make("td.mono.quiet.long", row.buildId) },
    ];
    const rows = regions.map((region, i) => ({ ...region, ...costs[i] })).sort((a, b) => b.total.period - a.total.period);
    byId("slide").textContent = `KASLR slide: ${slide || "unknown"}`;
    const matched = new Set(search.narrow(profile.capture.labels).map((label) => label.image));
    const shown = rows.filter((row) => !search.text || matched.has(row.image) || search.matches(row.name, row.image));
    this.table.show(columns, shown, order || "-Self");
  }

  /** @param {Region} region */
  static sourceCell({ source, evidence }) {
    const cell = make("td", source === "inferred" ? make("span.badge.warning", source) : source);
    if (evidence) cell.title = evidence;
    return cell;
  }

  /**
   * Its button shows and hides a row for each section.
   * @param {Region} region
   */
  static nameCell({ name, sections }) {
    const cell = make("td");
    const rows = sections.map((section) => ModuleTable.sectionRow(section));
    const button = makeButton("button", name, () => {
      if (!rows.length) return;
      const opens = !rows[0].isConnected;
      button.setAttribute("aria-expanded", String(opens));
      if (opens) /** @type {Element} */ (cell.parentNode).after(...rows);
      else rows.forEach((row) => row.remove());
    });
    if (rows.length) button.setAttribute("aria-expanded", "false");
    cell.append(button);
    return cell;
  }

  /** @param {Section} section */
  static sectionRow({ name, address, size, source }) {
    const end = `0x${(BigInt(address) + BigInt(size)).toString(16)}`;
    const cells = [make("td.mono", address), make("td.mono", end), make("td.number", sizeText(size))];
    return make("tr.section", make("td"), make("td"), make("td.subject", name), ...cells, make("td", source));
  }
}
