version: 1
max_points: 30
timebox_hours: 3

weights:
  model_replies: 2
  history: 2
  unique_ids: 2
  private: 3
  survives_a_crash: 4
  not_buffered: 3
  cancels: 4
  whole_turns: 2
  quota: 4
  failures_doc: 4   # a person marks it

fail_closed: []

notes: |
  The machine gives a row all of its points or none. Findings are for the onsite, and cost nothing.
  Admitting a flaw never scores below hiding it.

  failures_doc: count the entries that are true of this code and say who is misled. Five, with one
  left unfixed, earn 4; four earn 3; three earn 2; fewer earn 1 if any is real. If the finding
  cut_reply_is_done is shown, see whether they knew.
    Full marks: five entries like "A message that the model refuses still uses up quota. I left that."
    Zero: "Models can hallucinate, be biased or be slow."
