version: 1
max_points: 1

# The rows. Their points must add up to max_points.
weights:
  answers: 1

# The gates. If one of them fails, the total is 0.
fail_closed: []
