// Filters, the address, waits and differences. Figures are compared with the commands' under the same filters.
/* eslint-env node */
"use strict";

const assert = require("assert").strict;
const fs = require("fs");
const { ROOT, cells, functions, json, pageOf, postperf, reported, scratch } = require("./inputs");

const CLOCK = ["-e", "cpu-clock"];

async function modules(browser) {
  const rows = await cells(browser, "module-table", "Name", "Self", "In stack");
  return rows.filter((row) => /^demo.*%/.test(row)).map((row) => row.replace(/^\w+/, "[$&]")).sort();
}

/** Checks the functions and the modules, and leaves the findings open. */
async function expectAsReported(browser, ...options) {
  const expected = reported("busy.data", "sym", ...options);
  assert(expected.length > 1);
  await browser.click("#tab-functions");
  assert.deepEqual(await functions(browser), expected, options.join(" "));
  await browser.click("#tab-modules");
  assert.deepEqual(await modules(browser), reported("busy.data", "dso", ...options).filter((row) => row.startsWith("[demo")));
  await browser.click("#tab-findings");
}

exports.everyFilterGivesReportsFigures = async (browser) => {
  const { open, choose, click, press, text, texts } = browser;
  await open(pageOf("busy.data"));
  await expectAsReported(browser, ...CLOCK);
  for (const [box, option, phrase, ...options] of [
    ["#task", "writer", "task writer", "--comms", "writer"],
    ["#pid", "100", "process 100", "--pid", "100"],
    ["#tid", "101", "thread 101", "--tid", "101"],
    ["#cpu", "1", "CPU 1", "-C", "1"],
  ]) {
    await choose(box, option);
    await expectAsReported(browser, ...CLOCK, ...options);
    assert((await text("#shown")).includes(` · ${phrase}`));
    await press("x");
  }
  await choose("#task", "writer");
  await click("#relative");
  await expectAsReported(browser, ...CLOCK, "--comms", "writer", "--percentage", "relative");
  await click("#relative");
  await click("#clear");

  await choose("#image", "[demo_hash]");
  assert(!(await texts("#findings summary")).some((card) => /kallsyms.*self [^0]/.test(card)));
  await click("#tab-functions");
  const own = (rows) => rows.filter((row) => row.startsWith("hash_"));
  assert.deepEqual(own(await functions(browser)), own(reported("busy.data", "sym", ...CLOCK, "-d", "[demo_hash]")));
  await click("#clear");
  await choose("#event", "page-faults");
  await expectAsReported(browser, "-e", "page-faults");
};

exports.theStripChoosesARangeAndATask = async (browser) => {
  const { open, drag, value, text, texts, click, press, paste } = browser;
  const range = async () => (await value(`[byId("from").value, byId("to").value]`)).map(Number);
  const timeOption = async () => (await range()).map((end, i) => (end - i * 1e-9).toFixed(9)).join();
  await open(pageOf("busy.data"));
  assert.deepEqual((await texts("#strip-names span:first-child")).sort(), ["reader", "swapper", "writer"]);
  await drag("#strip-canvas", 0.25, 0.6);
  const [from, to] = await range();
  assert(Math.abs(from - 1.5) < 0.02 && Math.abs(to - 2.2) < 0.02, `${from} to ${to}`);
  assert.match(await text("#shown"), /^\d+ samples of cpu-clock · 1\.\d+ to 2\.\d+ s$/);
  await expectAsReported(browser, ...CLOCK, "--time", await timeOption());
  await click("#strip-names button", "writer");
  await click("#by-cpu");
  await click("#strip-names button", "CPU 1");
  await expectAsReported(browser, ...CLOCK, "--time", await timeOption(), "--comms", "writer", "-C", "1");
  await click("#magnify");
  assert.equal(parseFloat(await text("#strip-from")), from);

  await press("x", "a", "ArrowRight", "Shift+ArrowRight", "ArrowRight");
  assert.deepEqual((await range()).map((end) => end.toFixed(1)), ["1.1", "1.3"]);
  await press("Backspace");
  await click("#from");
  await paste("2,5");
  await press("Enter");
  await expectAsReported(browser, ...CLOCK, "--time", "2.5,");
};

exports.aPageMadeWithFiltersNamesThemAndKeepsToThem = async (browser) => {
  const { open, text, texts, choose } = browser;
  for (const options of [["--time", "1.2,2"], ["--comms", "writer"]]) {
    await open(pageOf("busy.data", ...options));
    assert((await text("#shown")).includes(`page made with ${options.join(" ")}`));
    assert.doesNotMatch(await text("#flame-status"), /^all ·/);
    await expectAsReported(browser, ...CLOCK, ...options);
  }
  await choose("#cpu", "0");
  await expectAsReported(browser, ...CLOCK, "--comms", "writer", "-C", "0");
  await open(pageOf("x86_64", "-c", "swapper"));
  assert.equal(await text("#flame-status"), "all that is shown · 15.00% · 15 samples");
  await browser.press("4");
  assert.match((await texts("#findings summary")).join(), /^ok ?\[kernel.kallsyms\] ?self 15.00% · in stack 15.00%$/);
  await open(pageOf("x86_64", "-d", "[demo_hash]"));
  assert.match(await text("#shown"), /^49 samples of cpu-clock · page made with --dsos \[demo_hash\] · 49.00% of 100 samples/);
};

exports.theAddressHoldsTheView = async ({ open, value, text, choose, clickFrame, press, drag, reload, travel }) => {
  const file = pageOf("busy.data");
  const seen = () => value(`[location.hash, page.tab, document.body.innerText, byId("search").value]`);
  await open(file);
  await choose("#task", "writer");
  const narrowed = await text("#shown");
  await drag("#strip-canvas", 0.1, 0.9);
  await clickFrame("hash_update");
  await press("2", "/", ..."hash");
  const view = await seen();
  assert.match(view[2], /task writer · 1\.\d+ to 2\.\d+ s .* zoomed to hash_update/);
  await reload();
  assert.deepEqual(await seen(), view);
  await travel(-4);
  assert.deepEqual([await text("#shown"), await value("page.tab"), await value(`byId("details").hidden`)], [narrowed, "flame", true]);
  await travel(4);
  assert.deepEqual(await seen(), view);
  fs.copyFileSync(file, scratch("sent.html"));
  await open(scratch("sent.html"), view[0]);
  assert.deepEqual(await seen(), view);
  await open(file, "#tab=x&run=length&event=y&task=gone&time=2,z&zoom=9.-1&function=%zz&span=,&sortFunctions=-");
  assert.match(await text("#shown"), /^0 samples of cpu-clock · task gone/);
};

exports.theGraphIsSavedWithItsTitleEventAndFilters = async ({ open, text, texts, click, download }) => {
  await open(pageOf("busy.data", "--title", "Case 7"), "#task=writer&cpu=1");
  const shown = await text("#shown");
  await open(await download(() => click("#save")));
  const lines = await texts("text");
  assert.deepEqual(lines.slice(0, 2), ["Case 7", shown]);
  assert.match(shown, /of cpu-clock · task writer · CPU 1/);
  assert(lines.includes("hash_round") && !lines.includes("swapper"));
};

exports.waitsAreThoseOfLatency = async (browser) => {
  const { open, value, texts, text, click, choose } = browser;
  const file = pageOf("waits.data");
  const ms = (ns) => (ns < 1e9 ? `${(ns / 1e6).toFixed(3)} ms` : `${(ns / 1e9).toFixed(3)} s`);
  for (const [fragment, ...options] of [
    [""],
    ["&time=1.1,1.3", "--time", "1.1,1.299999999"],
    ["&task=kworker/1:0", "--comms", "kworker/1:0"],
    ["&cpu=0", "-C", "0"],
  ]) {
    await open(file, `#tab=waits${fragment}`);
    for (const { kind, rows, histogram } of json("latency", "waits.data", "--histogram", ...options).kinds) {
      const figures = (row) => [row.comm, row.count, ...[row.total_ns, row.mean_ns, row.median_ns, row.p99_ns, row.max_ns].map(ms)];
      await choose("#kind", kind);
      assert(rows.length);
      const shown = await cells(browser, "wait-table", "Command", "Count", "Total", "Mean", "Median", "p99", "Max");
      assert.deepEqual(shown.sort(), rows.map((row) => figures(row).join(" ")).sort());
      const bars = (await texts("#histogram li")).filter((bar) => !bar.endsWith("s"));
      assert.deepEqual(bars, histogram.map((bar) => `< ${ms(bar.below_ns)} ${bar.count}`));
    }
    await click("#tab-functions");
    for (const event of ["off-cpu", "latency:runnable"]) {
      const [{ events }] = json("report", "waits.data", "-e", event, ...options).tables;
      await choose("#event", event);
      assert.deepEqual(await functions(browser), reported("waits.data", "sym", "-e", event, ...options));
      assert.equal(await value("page.scene.sums.base.period"), events[0].period);
    }
  }
  await open(file, "#tab=waits");
  await click("#slowest button");
  assert.match(await text("#shown"), /^28.000 ms in 1 interval of latency:blocked · thread 100 · /);
  for (const options of [["-e", "wall-clock"], ["-e", "off-cpu", "--time", "1.1,1.3"]]) {
    await open(pageOf("waits.data", ...options), "#tab=functions");
    assert.equal(await value("page.scene.sums.base.period"), json("report", "waits.data", ...options).tables[0].events[0].period);
  }
};

exports.aDiffHasItsTableAndBothSides = async (browser) => {
  const { open, text, click, clickFrame, choose, press } = browser;
  const sides = ["testdata/machines/x86_64/perf.data", scratch("slower.data"), "--symfs", ROOT];
  const diff = JSON.parse(postperf("diff", ...sides, "--json"));
  const line = ({ symbol = "[total]", change, noise }) => `${symbol} ${change < 0 ? "" : "+"}${change.toFixed(2)}% ${noise.toFixed(2)}%`;
  await open(scratch("diff.html"));
  assert.match(await text("#verdict"), /^Failed: /);
  const rows = await cells(browser, "difference-table", "Function", "Change", "Noise");
  assert.deepEqual(rows.map((row) => row.replace(/(path|line) .* (?=\S+ \S+$)/, " ")), [diff.total, ...diff.functions].map(line));
  await click("#difference-table td button", "copy_bytes");
  assert.match(await text("#details-facts"), /self 59.00% \(118\)/);
  await press("Escape", "1");
  assert.match(await text("#flame-status"), new RegExp(`A to B: \\+${diff.total.change.toFixed(2)}% of A's total$`));
  await clickFrame("copy_bytes");
  assert.match(await text("#flame-status"), /118 samples · A to B: \+117.65% of A's total$/);
  await choose("#event", "A: ");
  assert.match(await text("#details-facts"), /self 18.00% \(18\)/);
};
