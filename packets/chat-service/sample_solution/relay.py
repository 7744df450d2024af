"""Passes each piece on as it comes, until the reply ends or the caller leaves."""

from collections.abc import Callable, Iterator

from store import Message

Send = Callable[[object], bool]


def pass_on(pieces: Iterator[str], send: Send) -> Message:
    text = ""
    for piece in pieces:
        text += piece
        if not send({"delta": piece}):
            return {"role": "assistant", "content": text, "cancelled": True}
    return {"role": "assistant", "content": text}
