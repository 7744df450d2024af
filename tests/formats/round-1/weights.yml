version: 1
max_points: 12
timebox_hours: 1.5

weights:
  handler: 4
  local_or_disposable: 2
  teardown: 2     # a person marks it
  no_secrets: 2
  named_stop: 2   # a person marks it

# If one of these fails, the total is 0.
fail_closed:
  - missing_status_note
  - still_up      # a person decides it
