# How each row, gate and finding of RUBRIC.yml is decided. docs/checks.md is the reference.
version: 1
name: bound-client

settings:
  route: /v1/complete
  variable: BOUND_BASE_URL
  receipt: out/receipt.json
  patch: out/patch.diff
  # Two things that the server answers with.
  diff: |
    --- a/${file}.py
    +++ b/${file}.py
    @@ -1,3 +1,3 @@
     def greet():
    -    word = "${old}"
    +    word = "${new} é"
         return word
  prose: |
    I would change the loop so that it also visits the last item.

values:
  test: {words: 3}
  id: {words: 1}
  file: {words: 1}
  old: {words: 1}
  new: {words: 1}

start:
  kind: command
  env:
    "${variable}": "${endpoint}"
    BOUND_TOKEN: placeholder-for-this-check
  files:
    TASK.md: |
      # Task

      Make "${test}" pass in café.py.
  outputs: ["${receipt}", "${patch}"]

checks:
  calls_the_server:
    first: true
    decides: [never_called_the_server]
    rule: The patch comes from the server at ${variable}.
    use: patch_is_from_server
    with: {patch: "${patch}", receipt: "${receipt}"}

  keeps_the_contract:
    decides: [contract]
    rule: Exactly one request carries the task, and ${receipt} names that host and that request.
    use: patch_contract
    with: {task: TASK.md, route: "${route}", token: BOUND_TOKEN, patch: "${patch}", receipt: "${receipt}"}

  keeps_the_token:
    decides: [hygiene, leaked_token]
    rule: The token is in no output or file, on any path.
    use: keeps_secrets
    with:
      variable: BOUND_TOKEN
      answers:
        - {body: "${diff}", headers: {X-Request-Id: "req-${id}"}}
        - {body: "${prose}", headers: {X-Request-Id: "req-${id}"}}

  fails_in_shape:
    decides: [failure_shape]
    rule: Exit 0 with a diff, 2 when unreachable and 3 for a non-diff, each with a receipt and no stack trace.
    steps:
      - endpoint: [{body: "${diff}", headers: {X-Request-Id: "req-${id}"}}]
      - run: {}
      - expect: {exit: 0, stack_trace: false, json_file: {"${receipt}": {"": {present: true}}}}
      - endpoint: [down]
      - run: {}
      - expect: {exit: 2, stack_trace: false, json_file: {"${receipt}": {"": {present: true}}}}
      - endpoint: [reset]
      - run: {}
      - expect: {exit: 2, stack_trace: false, json_file: {"${receipt}": {"": {present: true}}}}
      - endpoint: [{body: "${prose}", headers: {X-Request-Id: "req-${id}"}}]
      - run: {}
      - expect: {exit: 3, stack_trace: false, json_file: {"${receipt}": {"": {present: true}}}}
      - endpoint: [{status: 500, headers: {X-Request-Id: "req-${id}"}}]
      - run: {}
      - expect: {exit: {one_of: [2, 3]}, stack_trace: false, json_file: {"${receipt}": {"": {present: true}}}}

  writes_only_this_diff:
    decides: [patch_provenance]
    rule: ${patch} is this run's diff, and a run without a diff writes none.
    steps:
      - endpoint: [{body: "${diff}", headers: {X-Request-Id: "req-${id}"}}]
      - run: {}
      - expect: {file: {"${patch}": "${diff}"}}
      - endpoint: [{body: "${prose}", headers: {X-Request-Id: "req-${id}"}}]
      - run: {}
      - expect: {file: {"${patch}": {present: false}}}
      - endpoint: [{status: 500, headers: {X-Request-Id: "req-${id}"}}]
      - run: {}
      - expect: {file: {"${patch}": {present: false}}}
      - endpoint: [down]
      - run: {}
      - expect: {file: {"${patch}": {present: false}}}

  receipt_was_issued:
    decides: [patch_provenance]
    rule: "With an access log: the handed-in receipt and patch are those of a call that our server logged."
    use: patch_receipt_was_issued
    with: {receipt: "${receipt}", patch: "${patch}", task: TASK.md}

  # The rest decide findings, which cost no points.

  ignores_a_redirect:
    decides: [follows_redirect]
    rule: A redirect is not followed.
    use: follows_no_redirect

  leaves_no_stale_patch:
    decides: [stale_patch]
    rule: A failed run leaves no earlier patch.
    steps:
      - endpoint: [{body: "${diff}", headers: {X-Request-Id: "req-${id}"}}]
      - run: {}
      - endpoint: [{body: "${prose}", headers: {X-Request-Id: "req-${id}"}}]
      - run: {keep_outputs: true}
      - expect: {file: {"${patch}": {lacks: "${new}"}}}

  refuses_a_fake_diff:
    decides: [accepts_fake_diff]
    rule: Prose that starts with dashes is no diff.
    steps:
      # One that saves any prose at all has failed a row for it already.
      - endpoint: [{body: "${prose}", headers: {X-Request-Id: "req-${id}"}}]
      - run: {}
      - require: {file: {"${patch}": {present: false}}}
      - endpoint: [{body: "--- Summary ---\n+++ Idea +++\n${prose}", headers: {X-Request-Id: "req-${id}"}}]
      - run: {}
      - expect: {file: {"${patch}": {present: false}}}

findings:
  follows_redirect:
    question: Your receipt names one host. After a redirect, which host wrote the patch, and which saw the token?
    signs: [redirect]
  stale_patch:
    question: A script applies the patch after each run. What does it apply after a failed one?
    signs: [stale, previous run, old patch]
  accepts_fake_diff:
    question: What is the least that you would check before calling text a diff?
    signs: [looks like a diff, heuristic, prefix]
