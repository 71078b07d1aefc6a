// Drives local files in headless Chromium, over the DevTools protocol on a pipe.
// usage: node browser.js FILE...
// Each file exports async functions, which get the members of `actions`. All share one browser, as it is slow to start.
// One fails if the page logs anything, throws, or asks for another resource.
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
  "--kiosk",
  "--disable-gpu",
  "--disable-extensions",
  "--no-startup-window",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-dev-shm-usage",
  // Each page would start processes of its own, and be kept for going back to. Both only cost time here.
  "--disable-site-isolation-trials",
  "--disable-features=BackForwardCache,RenderDocument,ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess," +
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI",
  "--disable-smooth-scrolling",
  "--remote-debugging-pipe",
  ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
];
const SHELL = "chromium-headless-shell";
const SHIFT = 8;
const KEY_CODES = { Backspace: 8, Tab: 9, Enter: 13, Escape: 27 };

const home = fs.mkdtempSync(path.join(os.tmpdir(), "chromium-"));
// The same engine with no window around it takes half the time, where it is installed.
const hasShell = process.env.PATH.split(":").some((folder) => fs.existsSync(path.join(folder, SHELL)));
const browser = spawn(hasShell ? SHELL : "chromium", [...FLAGS, `--user-data-dir=${home}`], {
  stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  env: { ...process.env, HOME: home },
});
const waiting = new Map(); // by a call's id or an event's name
const faults = [];
let lastId = 0;
let sessionId;
let url = "";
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
  } else if (method === "Network.requestWillBeSent" && params.request.url !== url && !params.request.url.startsWith("blob:")) {
    faults.push(message);
  } else if (waiting.has(message.id || method)) {
    waiting.get(message.id || method)(message);
  }
}

async function load(method, params) {
  await Promise.all([waitFor("Page.loadEventFired"), call(method, params)]);
  await actions.value("typeof ready === 'undefined' || ready.then(Boolean)");
}

function mouse(type, x, y) {
  return call("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1 });
}

const actions = {
  /** Opens a file afresh. If it is open already, a fragment, which starts with "#", is only typed into the address. */
  async open(file, fragment = "") {
    const wanted = pathToFileURL(file).href;
    if (fragment && url.startsWith(`${wanted}?`)) {
      await call("Page.navigate", { url: url + fragment });
      await actions.settle();
      return;
    }
    url = `${wanted}?${lastId}`;
    await load("Page.navigate", { url: url + fragment });
  },
  reload() {
    return load("Page.reload");
  },
  /** The browser's Back or Forward. */
  travel(steps) {
    return actions.value(`new Promise((done) => (addEventListener("popstate", () => done()), history.go(${steps})))`);
  },
  /** Picks an option by the start of its text. */
  choose(selector, text) {
    return actions.value(`((box) => {
      box.value = Array.from(box.options).find((each) => each.text.startsWith(${JSON.stringify(text)})).value;
      box.dispatchEvent(new Event("change"));
    })(document.querySelector(${JSON.stringify(selector)}))`);
  },
  /** Drags across an element, between two fractions of its width. */
  async drag(selector, from, to) {
    await actions.settle();
    const box = await actions.value(`document.querySelector(${JSON.stringify(selector)}).getBoundingClientRect().toJSON()`);
    await mouse("mousePressed", box.x + from * box.width, box.y + 5);
    for (const type of ["mouseMoved", "mouseReleased"]) await mouse(type, box.x + to * box.width, box.y + 5);
  },
  /** Gives the path of the file that an action makes the browser save. */
  async download(action) {
    const folder = fs.mkdtempSync(path.join(home, "saved-"));
    await call("Page.setDownloadBehavior", { behavior: "allow", downloadPath: folder });
    await action();
    for (;;) {
      const name = fs.readdirSync(folder).find((each) => !/^\.|\.crdownload$/.test(each));
      if (name && fs.statSync(path.join(folder, name)).size) return path.join(folder, name);
      await actions.settle();
    }
  },
  paste(text) {
    return call("Input.insertText", { text });
  },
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
    // A redraw that was put off could move or replace the target between the press and the release.
    await actions.settle();
    const [x, y] = await actions.value(`(({x, y, width, height}) => [x + width / 2, y + height / 2])(${expression})`);
    for (const type of ["mousePressed", "mouseReleased"]) await mouse(type, x, y);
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
    for (const chord of keys) {
      const key = chord.replace("Shift+", "");
      const modifiers = key === chord ? 0 : SHIFT;
      const text = key === "Enter" ? "\r" : key.length === 1 ? key : undefined;
      await call("Input.dispatchKeyEvent", { type: "keyDown", key, text, modifiers, windowsVirtualKeyCode: KEY_CODES[key] });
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

/** @returns {Promise<boolean>} whether it passed */
async function attempt(name, test) {
  try {
    await test(actions);
    assert.equal(faults.length, 0);
    return true;
  } catch (error) {
    console.error(`${name}: ${error.stack}`, ...faults.splice(0).map((fault) => JSON.stringify(fault)));
    await actions.resize(1280, 800);
    return false;
  }
}

async function main() {
  const { targetId } = await call("Target.createTarget", { url: "about:blank" });
  let hasPassed = true;
  ({ sessionId } = await call("Target.attachToTarget", { targetId, flatten: true }));
  for (const domain of ["Page", "Runtime", "Log", "Network"]) await call(`${domain}.enable`);
  await actions.resize(1280, 800);
  for (const file of process.argv.slice(2)) {
    for (const [name, test] of Object.entries(require(path.resolve(file)))) {
      hasPassed = (await attempt(name, test)) && hasPassed;
    }
  }
  return hasPassed;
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
  .then((hasPassed) => (process.exitCode = hasPassed ? 0 : 1), console.error)
  .then(() => browser.stdio[3].end());
