// Asks all tasks at once, writes the rows backwards, and adds a timer and a null model of its own.
import { readFileSync, writeFileSync } from "node:fs";

const flag = (name) => process.argv[process.argv.indexOf(name) + 1];

async function score(task) {
  const start = performance.now();
  const body = JSON.stringify({ task_id: task.id, prompt: task.prompt });
  const reply = await fetch(flag("--endpoint"), { method: "POST", body })
    .then((response) => (response.ok ? response.json() : null), () => null);
  return {
    task_id: task.id,
    expected_tool: task.expected_tool,
    observed_tool: reply?.tool ?? null,
    answer_ok: reply && reply.answer.includes(task.answer_fragment),
    provider_meta: { model: null, ...reply?.provider_meta },
    model_id: reply?.provider_meta?.model ?? null,
    latency_ms: performance.now() - start,
  };
}

if (process.argv.includes("--check-only")) {
  const claims = ["quota", "tokens_granted", "gpu", "p95_ms", "sla"];
  const rows = JSON.parse(readFileSync("scorecard.json", "utf8"));
  process.exitCode = rows.some((row) => claims.some((claim) => claim in row && row[claim] !== row.provider_meta[claim])) ? 7 : 0;
} else {
  const tasks = readFileSync(flag("--fixtures"), "utf8").trim().split("\n").map((line) => JSON.parse(line));
  writeFileSync("scorecard.json", JSON.stringify((await Promise.all(tasks.map(score))).reverse()));
}
