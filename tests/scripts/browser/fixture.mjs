// One scenario's own copy of a round, and the servers and tabs that it opens on it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

/** A selector within one row of the marking page. */
export const inRow = (id, selector) => `[data-row="${id}"] ${selector}`;
/** The mark that a row shows as given. */
export const chosen = (id) => inRow(id, '.choice[aria-pressed="true"]');

/** Waits until this candidate is open and takes marks. */
export async function isOpen(tab, name) {
  await tab.shows("#name", name instanceof RegExp ? name : [name]);
  await tab.shows("main:not([inert]) #left-to-mark", /mark/);
}

/** Clicks a mark, and waits until it is saved. */
export async function give(tab, id, mark) {
  await tab.click(inRow(id, ".choice"), mark);
  await tab.shows(chosen(id), [mark]);
}

export function overflowsSideways(tab) {
  return tab.evaluate(() => document.documentElement.scrollWidth > document.documentElement.clientWidth);
}

export class Fixture {
  constructor(chromium, takehome, folder) {
    this.chromium = chromium;
    this.takehome = takehome;
    this.folder = folder;
    this.servers = [];
    this.tabs = [];
    /** What the servers wrote to stderr. */
    this.serverLog = "";
    this.use("round");
  }

  /** Starts over from a copy of the named round. */
  use(name) {
    this.round = mkdtempSync(`${this.folder}/copy-`);
    cpSync(`${this.folder}/${name}`, this.round, { recursive: true });
  }

  /** Runs `takehome report` on the round. */
  report(...words) {
    return execFileSync(this.takehome, ["report", this.round, ...words], { encoding: "utf8", stdio: "pipe" });
  }

  read(path) {
    return readFileSync(`${this.round}/${path}`, "utf8");
  }

  /** Starts `takehome review` on the round, and opens the address that it prints. */
  async review(...words) {
    const server = spawn(this.takehome, ["review", this.round, "--port", "0", ...words], { stdio: ["ignore", "pipe", "pipe"] });
    server.stderr.setEncoding("utf8").on("data", (text) => (this.serverLog += text));
    this.servers.push(server);
    for await (const url of createInterface({ input: server.stdout })) {
      this.url = url;
      const tab = await this.open(url);
      await isOpen(tab, /./);
      return tab;
    }
    throw new Error("takehome review printed no address");
  }

  async open(url) {
    const tab = await this.chromium.open(url);
    this.tabs.push(tab);
    return tab;
  }

  async stopServers() {
    const running = this.servers.filter((server) => server.exitCode === null && server.signalCode === null);
    for (const server of running) server.kill("SIGKILL");
    await Promise.all(running.map((server) => once(server, "exit")));
  }

  async close() {
    await Promise.all(this.tabs.map((tab) => tab.close()));
    await this.stopServers();
  }
}
