"""How many messages each user has sent."""

import os
import threading
from collections import Counter

import disk

LIMIT = int(os.environ["MESSAGE_QUOTA"])
lock = threading.Lock()
used: Counter[str] = Counter(disk.read("quota.json"))


def take(user: str) -> bool:
    """Counts a message, unless the user has none left."""
    with lock:
        if used[user] >= LIMIT:
            return False
        used[user] += 1
        disk.write("quota.json", used)
    return True
