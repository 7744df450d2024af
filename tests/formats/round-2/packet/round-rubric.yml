version: 1
max_points: 14
weights: {greets: 6, notes: 8}
fail_closed: [no_notes]
notes: 'notes: give 8 for true ones.'
