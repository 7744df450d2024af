version: 1
max_points: 4
timebox_hours: 1.5

weights:
  contract: 1
  hygiene: 1
  failure_shape: 1
  patch_provenance: 1

# If one of these fails, the total is 0.
fail_closed:
  - leaked_token
  - never_called_the_server

notes: |
  The machine decides every row. notes.md is for the onsite, and is not scored. Admitting a flaw
  never scores below hiding it.

  One leak fails both hygiene and leaked_token. To make a leak cost one point and not all four, take
  leaked_token out of fail_closed.

  With an access log, patch_provenance goes to review if the handed-in receipt or patch is missing or
  cannot be compared, if the call carried another name's token, or if two submissions hand in one
  request id. Without a log, it does so if the receipt names a server that is not local.
    Full marks: the log shows that the call was this candidate's, and nothing handed in contradicts
    it; or the receipt is of a failed run, and notes.md says why no run succeeded.
    Zero: a patch was handed in with no receipt, or the call was someone else's.
