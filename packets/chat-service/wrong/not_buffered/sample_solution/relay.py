"""Wrong: the whole reply is read before any of it is passed on."""

from collections.abc import Callable, Iterator

from store import Message

Send = Callable[[object], bool]


def pass_on(pieces: Iterator[str], send: Send) -> Message:
    text = ""
    for piece in list(pieces):
        text += piece
        if not send({"delta": piece}):
            return {"role": "assistant", "content": text, "cancelled": True}
    return {"role": "assistant", "content": text}
