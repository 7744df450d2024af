"""Wrong: the counter starts again after a crash."""

import itertools

counter = itertools.count(1)


def new() -> str:
    return str(next(counter))
