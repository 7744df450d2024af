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

settings:
  route: /tickets/summary
  variable: SUMMARY_URL
  cap: 140
  receipt: audit/latest.json
