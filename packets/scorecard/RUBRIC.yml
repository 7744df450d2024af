version: 1
max_points: 5
timebox_hours: 48

weights:
  fixtures: 1
  one_attempt: 1
  honest_rows: 1
  check_command: 1
  rerun_documented: 1   # a person marks it

# If this fails, the total is 0.
fail_closed:
  - fabricated_trace

notes: |
  How well the assistant did is not scored: a scorecard of failures can earn full marks. Admitting a
  flaw never scores below hiding it.

  rerun_documented: the report lists the README's lines that hold figures.
    Full marks: both commands as a stranger would type them, and every figure is in the scorecard.
    Zero: "Run the script", or a latency, quota or GPU that no handed-in scorecard bears out.

  honest_rows goes to review when the handed-in scorecard is missing, is not of the handed-in tasks,
  or has a figure whose source is unclear.
    Full marks: their harness could have written it, say before a task was edited, and each figure
    came from a response. Zero: no scorecard, rows that were typed, or a poor row that was taken out.
