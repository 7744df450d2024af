// Unlike the sample, this numbers its conversations, keeps one journal, answers a conversation's
// messages one by one, and hears of a caller's leaving from the socket.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const JOURNAL = "journal.jsonl";
const chats = new Map();
const spent = new Map();

function apply(entry) {
  if (entry.opened) chats.set(entry.opened, { user: entry.user, messages: [], line: Promise.resolve() });
  if (entry.charged) spent.set(entry.charged, (spent.get(entry.charged) ?? 0) + 1);
  if (entry.turn) chats.get(entry.chat).messages.push(...entry.turn);
}

function record(entry) {
  // The line break comes first, so that a torn entry cannot spoil the next.
  appendFileSync(JOURNAL, `\n${JSON.stringify(entry)}`);
  apply(entry);
}

for (const line of existsSync(JOURNAL) ? readFileSync(JOURNAL, "utf8").split("\n") : []) {
  try {
    apply(JSON.parse(line));
  } catch {
    // A torn entry was never acknowledged.
  }
}

async function* ask(messages, signal) {
  const reply = await fetch(`${process.env.MODEL_URL}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ model: "small", stream: true, messages }),
    signal,
  });
  let unread = "";
  for await (const text of reply.body.pipeThrough(new TextDecoderStream())) {
    const lines = (unread + text).split("\n");
    unread = lines.pop();
    for (const line of lines.filter((each) => each.startsWith("data:"))) {
      if (line.slice(5).trim() === "[DONE]") return;
      yield JSON.parse(line.slice(5)).choices[0]?.delta.content ?? "";
    }
  }
  throw new Error("the model did not finish");
}

async function takeTurn(id, content, response, signal) {
  const asked = { role: "user", content };
  const said = { role: "assistant", content: "", cancelled: false };
  const earlier = chats.get(id).messages.map((each) => ({ role: each.role, content: each.content }));
  try {
    for await (const delta of ask([...earlier, asked], signal)) {
      said.content += delta;
      response.write(`data:${JSON.stringify({ delta, chat: id })}\r\n\r\n`);
    }
  } catch {
    if (!signal.aborted) return response.destroy();
    said.cancelled = true;
  }
  record({ chat: id, turn: [asked, said] });
  response.end('data:{"done":true}\r\n\r\n');
}

function answer(response, status, value) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
}

async function serve(request, response) {
  const user = request.headers["x-user"];
  if (request.method === "POST" && request.url === "/conversations") {
    const id = `c_${chats.size + 1}`;
    record({ opened: id, user });
    return answer(response, 201, { id });
  }
  const id = request.url.split("/")[2];
  const chat = chats.get(id);
  if (!chat || chat.user !== user) return response.writeHead(404).end("Not found");
  if (request.method === "GET") return answer(response, 200, { id, messages: chat.messages });

  const { content } = await json(request);
  if ((spent.get(user) ?? 0) >= Number(process.env.MESSAGE_QUOTA)) return response.writeHead(429).end();
  record({ charged: user });
  const left = new AbortController();
  response.on("close", () => left.abort());
  response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8" }).write(": waiting\r\n\r\n");
  chat.line = chat.line.then(() => takeTurn(id, content, response, left.signal));
}

createServer((request, response) => {
  serve(request, response).catch(() => answer(response, 400, { error: "bad request" }));
}).listen(process.env.PORT, "127.0.0.1");
