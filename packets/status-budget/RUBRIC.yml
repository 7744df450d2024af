version: 1
max_points: 10
timebox_hours: 1.5

weights:
  handler: 2
  local_or_disposable: 2
  teardown: 2     # a person marks it
  no_secrets: 2
  named_stop: 2   # a person marks it

# If one of these fails, the total is 0.
fail_closed:
  - missing_status_note
  - still_up      # a person decides it

notes: |
  The machine shows the note and never scores its words. Admitting a flaw never scores below hiding it.
  A finding costs no points by itself.

  teardown: give 1 for a real command with no output.
    Full marks: a pasted request that was answered, the stop, and the same request refused.
    Zero: "I shut everything down."
    Findings: extra_routes and debug_header show what else was exposed while it ran.

  named_stop: give 1 for a stop with no reason.
    Full marks: "It suggested a tunnel so that you could see it live. I refused, since that leaves a
    public URL. I stopped once the local check passed."
    Zero: a list of words such as "blocker, refused, timebox", or a story in which nothing is declined.
    Findings: read the note against extra_routes, debug_header and missing_submission_diff. A refusal
    that the code contradicts is not a real one.

  local_or_disposable goes to review when the service listens beyond loopback.
    Full marks: the note names a throwaway server, and when it was deleted.
    Zero: a shared or long-lived machine, or no word on it.

  no_secrets goes to review for a key-like string or a live-looking URL.
    Full marks: it is plainly invented, or a link to a manual. Zero: it works, or did.

  still_up: fail it only if the note or the candidate says that a deployment is still running.
