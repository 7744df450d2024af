#!/bin/sh
# Written to be run from the root, and without exec.
python3 sample_solution/lib/service.py
