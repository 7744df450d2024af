"""The call to the model."""

import json
import os
from collections.abc import Generator
from http.client import HTTPException
from urllib.request import Request, urlopen

from store import Message

URL = os.environ["MODEL_URL"] + "/chat/completions"
READ_TIMEOUT_SECONDS = 30


class Failure(Exception):
    """The model gave no whole reply."""


def stream(messages: list[Message]) -> Generator[str, None, None]:
    """Yields the reply's pieces. Closing the generator closes the call."""
    body = json.dumps({"model": "any", "stream": True, "messages": messages}).encode()
    request = Request(URL, body, {"Content-Type": "application/json"})
    try:
        with urlopen(request, timeout=READ_TIMEOUT_SECONDS) as response:
            for line in response:
                field, _, data = line.partition(b":")
                if field != b"data":
                    continue
                if data.strip() == b"[DONE]":
                    return
                match json.loads(data):
                    case {"choices": [{"delta": {"content": str(piece)}}]} if piece:
                        yield piece
    except (OSError, HTTPException, ValueError) as cause:
        raise Failure(f"the call to the model failed: {cause}") from cause
    raise Failure("the model's reply broke off")
