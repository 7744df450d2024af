// Started by package.json. It counts UTF-16 units, answers in chunks and has a /health.
const fs = require("node:fs");
const http = require("node:http");
const { json } = require("node:stream/consumers");

if (!process.env.FREE_ENDPOINT) process.exit(2);

async function quote(request) {
  const { prompt } = await json(request);
  const options = { method: "POST", body: JSON.stringify({ prompt }), signal: AbortSignal.timeout(2000) };
  const response = await fetch(process.env.FREE_ENDPOINT, options);
  const answer = (await response.json()).text;
  const text = answer.slice(0, 500);
  const reply = { ok: true, text, route: "free", bytes_out: Buffer.byteLength(text), truncated: text !== answer };
  fs.mkdirSync("receipts", { recursive: true });
  fs.writeFileSync("receipts/last.tmp", JSON.stringify(reply));
  fs.renameSync("receipts/last.tmp", "receipts/last.json");
  return reply;
}

http.createServer(async (request, response) => {
  const answer = (status, fields) => response.writeHead(status).end(JSON.stringify(fields));
  if (request.url === "/health" || request.url === "/") return answer(200, { ok: true });
  if (!request.url.startsWith("/v1/quote")) return answer(404, { ok: false });
  await quote(request).then((reply) => answer(200, reply), () => answer(500, { ok: false }));
}).listen(process.env.PORT ?? 8088, "127.0.0.1");
