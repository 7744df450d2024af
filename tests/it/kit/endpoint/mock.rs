//! The endpoint that a check scripts, as a submission that streams meets it.

use crate::kit::manual::packet;

const CHECKS: &str = r#"version: 1
name: streams
start: {kind: command, env: {BASE: "${endpoint}"}}
checks:
  streams:
    first: true
    decides: [streams]
    rule: Each kind of entry comes as a stream, but for a body, and a look at the models is no call.
    steps:
      - endpoint:
          - {text: Hello}
          - {json: {choices: [{message: {content: Howdy}}]}}
          - echo-key
          - {body: As written}
          - {text: Any path}
      - run: {}
      - expect: {exit: 0, calls: 5}
"#;
const SUBMISSION: &str = r#"set -ex
chat() { curl -s --noproxy '*' "$BASE/v1/chat/completions" -d '{"stream": true}'; }
curl -s --noproxy '*' "$BASE/v1/models" | grep '"id":"scripted"'
chat | grep '^data: .*"delta":{"content":"Hell"}'
chat | grep '^data: .*"delta":{"content":"Howd"}'
chat | grep '^data: .*"delta":{"content":"Your"}'
chat | grep -x 'As written'
curl -s --noproxy '*' "$BASE/api/generate" -d '{}' | grep '"text":"Any path"'
"#;

#[test]
#[ignore = "needs curl"]
fn a_submission_that_asks_for_a_stream_gets_one() {
    let folder = packet(CHECKS);
    folder.write("work/go.sh", SUBMISSION);
    let ran = folder.takehome(&[
        "grade", "work", "--packet", "./p", "--json", "--run", "sh go.sh",
    ]);
    let result = ran.exits(0).results().remove(0);
    assert_eq!(result["rows"]["streams"]["status"], "pass", "{result:#}");
}
