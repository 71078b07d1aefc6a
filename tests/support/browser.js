// Drives a local file in headless Chromium, over the DevTools protocol on a pipe.
// usage: node browser.js FILE <STEPS
// STEPS is the body of an async function that has the members of `actions` and `assert`.
// The run fails if the page logs anything, throws, or asks for another resource.
/* eslint-env node */
"use strict";

const assert = require("assert").strict;
const { spawn } = require("child_process");
const fs = require("fs");
const os = require("os");
const path = require("path");
const { pathToFileURL } = require("url");

const PATIENCE = 300000; // milliseconds; only so that a hung browser ends the test
const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-extensions",
  "--no-startup-window",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-dev-shm-usage",
  "--remote-debugging-pipe",
  ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
];
const KEY_CODES = { Backspace: 8, Tab: 9, Enter: 13, Escape: 27 };

const url = pathToFileURL(process.argv[2]).href;
const home = fs.mkdtempSync(path.join(os.tmpdir(), "chromium-"));
const browser = spawn("chromium", [...FLAGS, `--user-data-dir=${home}`], {
  stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  env: { ...process.env, HOME: home },
});
const waiting = new Map(); // by a call's id or an event's name
const faults = [];
let lastId = 0;
let sessionId;
let unread = "";
let answer = "";

function waitFor(key) {
  return new Promise((resolve) => waiting.set(key, resolve));
}

async function call(method, params) {
  browser.stdio[3].write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
  const { result, error } = await waitFor(lastId);
  assert.equal(error, undefined);
  return result;
}

function receive(message) {
  const { method, params } = message;
  if (method === "Page.javascriptDialogOpening") {
    if (params.type !== "prompt") faults.push(message);
    call("Page.handleJavaScriptDialog", { accept: true, promptText: answer });
  } else if (["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"].includes(method)) {
    faults.push(message);
  } else if (method === "Network.requestWillBeSent" && params.request.url !== url) {
    faults.push(message);
  } else if (waiting.has(message.id || method)) {
    waiting.get(message.id || method)(message);
  }
}

const actions = {
  /** The value of an expression in the page. */
  async value(expression) {
    const reply = await call("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true });
    assert.equal(reply.exceptionDetails && reply.exceptionDetails.exception.description, undefined);
    return reply.result.value;
  },
  /** The text of each element, with single spaces between its parts. */
  texts(selector) {
    return actions.value(`Array.from(document.querySelectorAll(${JSON.stringify(selector)}),
      (each) => (each.innerText || each.textContent).replace(/\\s+/g, " ").trim())`);
  },
  async text(selector) {
    return (await actions.texts(selector))[0];
  },
  /** Clicks the middle of the rectangle that an expression gives. */
  async clickRectangle(expression) {
    const [x, y] = await actions.value(`(({x, y, width, height}) => [x + width / 2, y + height / 2])(${expression})`);
    for (const type of ["mousePressed", "mouseReleased"]) {
      await call("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1 });
    }
  },
  /** Clicks the first element that matches and has the text. */
  click(selector, text = "") {
    return actions.clickRectangle(`((element) => {
      element.scrollIntoView({ block: "nearest" });
      return element.getBoundingClientRect();
    })(Array.from(document.querySelectorAll(${JSON.stringify(selector)}))
      .find((each) => each.textContent.includes(${JSON.stringify(text)})))`);
  },
  /** Clicks the first frame of the page's flame graph with that name. */
  clickFrame(name) {
    return actions.clickRectangle(`((box, canvas) => new DOMRect(
      canvas.x + box.left, canvas.y + box.row * FLAME_ROW, box.width, FLAME_ROW
    ))(page.flame.boxes.find(({ frame }) => frame.label && frame.label.name === ${JSON.stringify(name)}),
      page.flame.canvas.getBoundingClientRect())`);
  },
  async press(...keys) {
    for (const key of keys) {
      const text = key === "Enter" ? "\r" : key.length === 1 ? key : undefined;
      await call("Input.dispatchKeyEvent", { type: "keyDown", key, text, windowsVirtualKeyCode: KEY_CODES[key] });
      await call("Input.dispatchKeyEvent", { type: "keyUp", key });
    }
  },
  answerPromptsWith(text) {
    answer = text;
  },
  async resize(width, height) {
    await call("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
    await actions.settle();
  },
  async preferScheme(value) {
    await call("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] });
    await actions.settle();
  },
  /** Lets the page draw what it has put off. */
  async settle() {
    for (let i = 0; i < 3; i++) await actions.value("new Promise(requestAnimationFrame)");
  },
  async screenshot(file) {
    fs.writeFileSync(file, (await call("Page.captureScreenshot")).data, "base64");
  },
};

async function main() {
  const AsyncFunction = main.constructor;
  const steps = new AsyncFunction("assert", ...Object.keys(actions), fs.readFileSync(0, "utf8"));
  const { targetId } = await call("Target.createTarget", { url: "about:blank" });
  ({ sessionId } = await call("Target.attachToTarget", { targetId, flatten: true }));
  for (const domain of ["Page", "Runtime", "Log", "Network"]) await call(`${domain}.enable`);
  await actions.resize(1280, 800);
  await Promise.all([waitFor("Page.loadEventFired"), call("Page.navigate", { url })]);
  try {
    await steps(assert, ...Object.values(actions));
    await actions.settle();
  } finally {
    assert.equal(faults.map((fault) => JSON.stringify(fault)).join("\n"), "");
  }
}

browser.stdio[4].setEncoding("utf8").on("data", (text) => {
  const messages = (unread + text).split("\0");
  unread = messages.pop();
  for (const message of messages) receive(JSON.parse(message));
});
browser.on("close", () => fs.rmSync(home, { recursive: true, force: true, maxRetries: 10 }));
setTimeout(() => browser.kill("SIGKILL"), PATIENCE).unref();
process.exitCode = 1;
main()
  .then(() => (process.exitCode = 0), console.error)
  .then(() => browser.stdio[3].end());
