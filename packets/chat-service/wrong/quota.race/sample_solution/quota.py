"""Wrong: only finished turns are counted, so simultaneous messages all get through."""

import os

import store

LIMIT = int(os.environ["MESSAGE_QUOTA"])


def take(user: str) -> bool:
    with store.lock:
        own = [each for each in store.conversations.values() if each.owner == user]
    return sum(len(each.messages) // 2 for each in own) < LIMIT
