// What the marking page shows of a candidate's work.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { give, inRow, isOpen, overflowsSideways } from "./fixture.mjs";

export const reading = {
  async "notes are formatted, and a line that they cite opens in the source"(fixture) {
    const tab = await fixture.review();
    await tab.shows(".prose :is(h3, li strong)", ["Status", "refused"]);
    await tab.shows(inRow("teardown", ".guidance"), /give 1 for a real command with no output/);
    await tab.shows(inRow("teardown", "pre"), []);
    await tab.click(".prose button", "server.py:2");
    await tab.shows("#file-picker", ["src/server.py"]);
    await tab.shows('.cited[data-line="2"]', ["PORT = 8088"]);
  },

  async "a finding stands beside its row, and the band follows the marks"(fixture) {
    const rubric = `${fixture.round}/banded.yml`;
    writeFileSync(rubric, `${fixture.read("packet/RUBRIC.yml")}bands: {low: 0, high: 8}\n`);
    fixture.report("--rubric", rubric, "--mark", "a17:still_up=pass");
    const tab = await fixture.review();
    await tab.shows(inRow("named_stop", ".aside"), /^finding missing_submission_diff \(not scored\)/);
    await tab.shows("#remarks", /It can be "low" \(under 8\) or "high"/);
    await give(tab, "teardown", "2");
    await tab.shows("#remarks", /Band: "high" \(8 or more\)/);
  },

  async "hostile text stays text, and fits a phone with the name in view"(fixture) {
    const tab = await fixture.review();
    await tab.click("#candidates a", "c03");
    await tab.reload();
    await isOpen(tab, /<img src=x onerror=alert\(1\)>/);
    await tab.shows(".prose", /^<script>alert\(1\)<\/script>[^]*\[a link\]\(javascript:[^]*The last line\.$/);
    await tab.shows("#file", /<script>alert\(1\)<\/script>/);
    assert.equal(await tab.evaluate(() => document.querySelectorAll("body :is(script, img, b, i, .prose a)").length), 0);
    assert.deepEqual(tab.dialogs, []);

    await tab.resize(390, 800);
    await give(tab, "named_stop", "2");
    assert.equal(await overflowsSideways(tab), false);
    assert.ok(await tab.evaluate(() => scrollY > 0 && document.getElementById("name").getBoundingClientRect().top >= 0));
    await tab.click("#toggle-roster");
    await tab.click("#candidates a", "a17");
    await isOpen(tab, "a17");
  },

  async "blind marking shows no name, and the mark reaches its candidate"(fixture) {
    const tab = await fixture.review("--blind", "--by", "first");
    await tab.shows("#remarks", /the files themselves may still name a person/);
    const aliases = await tab.texts("#candidates bdi");
    for (const alias of aliases) {
      await tab.click("#candidates a", alias);
      await isOpen(tab, `candidate-${alias}`);
      // A digest may hold "a17" by chance, but not as a word.
      const page = await tab.evaluate(() => `${location.hash} ${document.documentElement.outerHTML}`);
      assert.doesNotMatch(page, /\b(a17|b12|c03)\b/);
      const [notes] = await tab.texts(".prose");
      if (notes === "I stopped.") await give(tab, "teardown", "2");
    }
    assert.match(fixture.report(), /b12 +review +8\/10/);
  },

  async "the row that awaits a mark opens in view"(fixture) {
    fixture.report("--by", "first", "--mark", "a17:still_up=pass", "--mark", "a17:teardown=1");
    const tab = await fixture.review("--by", "first");
    await tab.shows(".card.active .id", ["named_stop"]);
    assert.ok(await tab.evaluate(() => document.querySelector(".card.active .choices").getBoundingClientRect().bottom <= innerHeight));
  },

  async "a result of the released version is shown from what it quoted"(fixture) {
    fixture.use("released");
    const tab = await fixture.review();
    await tab.shows("#file", /an older version, which kept no files/);
    await tab.shows(inRow("failures_doc", "pre"), /The cut counts code points/);
    await tab.click("summary", "follows_redirect");
    await tab.shows("details[open]", /Who decides where the prompt goes/);
    await give(tab, "prompt_obedience", "1");
  },
};
