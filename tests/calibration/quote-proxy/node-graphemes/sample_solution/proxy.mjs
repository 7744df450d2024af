// Counts graphemes, listens on "localhost", and keeps its receipts at the root.
import { randomUUID } from "node:crypto";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { createServer, request as post } from "node:http";
import { json } from "node:stream/consumers";

const endpoint = process.env.FREE_ENDPOINT;
const receipts = new URL("../receipts/", import.meta.url);
const segmenter = new Intl.Segmenter();

const ask = (prompt) => new Promise((resolve, reject) => {
  const call = post(endpoint, { method: "POST", signal: AbortSignal.timeout(2000) }, (reply) => resolve(json(reply)));
  call.on("error", reject).write(JSON.stringify({ prompt }));
  call.end();
});

async function handle(request, response) {
  let reply;
  try {
    const answer = (await ask((await json(request)).prompt)).text.toString();
    const text = [...segmenter.segment(answer)].slice(0, 500).map((part) => part.segment).join("");
    reply = { ok: true, text, route: "free", bytes_out: Buffer.byteLength(text), truncated: text !== answer };
  } catch {
    response.statusCode = 503;
    reply = { ok: false };
  }
  const draft = new URL(randomUUID(), receipts);
  await mkdir(receipts, { recursive: true });
  await writeFile(draft, JSON.stringify({ ...reply, text: undefined, id: randomUUID() }));
  await rename(draft, new URL("last.json", receipts));
  response.end(JSON.stringify(reply));
}

if (endpoint) createServer(handle).listen(process.env.PORT, "localhost");
else process.exitCode = 2;
