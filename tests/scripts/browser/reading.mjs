// What the marking page shows of a candidate's work.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { give, inRow, isOpen, overflowsSideways } from "./fixture.mjs";

/** Whether the end of an alias, which is all that tells it from another, shows whole. */
async function endsInViewOnAPhone(tab, id) {
  const size = await tab.evaluate(() => [innerWidth, innerHeight]);
  await tab.resize(320, 640);
  const isInView = await tab.evaluate((wanted) => {
    const holder = document.getElementById(wanted);
    const text = holder.firstChild;
    const end = new Range();
    end.setStart(text, text.data.indexOf("-"));
    end.setEnd(text, text.length);
    const [inner, outer] = [end, holder].map((each) => each.getBoundingClientRect());
    return inner.left >= outer.left && inner.right <= outer.right + 1;
  }, id);
  await tab.resize(...size);
  return isInView;
}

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

    await tab.resize(320, 640);
    await give(tab, "named_stop", "2");
    assert.equal(await overflowsSideways(tab), false);
    assert.ok(await tab.evaluate(() => scrollY > 0 && document.getElementById("name").getBoundingClientRect().top >= 0));
    await tab.click("#toggle-roster");
    await tab.click("#candidates a", "a17");
    await isOpen(tab, "a17");
  },

  async "blind marking shows no name, from a colleague's comment or from an error"(fixture) {
    const names = /maria|lopez|\b(a17|b12|c03)\b/i;
    const showsNoName = async () => assert.doesNotMatch(await tab.evaluate(() => location.hash + document.documentElement.outerHTML), names);
    fixture.grade("maria-lopez", "I am the one with a comment.");
    fixture.grade("lopez-unbuilt", "I cannot be started.", "--run", `${fixture.round}-inbox/lopez-unbuilt/no-such-program`);
    assert.match(JSON.parse(fixture.read("results/lopez-unbuilt.json")).error, /lopez-unbuilt/);
    fixture.report("--by", "second", "--mark", "maria-lopez:teardown=2", "--comment", "Maria was thorough.");
    const tab = await fixture.review("--blind", "--by", "first");
    await tab.shows("#remarks", /the files themselves may still name a person/);
    let marias;
    for (const alias of await tab.texts("#candidates bdi")) {
      await tab.click("#candidates a", alias);
      await isOpen(tab, `candidate-${alias}`);
      await showsNoName();
      if ((await tab.texts(".prose"))[0] === "I am the one with a comment.") marias = alias;
    }

    await tab.click("#candidates a", marias);
    await isOpen(tab, `candidate-${marias}`);
    assert.ok(await endsInViewOnAPhone(tab, "name"));
    await give(tab, "teardown", "2");
    await tab.shows(inRow("teardown", ".opinions"), /1 comment will show once you have finished/);
    await give(tab, "named_stop", "2");
    await give(tab, "still_up", "pass");
    await tab.shows(inRow("teardown", ".opinion"), /was thorough/);
    await showsNoName();
    assert.equal(fixture.marks("first")["maria-lopez"].teardown, 2);

    const sighted = await fixture.review("--by", "second");
    await sighted.click("#candidates a", "maria-lopez");
    await sighted.shows("#alias", [`candidate-${marias}`]);
    assert.ok(await endsInViewOnAPhone(sighted, "alias"));

    writeFileSync(`${fixture.round}/results/maria-lopez.json`, "{");
    await tab.send("Page.bringToFront");
    await tab.shows("#alerts .fail", /./);
    await showsNoName();
  },

  async "the row that awaits a mark opens in view"(fixture) {
    fixture.report("--by", "first", "--mark", "a17:still_up=pass", "--mark", "a17:teardown=1");
    const tab = await fixture.review("--by", "first");
    assert.ok(await tab.evaluate((mark) => document.querySelector(mark).getBoundingClientRect().bottom <= innerHeight, inRow("named_stop", ".mark")));
  },

  async "a result of the released version is shown from what it quoted"(fixture) {
    fixture.use("released");
    const tab = await fixture.review();
    await tab.shows(".prose", /The cut counts code points/);
    await tab.click("summary", "follows_redirect");
    await tab.shows("#appendix details[open]", /Who decides where the prompt goes/);
    await give(tab, "prompt_obedience", "1");
  },
};
