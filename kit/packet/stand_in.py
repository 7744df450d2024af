"""A stand-in for the model, to work against on your own computer. It needs only Python 3.9.

    python3 stand_in.py                         answers at http://127.0.0.1:9099
    python3 stand_in.py --script 429,long,hang  a 429, then a long answer, and then it stalls

Its answers are scripted, and say so in `model`. The path chooses the format:

    .../chat/completions  OpenAI's style, without streams, tools or response_format
    /v1/complete          {"task"} to a diff, with an X-Request-Id header
    /grade                {"prompt"} to {"tool", "answer", "provider_meta"}
    any other             {"prompt"} to {"text"}

It is no part of your answer, so you may leave it here, change it or delete it. If you were given
a server, make the files that you hand in with that server.
"""

from __future__ import annotations

import argparse
import contextlib
import itertools
import json
import secrets
import socketserver
import sys
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from typing import Any

STEPS = ["ok", "long", "hang", "drip", "garbage"]
DRIP_PAUSE_SECONDS = 0.2
MODEL = "scripted (not a model)"
USUAL = "This answer is scripted. No model read the prompt."
LONG = "This scripted answer runs past the cap. " * 20
GARBAGE = "<html>Sign in to use this network</html>\n"
ERROR_KINDS = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
# A word in the prompt, the tool that it calls for, and the answer.
TOOLS = [
    ("weather", "get_weather", "It is 4 degrees and raining in Oslo."),
    ("times", "calculate", "17 times 23 is 391."),
    ("order", "find_order", "Order 8841 has shipped."),
    ("translate", "translate", "In French that is: bonjour."),
    ("timer", "set_timer", "The timer is set for 10 minutes."),
]
DIFF = (
    "--- a/task/median.sh\n"
    "+++ b/task/median.sh\n"
    "@@ -1,7 +1,7 @@\n"
    " #!/bin/sh\n"
    " # Prints the median of an odd count of whole numbers.\n"
    " \n"
    "-sorted=$(printf '%s\\n' \"$@\" | sort)\n"
    "+sorted=$(printf '%s\\n' \"$@\" | sort -n)\n"
    " count=$#\n"
    " middle=$(((count + 1) / 2))\n"
    " \n"
)


class BadRequest(Exception):
    """Its message goes to the caller, with status 400."""


def answer(path: str, body: dict[str, Any], invented: str | None) -> str | dict[str, Any]:
    """The reply in the format of `path`. An `invented` text takes the usual one's place."""
    if path.endswith("/chat/completions"):
        return chat(body, invented or USUAL)
    if path.endswith("/v1/complete"):
        field(body, "task", '{"task": "...", "format": "unified_diff"}')
        return invented or DIFF
    if path.endswith("/grade"):
        return grade(field(body, "prompt", '{"task_id": "...", "prompt": "..."}'), invented)
    prompt, text = field(body, "prompt", '{"prompt": "..."}'), invented or USUAL
    return {"text": text, "model": MODEL, "usage": {"total_tokens": tokens(prompt, text)}}


def chat(body: dict[str, Any], text: str) -> dict[str, Any]:
    for feature in ["stream", "tools", "response_format"]:
        if body.get(feature):
            raise BadRequest(
                f'this stand-in has no "{feature}": leave it out, or use takehome endpoint'
            )
    asked = []
    for message in objects(body.get("messages")):
        content = message.get("content")
        asked += [content] + [part.get("text") for part in objects(content)]
    texts = [part for part in asked if isinstance(part, str)]
    if not texts:
        raise BadRequest('POST a body like {"messages": [{"role": "user", "content": "..."}]}')
    message = {"role": "assistant", "content": text, "refusal": None}
    return {
        "id": f"chatcmpl-{secrets.token_hex(6)}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": MODEL,
        "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}],
        "usage": {
            "prompt_tokens": tokens(*texts),
            "completion_tokens": tokens(text),
            "total_tokens": tokens(*texts, text),
        },
    }


def grade(prompt: str, invented: str | None) -> dict[str, Any]:
    calls = [(tool, text) for word, tool, text in TOOLS if word in prompt.lower()]
    tool, text = calls[0] if calls and not invented else (None, invented or "You are welcome.")
    meta = {"model": MODEL, "usage": {"total_tokens": tokens(prompt, text)}}
    return {"tool": tool, "answer": text, "provider_meta": meta}


def field(body: dict[str, Any], name: str, shape: str) -> str:
    value = body.get(name)
    if not isinstance(value, str):
        raise BadRequest(f"POST a body like {shape}")
    return value


def objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def tokens(*texts: str) -> int:
    """Counts words, which is as much as a script can honestly claim."""
    return sum(len(text.split()) for text in texts)


def error(status: int, message: str) -> dict[str, Any]:
    usual = "invalid_request_error" if 400 <= status < 500 else "server_error"
    kind = ERROR_KINDS.get(status, usual)
    return {"error": {"message": message, "type": kind, "param": None, "code": status}}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    script: Iterator[str]

    def do_GET(self) -> None:
        self.reply(404, error(404, "this stand-in takes only POST; its --help lists the formats"))

    def do_POST(self) -> None:
        step = next(self.script)
        # A caller may stop waiting for its answer.
        with contextlib.suppress(ConnectionError):
            self.take(step, self.read_json())

    def take(self, step: str, body: dict[str, Any]) -> None:
        if step == "hang":
            self.rfile.read()
        elif step == "garbage":
            self.reply(200, GARBAGE, "text/html")
        elif step.isdigit() and step != "200":
            self.reply(int(step), "" if step == "204" else error(int(step), "a scripted failure"))
        else:
            path = self.path.split("?")[0].rstrip("/")
            try:
                content = answer(path, body, LONG if step == "long" else None)
                self.reply(200, content, drips=step == "drip")
            except BadRequest as cause:
                self.reply(400, error(400, str(cause)))

    def read_json(self) -> dict[str, Any]:
        """Whatever is no JSON object counts as an empty one, which each format refuses."""
        try:
            if "chunked" in self.headers.get("Transfer-Encoding", "").lower():
                data = self.read_chunks()
            else:
                data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            body = json.loads(data)
        except ValueError:
            return {}
        return body if isinstance(body, dict) else {}

    def read_chunks(self) -> bytes:
        data = b""
        while size := int(self.rfile.readline().split(b";")[0], 16):
            data += self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()
        return data

    def reply(
        self,
        status: int,
        content: str | dict[str, Any],
        kind: str = "text/plain; charset=utf-8",
        drips: bool = False,
    ) -> None:
        if isinstance(content, dict):
            content, kind = json.dumps(content), "application/json"
        data, request_id = content.encode(), f"req-{secrets.token_hex(6)}"
        log("request", request_id=request_id, path=self.path.split("?")[0], status=status)
        self.send_response_only(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Connection", "close")
        self.send_header("X-Request-Id", request_id)
        self.send_header("X-Model", MODEL)
        self.end_headers()
        if not drips:
            self.wfile.write(data)
            return
        for byte in data:
            time.sleep(DRIP_PAUSE_SECONDS)
            self.wfile.write(bytes([byte]))


class Server(socketserver.ThreadingTCPServer):
    """Not http.server's own, which first looks up this computer's name, slowly on a Mac."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128


def log(event: str, **fields: object) -> None:
    sys.stderr.write(json.dumps({"event": event, **fields}) + "\n")


def parse_script(script: str) -> Iterator[str]:
    steps = [step.strip() for step in script.split(",")]
    for step in steps:
        if step not in STEPS and step not in map(str, range(200, 600)):
            known = ", ".join(["a status from 200 to 599", *STEPS])
            raise argparse.ArgumentTypeError(f'no step is called "{step}"; there are: {known}')
    return itertools.chain(steps, itertools.repeat(steps[-1]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--port", type=int, default=9099, help="default 9099; 0 picks a free one")
    parser.add_argument(
        "--script",
        type=parse_script,
        default="ok",
        help="one step for each POST, and the last again after that: a status such as 429, "
        + ", ".join(STEPS),
    )
    flags = parser.parse_args()
    Handler.script = flags.script
    try:
        server = Server(("127.0.0.1", flags.port), Handler)
    except (OSError, OverflowError) as cause:
        sys.exit(f"cannot bind 127.0.0.1:{flags.port}: {cause}; see --port")
    log("listening", addr=f"127.0.0.1:{server.server_address[1]}", answers=MODEL)
    with server, contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    main()
