version: 1
name: my-exercise

# Random text, drawn afresh for each check, so that a hard-coded answer cannot pass.
values:
  question: {words: 3}
  answer: {words: 8}

# How a run step runs the program, unless it says otherwise.
start:
  kind: command
  env: {MODEL_URL: "${endpoint}/v1/chat/completions"}
  args: ["${question}"]

checks:
  relays_the_answer:
    first: true
    decides: [answers]
    rule: The question goes to the model, and the model's text is printed.
    steps:
      - endpoint: [{text: "${answer}"}]
      - run: {}
      - expect:
          exit: 0
          stdout: {contains: "${answer}"}
          call: {/messages: {contains: "${question}"}}
