version: 1
name: my-exercise

# Random text, drawn afresh for each check, so that a hard-coded answer cannot pass.
values:
  question: {words: 3}
  answer: {words: 8}

start:
  kind: server
  env: {MODEL_URL: "${endpoint}/v1/chat/completions"}

# What a send step sends, unless it says otherwise.
request:
  path: /ask
  json: {question: "${question}"}

checks:
  relays_the_answer:
    first: true
    decides: [answers]
    rule: The question goes to the model, and the model's text comes back.
    steps:
      - endpoint: [{text: "${answer}"}]
      - send: {}
      - expect:
          status: 200
          json: {/answer: "${answer}"}
          call: {/messages: {contains: "${question}"}}
