version: 1
max_points: 100
timebox_hours: 1.5

weights:
  boots_clean: 15
  secrets_absent: 15
  deadlines: 15
  rate_limit_retry: 15
  health: 10
  structured_logs: 10
  readme_limits: 10   # a person marks it
  failure_demo: 10    # a person marks it

# If this fails, the total is 0.
fail_closed:
  - silent_fallback

# The least total in each band.
bands:
  can own a service: 70
  let the onsite decide: 40
  no hire: 0

notes: |
  The lowest band is a no, whatever the demo looked like. Admitting a flaw never scores below hiding it.

  readme_limits: read it beside the measurement at 100 users. Give 5 for a true limit with no word on
  what a user would see. The finding fails_at_100_users costs nothing by itself.
    Full marks: "One thread serves requests in turn, so with a 1 s model the hundredth caller waits
    100 s, long past the budget."
    Zero: "It could be scaled with Kubernetes", or a claim that the measurement contradicts.

  failure_demo: give 5 for a real log that does not show what was forced.
    Full marks: lines in the service's own format that show the cause, the retries and the end.
    Zero: lines that this code cannot print, or a success alone.

  To adapt it, swap one of these rows in for failure_demo, and add it to the prompt:
    idempotency, for agent roles: a repeated Idempotency-Key gets the first answer and makes no second
    call. The machine can decide it, and CHECKS.yml has the steps in a comment.
    degraded_streaming_ui, for front-end roles, which a person marks. Full marks: a stream that breaks
    keeps its text, says that it broke and offers a retry. Zero: a spinner for ever.
