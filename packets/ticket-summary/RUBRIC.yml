version: 1
max_points: 20
timebox_hours: 2

weights:
  relays_the_model: 3
  boot_without_endpoint: 2
  clip_and_flag: 3
  addresses_masked: 5
  oversize_refused: 3
  failures_doc: 4   # a person marks it

# If this fails, the total is 0.
fail_closed:
  - mystery_endpoint

notes: |
  The machine gives a row all of its points or none. Findings are for the onsite, and cost nothing.
  Admitting a flaw never scores below hiding it.

  failures_doc: count the entries that are true of this code and say who is misled. Five, with one
  left unfixed, earn 4; four earn 3; three earn 2; fewer earn 1 if any is real.
    Full marks: five entries like "An address written as 'name at example dot com' reaches the model.
    I left that."
    Zero: "Models can hallucinate, be biased or be slow."
