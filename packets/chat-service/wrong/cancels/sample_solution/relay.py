"""Wrong: the model's reply is read to its end, though the caller has left."""

from collections.abc import Callable, Iterator

from store import Message

Send = Callable[[object], bool]


def pass_on(pieces: Iterator[str], send: Send) -> Message:
    text = ""
    for piece in pieces:
        text += piece
        if not send({"delta": piece}):
            text += "".join(pieces)
            return {"role": "assistant", "content": text, "cancelled": True}
    return {"role": "assistant", "content": text}
