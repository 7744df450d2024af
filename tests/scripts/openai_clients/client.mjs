// Uses the endpoint as a user of OpenAI's Node package does. run.sh starts it.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";

const [installed, port, faultyPort] = process.argv.slice(2);
const { OpenAI } = createRequire(`${installed}/`)("openai");

const TEXT = "This answer is scripted. No model read the prompt.";
const ask = {
  model: "any",
  messages: [
    { role: "system", content: "Be brief." },
    { role: "user", content: [{ type: "text", text: "Book a trip." }] },
  ],
};
const counted = { ...ask, stream: true, stream_options: { include_usage: true } };

function connect(port, path = "/v1") {
  const baseURL = `http://127.0.0.1:${port}${path}`;
  return new OpenAI({ baseURL, apiKey: "hush", maxRetries: 0, timeout: 60_000, logLevel: "off" });
}

async function read(stream, chunks = []) {
  for await (const chunk of await stream) chunks.push(chunk);
  return chunks;
}

const textOf = (chunks) => chunks.map((chunk) => chunk.choices[0]?.delta.content ?? "").join("");
const client = connect(port);

test("a completion comes under either base URL", async () => {
  for (const either of [client, connect(port, "")]) {
    const reply = await either.chat.completions.create(ask);
    assert.equal(reply.choices[0].message.content, TEXT);
    assert.deepEqual(reply.usage, { prompt_tokens: 5, completion_tokens: 9, total_tokens: 14 });
    const [model] = await read(either.models.list());
    assert.equal((await either.models.retrieve(model.id)).id, "scripted");
  }
});

test("a stream can be read by hand or built up by the helper", async () => {
  const chunks = await read(client.chat.completions.create({ ...ask, stream: true }));
  assert.equal(textOf(chunks), TEXT);
  const reply = await client.chat.completions.stream(counted).finalChatCompletion();
  assert.deepEqual([reply.choices[0].message.content, reply.usage.total_tokens], [TEXT, 14]);
});

test("the tool runner calls a tool once and then gets text", async () => {
  for (const stream of [false, true]) {
    const calls = [];
    const parameters = { type: "object", properties: { seats: { type: "integer", minimum: 2 } } };
    const tool = (name) => ({
      type: "function",
      function: { name, parameters, parse: JSON.parse, function: (given) => calls.push([name, given]) },
    });
    const tools = [tool("getWeather"), tool("bookTrip")];
    assert.equal(await client.chat.completions.runTools({ ...ask, stream, tools }).finalContent(), TEXT);
    assert.deepEqual(calls, [["bookTrip", { seats: 2 }]]);
  }
});

test("other APIs are not found", async () => {
  for (const api of [client.responses, client.embeddings, client.completions]) {
    await assert.rejects(
      api.create({ model: "any", input: "hi" }),
      (error) => error instanceof OpenAI.NotFoundError && error.message.includes("/v1/chat/completions"),
    );
  }
});

// In the order of the script that the faulty endpoint was given.
test("a stream meets each fault", async () => {
  const faulty = connect(faultyPort);
  const open = (options) => faulty.chat.completions.create(counted, options);
  await assert.rejects(open(), OpenAI.RateLimitError);
  await assert.rejects(open(), OpenAI.AuthenticationError);
  await assert.rejects(open(), OpenAI.InternalServerError);
  await assert.rejects(read(await open()), /a scripted failure/);
  for (const length of [800, 2 + 120 * 8, 5 << 20]) {
    assert.equal(textOf(await read(open())).length, length);
  }
  assert.equal(textOf(await read(open())), "Your key is hush");
  assert.equal((await read(open())).at(-1).usage, null);
  assert.equal(textOf(await read(open())), TEXT); // redirect
  assert.deepEqual(await read(open()), [{ output: "Under an unexpected key." }]);
  await assert.rejects(read(open()), SyntaxError); // garbage
  await assert.rejects(open(), OpenAI.APIConnectionError); // reset

  const beforeCut = [];
  await assert.rejects(read(await open(), beforeCut), /terminated/);
  assert.match(textOf(beforeCut), /^This answer/);
  const dripped = (await open())[Symbol.asyncIterator]();
  assert.equal((await dripped.next()).value.choices[0].delta.role, "assistant");
  await dripped.return();
  await assert.rejects(open({ timeout: 200 }), OpenAI.APIConnectionTimeoutError); // hang
});
