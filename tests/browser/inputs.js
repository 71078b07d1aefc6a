// The captures that tests/cli/html_test.sh left in $T: their pages, and what the other commands say of them.
/* eslint-env node */
"use strict";

const { execFileSync } = require("child_process");
const path = require("path");

const scratch = (name) => path.join(process.env.T, name);
const ROOT = "testdata/machines/x86_64/root";
const pages = new Map();

function postperf(...words) {
  return execFileSync("postperf", [...words, "-q"], { encoding: "utf8" });
}

/** A name is a fixture machine's, or that of a capture in $T that was made for x86_64. */
function inputOf(name) {
  const machine = `testdata/machines/${name}`;
  return name.endsWith(".data") ? ["-i", scratch(name), "--symfs", ROOT] : ["-i", `${machine}/perf.data`, "--symfs", `${machine}/root`];
}

function pageOf(name, ...options) {
  const key = [name, ...options].join();
  if (!pages.has(key)) {
    pages.set(key, scratch(`page-${pages.size}.html`));
    postperf("html", ...inputOf(name), "-o", pages.get(key), ...options);
  }
  return pages.get(key);
}

const json = (command, name, ...options) => JSON.parse(postperf(command, ...inputOf(name), "--json", ...options));
const share = ({ period, percent }) => (period ? `${percent.toFixed(2)}%` : "");

/** report's "NAME SELF TOTAL" for each function or image, in the order of their names. */
function reported(name, key, ...options) {
  const [table] = json("report", name, "-s", key, "--children", "-g", "none", ...options).tables;
  const rows = table.entries.map((row) => [row.symbol ? row.symbol.name : row.dso, share(row.self[0]), share(row.children[0])]);
  return rows.map((row) => row.join(" ")).sort();
}

/** Some columns of a table on the page, with a text for each row. */
function cells({ value }, id, ...titles) {
  return value(`Array.from(byId("${id}").querySelectorAll("tbody tr"), (row) => ${JSON.stringify(titles)}
    .map((title) => row.querySelector('[data-title="' + title + '"]').textContent).join(" "))`);
}

const functions = async (browser) => (await cells(browser, "function-table", "Function", "Self", "Total")).sort();

module.exports = { ROOT, cells, functions, json, pageOf, postperf, reported, scratch };
