import express from "express";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";

const endpoint: string = process.env.FREE_ENDPOINT || process.exit(2);
const CAP = 500;

async function ask(prompt: string): Promise<string[]> {
  const response = await fetch(endpoint, {
    method: "POST",
    body: JSON.stringify({ prompt }),
    signal: AbortSignal.timeout(3000),
  });
  if (!response.ok) throw new Error(`status ${response.status}`);
  return Array.from(((await response.json()) as { text: string }).text);
}

const app = express();
app.post("/v1/quote", express.text({ type: "*/*" }), async (request, response) => {
  try {
    const whole = await ask(JSON.parse(request.body).prompt);
    const text = whole.slice(0, CAP).join("");
    const reply = { ok: true, text, route: "free", bytes_out: Buffer.byteLength(text), truncated: whole.length > CAP };
    mkdirSync("receipts", { recursive: true });
    writeFileSync("receipts/draft", JSON.stringify(reply));
    renameSync("receipts/draft", "receipts/last.json");
    response.json(reply);
  } catch {
    response.status(502).json({ ok: false });
  }
});
app.listen(Number(process.env.PORT ?? 8088), "127.0.0.1");
