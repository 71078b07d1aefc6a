// The graph, the tables and the code. The machines' counts are those of testdata/machines/src/samples.txt.
/* eslint-env node */
"use strict";

const assert = require("assert").strict;
const { json, pageOf, postperf, scratch } = require("./inputs");

exports.flameGraphZoomsAndInverts = async ({ open, value, text, texts, click, clickFrame, press }) => {
  const row = (depth) => value(`page.flame.boxes.filter((box) => box.row === ${depth}).map(({ frame, width }) =>
    frame.label.name + " " + Math.round(100 * width / page.flame.canvas.clientWidth)).join()`);
  await open(pageOf("s390x"));
  assert.equal(await row(1), "reader 85,swapper 15");
  await clickFrame("vfs_read");
  assert.equal(await row(7), "demo_fs_read 93,spin_lock 7");
  assert.equal(await text("#flame-status"), "vfs_read · [kernel.kallsyms] · 75.00% · 75 samples");
  assert.equal(await text("#details-name"), "vfs_read");
  assert.match(await text("#code .selected"), /^93.33% .*basr/);
  await click("#reset");
  assert.equal(await row(1), "reader 85,swapper 15");
  await press("Escape", "i");
  assert.equal(await row(1), "hash_round 42,copy_bytes 18,cpu_idle 13,count_lines 10,hash_update 7,spin_lock 5,demo_fs_read 3,flush 2");
  assert.match(await row(2), /^hash_update 42,demo_fs_read 18,rest_init 13/);

  // Zooming narrows the table, either way up.
  await clickFrame("cpu_idle");
  await press("2");
  assert.deepEqual(await texts("#function-table tbody button"), ["cpu_idle", "start_kernel", "rest_init"]);
  assert.match(await text("#shown"), /zoomed to cpu_idle: 13.00%, 13 samples$/);
  await press("1", "Escape", "i");
  await clickFrame("swapper");
  await press("2");
  assert.equal(await text("#function-table tbody tr"), "13.00% 13 15.00% cpu_idle [kernel.kallsyms]");
  assert.equal((await texts("#function-table tbody tr")).length, 5);
};

exports.searchIsPlainTextAndCoversImagesAndTasks = async ({ open, text, texts, press, paste, click }) => {
  const search = async (words) => {
    await press("/", "Escape", "/");
    await paste(words);
    return text("#matched");
  };
  await open(pageOf("x86_64"));
  assert.equal(await search("[demo_hash]"), "49.00% matched (49 samples), self 49.00%");
  assert.equal(await search("[demo_fs] "), "70.00% matched (70 samples), self 3.00%");
  assert.equal(await search("SWAPPER"), "15.00% matched (15 samples)");
  await click("#tab-functions");
  assert.equal((await texts("#function-table tbody tr")).length, 5);
  assert.equal(await search("^hash_|idle"), "No match");
  await click("#pattern");
  assert.equal(await text("#matched"), "64.00% matched (64 samples), self 62.00%");
  assert.equal(await search("("), "This is no regular expression");
};

exports.aMatchThatIsTooNarrowIsMarkedAndReached = async ({ open, value, text, press }) => {
  await open(pageOf("needle.data"));
  for (const key of ["Escape", "i"]) {
    await press(key, "/", ..."flush");
    assert.equal(await value(`page.flame.boxes.some(({ frame }) => frame.label && frame.label.name === "flush")`), false);
    const [red, green, blue] = await value(`((mark, pen) => {
      pen.drawImage(page.flame.canvas, -mark.left, -mark.row * FLAME_ROW);
      return Array.from(pen.getImageData(1, 9, 1, 1).data);
    })(page.flame.painter.marks[0], make("canvas").getContext("2d"))`);
    assert(red > 200 && blue > 200 && green < 100, "the mark is magenta");
    await press("Enter");
    assert.match(await text("#flame-status"), /^flush · .* 1 sample · match 1 of 1$/);
    assert(await value(`page.flame.boxes.find((box) => box.frame === page.flame.cursor).width > 50`));
    await press("Escape", "Escape");
  }
};

exports.keysReachTheCodeAndFollowJumpsAndCalls = async ({ open, value, text, texts, press }) => {
  await open(pageOf("x86_64"));
  await press("ArrowDown", "ArrowRight");
  assert.match(await text("#flame-status"), /^swapper · 15.00%/);
  await press("ArrowLeft", ...Array(8).fill("ArrowDown"), "Enter", "c");
  assert.equal(await text("#details-name"), "hash_update");
  assert.match(await text("#code .selected"), /^100.00% /);
  await press("h");
  assert.match(await text("#code .selected"), /^85.71% .*call hash_round/);
  await press("Enter");
  assert.equal(await text("#details-name"), "hash_round");
  assert.match(await text("#code .selected"), /^73.81% /);
  await press("h");
  assert.match(await text("#code .selected"), /^26.19% /);

  await press("End");
  while (!(await text("#code .selected")).includes("jne")) await press("ArrowUp");
  const jump = await text("#code .selected");
  const ends = () => value(`[document.querySelector(".selected-jump"), document.querySelector(".selected")]
    .map((each) => each.getBoundingClientRect()).map(({ top, bottom }) => [top, bottom])`);
  const [line, from] = await ends();
  await press("Enter");
  assert.match(await text("#code .selected"), new RegExp(`(^| )${jump.split(" ").pop()}: `));
  const [, to] = await ends();
  assert(from[0] < line[1] && line[1] < from[1] && to[0] < line[0] && line[0] < to[1], "the line joins both");
  await press("Backspace");
  assert.equal(await text("#code .selected"), jump);
  await press("Backspace", "s");
  assert.match(await text("#code .selected"), /call hash_round/);
  assert((await texts("#code .source")).includes("demo_hash.c:19"));
  await press("Escape");
  assert(await value(`byId("details").hidden && document.activeElement === page.flame.canvas`));
};

exports.codeHasAnnotatesPercentagesUnderTheSameFilters = async ({ open, value, text, texts }) => {
  const file = pageOf("busy.data");
  for (const [fragment, ...options] of [[""], ["&task=writer&cpu=1", "--comms", "writer", "-C", "1"]]) {
    const [{ instructions }] = json("annotate", "busy.data", "-e", "cpu-clock", "hash_update", ...options).functions;
    const shares = instructions.filter((insn) => insn.samples).map((insn) => insn.events[0].percent);
    await open(file, `#function=hash_update${fragment}`);
    assert.equal(shares.length, 2);
    assert.deepEqual((await texts("#code .own")).filter(Boolean), shares.map((share) => `${share.toFixed(2)}%`));
    assert.equal(await text("#code .selected .own"), `${Math.max(...shares).toFixed(2)}%`);
    assert(await value(`((line, pane) => line.top >= pane.top && line.bottom <= pane.bottom)(
      ...[".selected", "#code"].map((each) => document.querySelector(each).getBoundingClientRect()))`));
  }
};

exports.callsLeadOutOfAModule = async ({ open, text, click }) => {
  for (const machine of ["x86_64", "arm64"]) {
    const file = pageOf(machine);
    for (const [caller, callee] of [["demo_fs_read", "copy_bytes"], ["verify_block", "hash_update"]]) {
      await open(file, `#function=${caller}`);
      await click("#code .leads", callee);
      assert.match(await text("#code .heading"), new RegExp(`<${callee}>`));
    }
  }
};

exports.functionsSortAndCallersHaveTheirBase = async ({ open, text, texts, click }) => {
  const first = () => text("#function-table tbody tr");
  await open(pageOf("arm64"), "#tab=functions");
  assert.equal(await first(), "42.00% 42 42.00% hash_round [demo_hash]");
  await click("#function-table th button", "Total");
  assert.equal(await first(), "85.00% _start reader");
  await click("#function-table th button", "Function");
  await click("#function-table th button", "Function");
  assert.equal(await first(), "75.00% vfs_read [kernel.kallsyms]");
  await click("#function-table td button", "demo_fs_read");
  assert.deepEqual(await texts("#neighbours h3, #neighbours li"), [
    "Callers of this function's 70 samples",
    "100.00% 70 vfs_read",
    "Callees of this function's 70 samples",
    "70.00% 49 verify_block",
    "25.71% 18 copy_bytes",
  ]);
  await click("#callees button", "copy_bytes");
  assert.equal(await text("#details-facts"), "[kernel.kallsyms] · self 18.00% (18) · total 18.00% (18)");
};

exports.sharesAreByPeriodAndRecursionCountsOnce = async ({ open, text, texts, press }) => {
  await open(pageOf("recursion.data", "--functions", "1"));
  await press("2", "Enter");
  assert.equal(await text("#function-table tbody tr"), "75.00% 1 75.00% vfs_read [kernel.kallsyms]");
  assert.deepEqual((await texts("#callers li")).sort(), ["100.00% 1 sys_read", "100.00% 1 vfs_read"]);
  assert.deepEqual((await texts("#code .beneath")).filter(Boolean), ["100.00%"]);
  await press("ArrowDown", "Enter");
  assert.match(await text("#code"), /higher --functions, or run: postperf annotate cpu_idle/);
};

exports.anInlinedFrameOpensTheCodeThatHoldsIt = async ({ open, text, clickFrame }) => {
  await open(pageOf("inline.data", "--inline", "--source-dir", "testdata/machines/src"));
  await clickFrame("file_of");
  assert.match(await text("#details-facts"), /inlined into sys_read/);
  assert.match(await text("#code"), /return &files\[fd & 3\]; 100.00% 4: and/);
};

exports.modulesSortAndFindingsSayWhatIsMissing = async ({ open, text, texts, click, clickFrame, press }) => {
  await open(scratch("refused.html"));
  await press("3");
  await click("#module-table th button", "Start");
  assert.match((await texts("#module-table tbody tr"))[1], /^3.00% 70.00% demo_fs 0x3ff80010000 /);
  await click("#module-table th button", "Self");
  assert.match(await text("#module-table tbody tr"), /^49.00% 49.00% demo_hash /);
  await click("#module-table td button", "demo_fs");
  assert((await texts("#module-table .section")).some((row) => row.startsWith(".text 0x3ff80010050 ")));
  await press("4");
  assert.match(await text("#findings details"), /^refused ?\[demo_hash\] ?self 49.00%.* Refused demo_hash.ko: /);
  await press("5");
  assert.match(await text("#machine"), /^Host demo-s390x .* CPU .* Memory 1.0 GiB .* Command line perf record -a -g /);
  await press("1");
  await clickFrame("[demo_hash]");
  assert.match(await text("#code"), /has no name/);
};

exports.theMachineHasItsCpu = async ({ open, text }) => {
  await open(pageOf("busy.data"), "#tab=machine");
  assert.match(await text("#machine"), / CPU Demo CPU at 3 GHz CPUs online 2 /);
};

exports.hostileNamesStayText = async ({ open, value, text, texts, click, press, reload, download }) => {
  await open(scratch("hostile.html"));
  assert.equal(await text("h1"), "</title><script>alert(1)");
  const saved = await download(() => click("#save"));
  await press("2");
  const names = await texts("#function-table td button");
  assert.equal(names.length, 7);
  assert.deepEqual([names[0], names[2], names[6]], ["<img src=x onerror=alert(1)><!--", "line\\x0abreak\\x1b[31m", "</svg>]]>&"]);
  for (const name of names) {
    await click("#function-table td button", name);
    assert.equal(await text("#details-name"), name);
    assert((await text("#code .heading")).includes(name));
  }
  await reload();
  assert.equal(await text("#details-name"), names[6]);
  assert.equal(await text("#callers button"), "</script>\\x1b[2J");
  assert.equal(await value(`document.querySelectorAll("img, script").length`), 2);
  await open(saved);
  assert.equal(await value(`document.querySelectorAll("img, script, parsererror").length`), 0);
  assert((await texts("text")).includes(names[0]));
};

exports.noSamplesAndAVeryDeepStackStillOpen = async ({ open, value, press }) => {
  await open(pageOf("empty.data"));
  assert.equal(await value("page.tab"), "findings");
  await press("1", "ArrowDown", "Enter", "i", "2", "3", "5", "a", "ArrowRight", "1", "/", "a", "Enter");
  await open(pageOf("deep.data"));
  assert.equal(await value("page.flame.boxes.length"), 241);
  await value("page.flame.choose(page.flame.boxes[240].frame)");
  assert.equal(await value("Math.max(...page.flame.boxes.map((box) => box.frame.depth))"), 480);
};

exports.theExportedSvgZoomsAndSearches = async ({ open, value, text, click, press, answerPromptsWith }) => {
  const machine = "testdata/machines/s390x";
  const widthOf = (name) => value(`Math.round(Array.from(document.querySelectorAll("#frames svg:not(.hidden)"))
    .filter((frame) => frame.lastChild.textContent === "${name}")
    .reduce((sum, frame) => sum + parseFloat(frame.getAttribute("width")), 0))`);
  postperf("export", `${machine}/perf.data`, "--symfs", `${machine}/root`, "--format", "flamegraph", "-o", scratch("flame.svg"));
  await open(scratch("flame.svg"));
  await click("#frames text", "vfs_read");
  assert.deepEqual([await widthOf("hash_round"), await widthOf("main"), await widthOf("swapper")], [56, 100, 0]);
  answerPromptsWith("^hash_|idle");
  await press("/");
  assert.equal(await text("#matched"), "Matched: 64.00%");
  await press("Escape");
  assert.equal(await widthOf("hash_round"), 42);
};
