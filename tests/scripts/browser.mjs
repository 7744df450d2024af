// Uses a report in headless Chromium, and prints what it saw: browser.mjs REPORT [SCREENSHOT_FOLDER]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { pathToFileURL } from "node:url";

const [report, shots] = process.argv.slice(2);
const profile = mkdtempSync(`${tmpdir()}/takehome-browser-`);
const flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --remote-debugging-pipe".split(" ");
flags.push(`--user-data-dir=${profile}`, "--host-resolver-rules=MAP * ~NOTFOUND");
if (process.getuid?.() === 0) flags.push("--no-sandbox");
const browser = spawn(process.env.CHROMIUM ?? "chromium", flags, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });

// The DevTools protocol: JSON messages, each ended by a NUL. Events are awaited by their names.
const waiting = new Map();
const next = (key) => new Promise((resolve) => waiting.set(key, resolve));
let unread = "";
browser.stdio[4].setEncoding("utf8").on("data", (text) => {
  const messages = (unread + text).split("\0");
  unread = messages.pop();
  for (const message of messages.map((json) => JSON.parse(json))) waiting.get(message.id ?? message.method)?.(message.result);
});
let id = 0;
function send(method, params, sessionId) {
  browser.stdio[3].write(`${JSON.stringify({ id: ++id, method, params, sessionId })}\0`);
  return next(id);
}

const { targetId } = await send("Target.createTarget", { url: "about:blank" });
const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
const page = (method, params) => send(method, params, sessionId);
const evaluate = async (action) => (await page("Runtime.evaluate", { expression: `(${action})()`, returnByValue: true })).result.value;
await page("Page.enable");
await Promise.all([next("Page.loadEventFired"), page("Page.navigate", { url: pathToFileURL(report).href })]);

const overflows = [];
for (const [width, height] of [[1240, 1000], [390, 1400]]) {
  for (const scheme of ["light", "dark"]) {
    await page("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
    await page("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] });
    if (await evaluate(() => document.documentElement.scrollWidth > innerWidth)) overflows.push(width);
    if (shots) writeFileSync(`${shots}/${width}-${scheme}.png`, (await page("Page.captureScreenshot")).data, "base64");
  }
}
const seen = await evaluate(() => {
  const points = document.querySelectorAll("thead button")[2];
  points.click();
  points.click();
  const field = document.querySelector("input");
  field.value = "1";
  field.dispatchEvent(new Event("input", { bubbles: true }));
  return {
    ascending: [...document.querySelectorAll("tbody th")].map((cell) => cell.textContent),
    command: document.querySelector("textarea").value,
    images: document.images.length,
  };
});
console.log(JSON.stringify({ ...seen, overflows }));
send("Browser.close");
await once(browser, "exit");
rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
