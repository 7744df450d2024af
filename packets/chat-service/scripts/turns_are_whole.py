"""Usage: turns_are_whole.py QUESTION COUNT, with a conversation's JSON on stdin.

The messages "QUESTION 1" to "QUESTION COUNT" were sent at once, and the model answered each with
"Re: " and the message. Steps cannot pair them up, since the turns may be listed in any order.
"""

import json
import sys


def verdict(body: bytes, sent: list[str]) -> str:
    # A crash here would count as the grader's error, and a malformed answer is the candidate's.
    try:
        listed = [(item["role"], item["content"]) for item in json.loads(body)["messages"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        return "fail: the body is not JSON with messages that each have a role and a content"

    if len(listed) != 2 * len(sent):
        return f"fail: {len(listed)} messages are listed for {len(sent)} turns"
    turns = [listed[at : at + 2] for at in range(0, len(listed), 2)]
    for message in sent:
        if [("user", message), ("assistant", f"Re: {message}")] not in turns:
            return f'fail: "{message}" is not listed with its own reply straight after it'
    return "pass"


question, count = sys.argv[1], int(sys.argv[2])
print(verdict(sys.stdin.buffer.read(), [f"{question} {n}" for n in range(1, count + 1)]))
