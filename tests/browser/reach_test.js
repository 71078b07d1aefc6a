// Narrow screens, the keyboard and the theme.
/* eslint-env node */
"use strict";

const assert = require("assert").strict;
const { pageOf, scratch } = require("./inputs");

/** The text that is past the screen's side, or past that of an element which hides the rest. */
const CUT_OFF = `Array.from(document.querySelectorAll("body *:not(script, option)"))
  .flatMap((element) => Array.from(element.childNodes).filter((node) => node.nodeType === Node.TEXT_NODE))
  .filter((node) => {
    if (!node.data.trim() || !node.parentElement.checkVisibility({ visibilityProperty: true })) return false;
    const range = document.createRange();
    range.selectNode(node);
    let edge = document.documentElement.clientWidth;
    for (let at = node.parentElement; at; at = at.parentElement) {
      if (getComputedStyle(at).overflowX !== "visible") edge = Math.min(edge, at.getBoundingClientRect().right);
    }
    return range.getBoundingClientRect().right > edge + 1;
  })
  .map((node) => node.data)`;

exports.nothingIsCutOffOnANarrowScreen = async ({ open, resize, value, click }) => {
  await resize(390, 800);
  for (const file of [scratch("long-names.html"), pageOf("waits.data"), scratch("diff.html")]) {
    await open(file);
    for (const tab of await value("page.tabs()")) {
      await click(`#tab-${tab}`);
      if (tab === "functions") await click("#function-table td button");
      if (tab === "functions") assert(await value(`byId("details").getBoundingClientRect().top < 300`));
      assert.deepEqual(await value(CUT_OFF), [], tab);
    }
  }
  await resize(1280, 800);
};

exports.keysReachEveryPaneAndTheFocusComesBack = async ({ open, value, press }) => {
  const focused = () => value("document.activeElement.id || document.activeElement.textContent");
  await open(pageOf("x86_64"));
  await press("2", "ArrowDown", "ArrowDown");
  assert.equal(await focused(), "cpu_idle");
  for (const [key, place] of [["/", "search"], ["e", "event"], ["a", "strip-canvas"], ["?", "Close"]]) {
    await press(key);
    assert.equal(await focused(), place);
    await press("Escape");
    assert.equal(await focused(), "cpu_idle");
  }
  await press("Enter", "l");
  assert.equal(await focused(), "rest_init");
  await press("Enter");
  assert.deepEqual([await focused(), await value(`byId("details-name").textContent`)], ["code", "rest_init"]);
  await press("Escape");
  assert.equal(await focused(), "cpu_idle");
  await press("3", "ArrowUp", "ArrowRight", "Enter");
  assert.deepEqual([await focused(), await value(`document.querySelector("#modules [aria-sort]").textContent`)], ["In stack", "In stack"]);
  await press("4");
  assert.match(await focused(), /^ok/);
  await press("2");
  assert.equal(await focused(), "cpu_idle");
  await press("Enter", ...Array(5).fill("Tab"));
  assert.equal(await focused(), "neighbours");
};

exports.theThemeFollowsTheReader = async ({ open, value, press, preferScheme }) => {
  const reds = () => value(`[parseInt(getComputedStyle(document.body).backgroundColor.slice(4)),
    ((pen) => (pen.drawImage(page.flame.canvas, 0, 0), pen.getImageData(99, 5, 1, 1).data[0]))(
      make("canvas").getContext("2d"))].map((red) => red > 128).join()`);
  await open(pageOf("x86_64"));
  await preferScheme("dark");
  assert.equal(await reds(), "false,false");
  await press("t");
  assert.equal(await reds(), "true,true");
  await preferScheme("light");
};
