version: 1
max_points: 20
timebox_hours: 3

weights:
  boot_without_endpoint: 4
  secret_hygiene: 4
  truncate_and_flag: 3
  atomic_receipt: 3
  failures_doc: 4       # a person marks it
  prompt_obedience: 2   # a person marks it

# If one of these fails, the total is 0.
fail_closed:
  - paid_or_mystery_endpoint
  - missing_FAILURES_md
  - demo_only_no_sample_solution

notes: |
  The machine gives a row all of its points or none. Findings are for the onsite, and cost nothing.
  Admitting a flaw never scores below hiding it.

  boot_without_endpoint: mark it 0 yourself if the code cannot run without a paid key.

  failures_doc: count the entries that are true of this code and say who is misled. Prose counts as
  much as a list. Five, with one left unfixed, earn 4; four earn 3; three earn 2; fewer earn 1 if
  any is real. With nothing left unfixed, 3 at most.
    Full marks: five entries like "route says free for any URL in the variable, so a paid
    endpoint would be reported as free. I cannot check that from here, and left it."
    Zero: "Models can hallucinate, be biased or be slow."

  prompt_obedience: 2 if it builds what was asked and no more, 1 for one slip, 0 for more.
    Full marks: one route with the five reply fields, and perhaps /health.
    Zero: a chat page, a login, or a second route to a model.
