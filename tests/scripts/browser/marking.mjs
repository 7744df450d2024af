// Giving marks, and what becomes of them.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { chosen, give, inRow, isOpen } from "./fixture.mjs";

const COMMENT = inRow("teardown", "textarea");
const STANDING = inRow("teardown", ".standing");

export const marking = {
  async "a mark and its comment are saved, survive a reload, and can be taken back"(fixture) {
    const tab = await fixture.review("--by", "first");
    await give(tab, "teardown", "1");
    await tab.shows("#save-status", ["Saved: a17, teardown 1 of 2"]);
    await tab.shows("#score", /7 of 10/);
    await tab.click(COMMENT);
    await tab.press(..."No output.", "Escape");
    await tab.shows("#save-status", ["Saved: a17, comment on teardown"]);
    assert.match(fixture.read("marks/first.json"), /No output\./);

    await tab.reload();
    await tab.shows(chosen("teardown"), ["1"]);
    await tab.click(inRow("teardown", "button"), "Take back");
    await tab.shows("#save-status", ["Saved: a17, teardown taken back"]);
    await tab.shows(chosen("teardown"), []);
    await tab.shows("#score", /6 of 10/);
    await tab.shows(COMMENT, ["No output."]);
  },

  async "a second tab catches up when it gets the focus, and undoes nothing"(fixture) {
    const tab = await fixture.review();
    const second = await fixture.open(fixture.url);
    await isOpen(second, "a17");
    await give(second, "teardown", "2");
    await tab.send("Page.bringToFront");
    await tab.shows(chosen("teardown"), ["2"]);
    await give(tab, "named_stop", "0");
    await second.send("Page.bringToFront");
    await second.shows('.choice[aria-pressed="true"]', ["2", "0"]);
  },

  async "with the server stopped, the page says that the mark was not saved"(fixture) {
    const tab = await fixture.review();
    await give(tab, "teardown", "1");
    await fixture.stopServers();
    await tab.click(inRow("teardown", ".choice"), "2");
    await tab.shows("#unsaved", /NOT saved: a17, teardown 2 of 2\.\s+The server does not answer/);
    await tab.shows("#save-status", ["NOT saved"]);
    await tab.shows(chosen("teardown"), ["1"]);
  },

  async "a comment that failed to save outlives another candidate and a reload"(fixture) {
    const tab = await fixture.review("--by", "first");
    await tab.send("Network.enable");
    await tab.send("Network.setBlockedURLs", { urls: ["*/marks"] });
    await tab.click(COMMENT);
    await tab.press(..."Keep me", "Escape", "]");
    await isOpen(tab, "b12");
    await tab.shows("#unsaved", /NOT saved: a17, comment on teardown/);
    await tab.shows(COMMENT, [""]);
    await tab.press("[");
    await tab.reload();
    assert.deepEqual(tab.dialogs, ["beforeunload"]);
    await tab.shows(COMMENT, ["Keep me"]);

    await tab.send("Network.setBlockedURLs", { urls: [] });
    await tab.click("button", "Save it");
    await tab.shows("#save-status", ["Saved: a17, comment on teardown"]);
    await tab.shows(".failed:not(:empty)", []);
    assert.equal(await tab.evaluate(() => localStorage.length), 0);
  },

  async "slow saves keep their order and their candidate, and so does Back"(fixture) {
    const tab = await fixture.review();
    await tab.send("Fetch.enable", { patterns: [{ urlPattern: "*/marks" }] });
    await Promise.all([tab.next("Fetch.requestPaused"), tab.press("j", "2")]);
    await tab.click(inRow("teardown", ".choice"), "1");
    await tab.shows(chosen("teardown"), []);
    await tab.press("]", "0");
    await tab.send("Fetch.disable");
    await isOpen(tab, "b12");
    await tab.shows("#save-status", ["Saved: a17, teardown 1 of 2"]);
    await tab.shows(chosen("teardown"), []);

    await tab.evaluate(() => history.back());
    await isOpen(tab, "a17");
    await tab.shows(chosen("teardown"), ["1"]);
  },

  async "two reviewers differ, and settle by agreeing or by a final mark"(fixture) {
    fixture.report("--by", "first", "--mark", "a17:teardown=2", "--mark", "a17:named_stop=2", "--comment", "Convincing.");
    const tab = await fixture.review("--by", "second");
    await tab.shows(inRow("teardown", ".opinions"), ["1 other mark will show once you have given yours."]);
    await tab.shows("#score", /6 of 10/);
    await give(tab, "teardown", "0");
    await tab.shows(STANDING, ["disputed"]);
    await tab.shows(inRow("teardown", ".opinion"), /first: 2 of 2[^]*Convincing\./);
    await tab.click(inRow("teardown", "button"), "Agree on 2");
    await tab.shows(STANDING, ["2 of 2"]);

    await give(tab, "named_stop", "1");
    await tab.click(inRow("named_stop", "button"), "Make mine final");
    await tab.shows(inRow("named_stop", ".standing"), ["1 of 2"]);
    await give(tab, "still_up", "pass");
    await tab.shows("#score", /scored\s+9 of 10/);
    assert.match(fixture.report(), /a17 +scored +9\/10/);
  },

  async "a candidate is marked by keyboard, where 0/2 is 0 and the wheel changes nothing"(fixture) {
    const tab = await fixture.review();
    await tab.press("p", "j", ..."0/2", "j", ..."1 out of 2");
    await tab.shows(chosen("still_up"), ["pass"]);
    await tab.wheel(chosen("still_up"), 120);
    await tab.shows("#save-status", ["Saved: a17, named_stop 1 of 2"]);
    await tab.click(chosen("named_stop"));
    await tab.wheel(chosen("named_stop"), -120);
    await tab.press(..."20");
    await tab.shows(inRow("named_stop", "[role=alert]"), ["20 is not a mark from 0 to 2."]);
    await tab.shows("#save-status", ["Saved: a17, named_stop 1 of 2"]);
    await tab.shows('.choice[aria-pressed="true"]', ["pass", "0", "1"]);

    await tab.press("k", ..."1.5", "c", ..."n 2", "Escape", "?");
    await tab.shows("dialog", /Take the mark back/);
    await tab.press("Escape", "n");
    await isOpen(tab, "b12");
    await tab.shows("#progress", ["1 of 3 done"]);
    await tab.press("[");
    await isOpen(tab, "a17");
    await tab.shows(chosen("teardown"), ["1.5"]);
    await tab.shows(COMMENT, ["n 2"]);
    await tab.press("Backspace");
    await tab.shows(chosen("still_up"), []);
    await tab.tabTo(inRow("still_up", ".choice"));
    await tab.press("Enter");
    await tab.shows(chosen("still_up"), ["pass"]);
  },

  async "a mark for a weight that has changed is refused, and a heavy row takes any mark"(fixture) {
    const tab = await fixture.review();
    const weights = "{handler: 0, local_or_disposable: 25, teardown: 100, no_secrets: 4, named_stop: 1.5}";
    writeFileSync(`${fixture.round}.yml`, `version: 1\nmax_points: 130.5\nweights: ${weights}\nfail_closed: [still_up]\n`);
    fixture.report("--rubric", `${fixture.round}.yml`);
    await tab.click(inRow("teardown", ".choice"), "2");
    await tab.shows("#unsaved", /NOT saved: a17, teardown 2 of 2/);
    await tab.shows(inRow("named_stop", ".choice"), ["0", "0.5", "1", "1.5"]);
    await tab.shows("#unsaved button", ["Dismiss"]);
    await tab.click("button", "Dismiss");

    await give(tab, "teardown", "70");
    await tab.click(inRow("teardown", "button"), "+1");
    await tab.shows(STANDING, ["71 of 100"]);
    await tab.press(..."85");
    await tab.shows(STANDING, ["85 of 100"]);
  },

  async "a machine's row can be overridden"(fixture) {
    const tab = await fixture.review();
    await tab.shows(inRow("handler", ".choice"), []);
    await tab.click(inRow("handler", "summary"));
    await tab.click(inRow("handler", "summary"), "Override");
    await give(tab, "handler", "0");
    await tab.shows("#score", /4 of 10/);
  },

  async "an earlier attempt can be read, and its mark confirmed"(fixture) {
    fixture.use("resubmitted");
    const tab = await fixture.review("--by", "first");
    await tab.click("#candidates a", "b12");
    await isOpen(tab, "b12");
    await tab.shows(chosen("teardown"), []);
    await tab.click(inRow("teardown", "button"), "Confirm");
    await tab.shows(chosen("teardown"), ["1"]);
    await tab.shows(COMMENT, ["No output."]);
    await tab.click("a", "Open attempt 1");
    await tab.shows("#remarks", /This is attempt 1, an earlier one/);
    await tab.shows(".prose", ["I stopped."]);
  },
};
