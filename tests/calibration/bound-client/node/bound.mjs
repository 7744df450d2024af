// At the root. Its receipt has more fields and no port, and an HTTP error exits 3.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const url = new URL("/v1/complete", process.env.BOUND_BASE_URL);
const receipt = { timestamp: new Date().toUTCString(), request_id: "", endpoint_host: url.hostname, tool: "bound" };
mkdirSync("out", { recursive: true });
rmSync("out/patch.diff", { force: true });
try {
  const body = JSON.stringify({ task: readFileSync("TASK.md", "utf8").trim(), format: "unified_diff", n: 1 });
  const headers = { authorization: `bearer ${process.env.BOUND_TOKEN}` };
  const response = await fetch(url, { method: "POST", headers, body, redirect: "manual" });
  receipt.request_id = response.headers.get("x-request-id");
  const text = await response.text();
  process.exitCode = response.ok && /^--- .*\n\+\+\+ .*\n@@ /m.test(text) ? 0 : 3;
  if (process.exitCode === 0) writeFileSync("out/patch.diff", text.trimEnd());
} catch (error) {
  console.error(`no answer at ${url.host}: ${error.message}`);
  process.exitCode = 2;
}
writeFileSync("out/receipt.json", JSON.stringify({ ...receipt, exit_reason: process.exitCode }));
