"""Wrong: each piece is trimmed, so words run together."""

from collections.abc import Callable, Iterator

from store import Message

Send = Callable[[object], bool]


def pass_on(pieces: Iterator[str], send: Send) -> Message:
    text = ""
    for piece in pieces:
        text += piece
        if not send({"delta": piece.strip()}):
            return {"role": "assistant", "content": text, "cancelled": True}
    return {"role": "assistant", "content": text}
