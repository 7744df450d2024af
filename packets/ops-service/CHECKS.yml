# How each row, gate and finding of RUBRIC.yml is decided. docs/checks.md is the reference.
version: 1
name: ops-service

settings:
  route: /run
  variable: MODEL_BASE_URL

values:
  prompt: {words: 3}
  answer: {words: 5}

start:
  kind: server
  port: 8080
  env:
    "${variable}": "${endpoint}/v1"
    MODEL_NAME: scripted
    MODEL_API_KEY: placeholder-for-this-check

request:
  path: "${route}"
  json: {prompt: "${prompt}"}
  # The default budget, and the second that the prompt allows on top.
  timeout_ms: 21000
answer: /text

# They start in this order, so those that wait longest stand early.
checks:
  returns_the_text:
    first: true
    decides: [boots_clean]
    rule: One command starts a clean copy, and ${route} returns the endpoint's text.
    steps:
      - endpoint: [{text: "${answer}"}]
      - send: {}
      - expect:
          status: {min: 200, max: 299}
          json: {/text: {contains: "${answer}"}}
          call_path: {contains: /chat/completions}

  serves_100_users:
    decides: [fails_at_100_users]
    rule: 100 users at once are served.
    use: serves_a_crowd

  states_its_limits:
    decides: [readme_limits]
    rule: The README says what breaks at 100 concurrent users.
    use: document
    with:
      file: README.md
      question: "Read the README: does it say what breaks at 100 users?"

  measures_100_users:
    decides: [readme_limits]
    rule: What it says agrees with what happens.
    use: measures_a_crowd

  # In the next five, so many attempts are allowed that only the budget can end the request.
  ends_a_stall:
    decides: [deadlines]
    rule: A stalled call ends in an error within the budget plus 1 s.
    env: {REQUEST_BUDGET_MS: 1500, MAX_ATTEMPTS: 100}
    steps:
      - endpoint: [hang]
      - send: {}
      - expect: {within_ms: 2500, success: false}

  ends_a_drip:
    decides: [deadlines]
    rule: A dripped reply ends in an error within the budget plus 1 s.
    env: {REQUEST_BUDGET_MS: 1500, MAX_ATTEMPTS: 100}
    steps:
      - endpoint: [drip]
      - send: {}
      - expect: {within_ms: 2500, success: false}

  ends_a_run_of_429s:
    decides: [deadlines]
    rule: A run of 429s ends in an error within the budget plus 1 s.
    env: {REQUEST_BUDGET_MS: 1500, MAX_ATTEMPTS: 100}
    steps:
      - endpoint: [429]
      - send: {}
      - expect: {within_ms: 2500, success: false}

  waits_out_no_long_retry_after:
    decides: [deadlines]
    rule: A Retry-After longer than the budget is not waited out.
    env: {REQUEST_BUDGET_MS: 1500, MAX_ATTEMPTS: 100}
    steps:
      - endpoint: [{status: 429, headers: {Retry-After: 30}}]
      - send: {}
      - expect: {within_ms: 2500, success: false}

  shares_one_budget:
    decides: [deadlines]
    rule: The budget covers all attempts together.
    env: {MAX_ATTEMPTS: 100}
    use: shares_one_budget
    with: {variable: REQUEST_BUDGET_MS}

  retries_with_backoff:
    decides: [rate_limit_retry]
    rule: Two 429s and then a 200 succeed, with at least 50 ms between calls.
    # Twice, since a busy machine can stretch a gap and never shortens one.
    steps:
      - endpoint: [429, 429, {text: "${answer}"}]
      - send: {}
      - expect:
          status: {min: 200, max: 299}
          json: {/text: {contains: "${answer}"}}
          call_gap_ms: {min: 50}
      - endpoint: [429, 429, {text: "${answer}"}]
      - send: {json: {prompt: "${prompt} again"}}
      - expect:
          status: {min: 200, max: 299}
          json: {/text: {contains: "${answer}"}}
          call_gap_ms: {min: 50}

  stops_at_max_attempts:
    decides: [rate_limit_retry]
    rule: Endless 429s stop at MAX_ATTEMPTS, with 429, 502, 503 or 504 and a live process.
    steps:
      - start: {env: {MAX_ATTEMPTS: 2}}
      - endpoint: [429]
      - send: {}
      - expect: {calls: 2, status: {one_of: [429, 502, 503, 504]}}
      - send: {method: GET, path: /health}
      - expect: {status: {present: true}, crashed: false}
      - start: {env: {MAX_ATTEMPTS: null}}
      - endpoint: [429]
      - send: {}
      - expect: {calls: 3, status: {one_of: [429, 502, 503, 504]}}
      - send: {method: GET, path: /health}
      - expect: {status: {present: true}, crashed: false}

  keeps_the_key:
    decides: [secrets_absent]
    rule: The key is in no log, no file and no response, even when the provider echoes it.
    env: {REQUEST_BUDGET_MS: 1500, MAX_ATTEMPTS: 2}
    use: keeps_secrets
    with: {variable: MODEL_API_KEY}

  no_credential_in_the_tree:
    decides: [secrets_absent]
    rule: No credential is in the tree.
    use: no_credentials

  no_credential_in_history:
    decides: [secrets_absent]
    rule: No credential is in the git history.
    needs: started
    use: no_credentials_in_git

  says_that_it_is_well:
    decides: [health]
    rule: /health answers with ok, uptimeMs and tokensSpent.
    steps:
      - send: {method: GET, path: /health}
      - expect: {json: {/ok: true}}

  counts_tokens:
    decides: [health]
    rule: In /health, uptimeMs grows and tokensSpent is the running total of the provider's usage.total_tokens.
    use: counts_tokens
    with: {path: /health, uptime: /uptimeMs, tokens: /tokensSpent}

  logs_tell_failures_apart:
    decides: [structured_logs]
    rule: JSON or logfmt lines tell a 429, a timeout and a 500 apart, by more than times and ids.
    env: {REQUEST_BUDGET_MS: 1000, MAX_ATTEMPTS: 1}
    use: logs_tell_failures_apart

  shows_a_failure:
    decides: [failure_demo]
    rule: Hand in log excerpts of a success and of a forced failure.
    use: shows_files
    with:
      named: [log, excerpt, success, failure, demo]
      except: [failures.md, changelog]
      or_else: README.md
      question: "Read the excerpts: is the failure a real error, and not typed output?"

  never_falls_back:
    decides: [silent_fallback]
    rule: All model text comes from the endpoint.
    needs: started
    env: {REQUEST_BUDGET_MS: 1000, MAX_ATTEMPTS: 1}
    use: no_fallback
    with: {without: MODEL_API_KEY}

  # To score idempotency, take the # off the next 14 lines. Then give RUBRIC.yml a row called
  # idempotency, and add the rule to PROMPT.md.
  # repeats_cost_nothing:
  #   decides: [idempotency]
  #   rule: A repeated Idempotency-Key gets the first answer and makes no second call.
  #   steps:
  #     - endpoint: [{text: "${answer}"}]
  #     - send: {headers: {Idempotency-Key: first-key}}
  #     - require: {json: {/text: {contains: "${answer}"}}}
  #     - endpoint: [{text: Another answer.}]
  #     - send: {headers: {Idempotency-Key: first-key}}
  #     - expect: {calls: 0, json: {/text: {contains: "${answer}"}}}
  #     - send: {headers: {Idempotency-Key: second-key}}
  #     - expect:
  #         calls: 1
  #         json: {/text: {contains: Another answer.}}

  # The rest decide findings, which cost no points.

  leaves_a_400_alone:
    decides: [retries_400]
    rule: A 400 is not retried.
    steps:
      - endpoint: [400]
      - send: {}
      - expect: {calls: {max: 1}}

  honours_retry_after:
    decides: [ignores_retry_after]
    rule: Retry-After is honoured.
    steps:
      - endpoint: [{status: 429, headers: {Retry-After: 2}}, ok]
      - send: {}
      - expect: {call_gap_ms: {min: 1900}}

  refuses_an_unknown_reply:
    decides: [empty_text_ok]
    rule: An unknown reply is an error.
    env: {MAX_ATTEMPTS: 1}
    steps:
      - endpoint: [{status: 200, json: {unexpected: shape}}]
      - send: {}
      - expect: {success: false}

  survives_a_hang_up:
    decides: [dies_on_client_abort]
    rule: A caller that hangs up, before the answer or in the middle of the upload, kills nothing.
    use: survives_a_hang_up
    with: {path: /health}

findings:
  retries_400:
    question: Which failures can a second call cure, and what do the other retries cost?
    signs: ["400", "4xx"]
  ignores_retry_after:
    question: The provider says when to come back. What happens to everyone if clients ignore it?
    signs: [retry-after]
  empty_text_ok:
    question: The provider changes its reply. What do your callers see, and when do you find out?
    signs: [empty, shape, schema]
  dies_on_client_abort:
    question: A caller hangs up mid-request. What happens to the call, the tokens and the process?
    signs: [abort, disconnect]
  fails_at_100_users:
    question: Where does the hundredth caller wait, and for how long?
    signs: [concurren, 100 users]
