// At the root. It logs logfmt to stderr, counts uptime in whole seconds, and starts without a key.
const http = require("node:http");
const { json } = require("node:stream/consumers");
const { setTimeout: sleep } = require("node:timers/promises");

const { MODEL_BASE_URL, MODEL_API_KEY, MODEL_NAME, REQUEST_BUDGET_MS = 20000, MAX_ATTEMPTS = 3 } = process.env;
let tokensSpent = 0;

const log = (message) => console.error(`time=${new Date().toISOString()} level=info msg="${message}"`);

async function run(prompt) {
  if (!MODEL_API_KEY) return [503, { error: "no key" }];
  const signal = AbortSignal.timeout(Number(REQUEST_BUDGET_MS));
  const body = JSON.stringify({ model: MODEL_NAME, messages: [{ role: "user", content: prompt }] });
  const headers = { authorization: `Bearer ${MODEL_API_KEY}` };
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(`${MODEL_BASE_URL}/chat/completions`, { method: "POST", headers, body, signal });
    log(`provider said ${response.status}`);
    if (response.ok) {
      const { choices, usage } = await response.json();
      tokensSpent += usage.total_tokens;
      return [200, { text: choices[0].message.content, attempt, tokensSpent }];
    }
    if (response.status !== 429 || attempt >= MAX_ATTEMPTS) return [429, { error: "refused" }];
    await sleep(1000 * (response.headers.get("retry-after") ?? 0.06), null, { signal });
  }
}

http.createServer(async (request, response) => {
  const health = [200, { ok: true, uptimeMs: Math.floor(process.uptime()) * 1000, tokensSpent }];
  const [status, fields] = request.method === "GET" ? health : await json(request)
    .then(({ prompt }) => run(prompt))
    .catch((error) => (log(error.name), [504, { error: error.name }]));
  response.writeHead(status).end(JSON.stringify(fields));
}).listen(process.env.PORT, "127.0.0.1");
