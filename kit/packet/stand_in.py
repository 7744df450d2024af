"""A stand-in for the model, to work against on your own computer. It needs only Python 3.9.

    python3 stand_in.py                         answers at http://127.0.0.1:9099
    python3 stand_in.py --script 429,long,hang  a 429, then a long answer, and then it stalls
    python3 stand_in.py --text 'Re: ${asked}'   repeats what it was asked
    python3 stand_in.py --piece-ms 200          streams slowly

It logs each reply, and each caller that hangs up early, with the number of calls that are open.
Its answers are scripted, and say so in `model`. The path chooses the format:

    .../chat/completions  OpenAI's style, with streams and response_format, but no tools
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
import math
import secrets
import select
import socket
import socketserver
import struct
import sys
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from typing import Any

STEPS = ["ok", "long", "hang", "drip", "reset", "cut", "garbage"]
DRIP_PAUSE_SECONDS = 0.2
DRIP_STREAM_BYTES = 32
HANG_SECONDS = 3600
PIECE_CHARS = 4
MAX_PIECES = 1000
EVENT_STREAM = "text/event-stream"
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
FORMATS = {
    "date": "2030-01-01",
    "date-time": "2030-01-01T00:00:00Z",
    "email": "scripted@example.com",
    "uri": "https://example.com/",
    "uuid": "00000000-0000-4000-8000-000000000000",
}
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


def answer(path: str, body: dict[str, Any], given: str | None) -> str | dict[str, Any]:
    """The reply in the format of `path`. A `given` text takes the usual one's place."""
    if path.endswith("/chat/completions"):
        return chat(body, given)
    if path.endswith("/v1/complete"):
        field(body, "task", '{"task": "...", "format": "unified_diff"}')
        return DIFF if given is None else given
    if path.endswith("/grade"):
        return grade(field(body, "prompt", '{"task_id": "...", "prompt": "..."}'), given)
    prompt, text = field(body, "prompt", '{"prompt": "..."}'), USUAL if given is None else given
    return {"text": text, "model": MODEL, "usage": {"total_tokens": tokens(prompt, text)}}


def filled(text: str, body: dict[str, Any]) -> str:
    """Puts in what was asked. A text that is a JSON object or array stays one."""
    messages = objects(body.get("messages"))
    fields = [body[name] for name in ["prompt", "task"] if isinstance(body.get(name), str)]
    asked = "\n".join(texts_of(messages[-1]) if messages else fields[:1])
    with contextlib.suppress(ValueError):
        if isinstance(json.loads(text), (dict, list)):
            asked = compact(asked)[1:-1]
    return text.replace("${asked}", asked)


def chat(body: dict[str, Any], given: str | None) -> dict[str, Any]:
    if body.get("tools"):
        raise BadRequest('this stand-in has no "tools": leave it out, or use takehome endpoint')
    texts = [text for message in objects(body.get("messages")) for text in texts_of(message)]
    if not texts:
        raise BadRequest('POST a body like {"messages": [{"role": "user", "content": "..."}]}')
    text = in_format(body.get("response_format")) if given is None else given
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


def texts_of(message: dict[str, Any]) -> list[str]:
    """Content is one text, or a list of parts of which some are text."""
    content = message.get("content")
    parts = [content] + [part.get("text") for part in objects(content)]
    return [part for part in parts if isinstance(part, str)]


def in_format(wanted: object) -> str:
    """The usual answer, as `response_format` asks for it."""
    if not isinstance(wanted, dict) or wanted.get("type") not in ["json_object", "json_schema"]:
        return USUAL
    if wanted["type"] == "json_object":
        return compact({"text": USUAL})
    try:
        schema = wanted.get("json_schema", {}).get("schema", {})
        return compact(example(schema, schema))
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError) as cause:
        raise BadRequest("no value can be made up for this schema; give one with --text") from cause


def example(schema: dict[str, Any], root: dict[str, Any]) -> object:
    """A value that fits a JSON Schema of the usual kind. `root` is what a `$ref` points into."""
    if "$ref" in schema:
        target = root
        for name in schema["$ref"].split("/")[1:]:
            target = target[name]
        return example(target, root)
    for key in ["const", "default"]:
        if schema.get(key) is not None:
            return schema[key]
    for key in ["enum", "examples"]:
        if schema.get(key):
            return schema[key][0]
    for key in ["allOf", "anyOf", "oneOf"]:
        if key in schema:
            shared = {name: value for name, value in schema.items() if name != key}
            return example({**shared, **schema[key][0]}, root)
    kind = schema.get("type")
    if isinstance(kind, list):
        kind = kind[0]
    if kind in ["integer", "number"]:
        return number(schema)
    if kind == "string":
        text = "scripted".ljust(schema.get("minLength", 0), "x")[: schema.get("maxLength")]
        return FORMATS.get(schema.get("format", ""), text)
    if kind == "array":
        items = [example(schema.get("items", {}), root)] * max(1, schema.get("minItems", 0))
        return items[: schema.get("maxItems")]
    if kind == "boolean":
        return True
    if kind == "null":
        return None
    return {name: example(inner, root) for name, inner in schema.get("properties", {}).items()}


def number(schema: dict[str, Any]) -> float:
    """1 if that is allowed, and otherwise a number at the edge or in the middle of the range."""
    above, below = (
        schema.get("exclusiveMinimum", -math.inf),
        schema.get("exclusiveMaximum", math.inf),
    )
    low: float = max(above, schema.get("minimum", above))
    high: float = min(below, schema.get("maximum", below))
    nearest = math.ceil(min(max(1, low), high))
    for value in [nearest, nearest + 1, nearest - 1]:
        if low <= value <= high and above < value < below:
            return value
    return (low + high) / 2


def events(whole: dict[str, Any], options: object) -> list[str]:
    """A chat's reply as server-sent events, in parts. Each part but the first starts with a piece."""
    wants_usage = isinstance(options, dict) and options.get("include_usage") is True
    envelope = {name: whole[name] for name in ["id", "created", "model"]}
    envelope["object"] = "chat.completion.chunk"
    if wants_usage:
        envelope["usage"] = None

    def event(delta: dict[str, Any], reason: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return f"data: {compact({**envelope, 'choices': [choice]})}\n\n"

    text = whole["choices"][0]["message"]["content"]
    length = max(PIECE_CHARS, math.ceil(len(text) / MAX_PIECES))
    parts = [event({"role": "assistant", "content": "", "refusal": None})]
    parts += [event({"content": text[at : at + length]}) for at in range(0, len(text), length)]
    parts[-1] += event({}, "stop")
    if wants_usage:
        parts[-1] += f"data: {compact({**envelope, 'choices': [], 'usage': whole['usage']})}\n\n"
    parts[-1] += "data: [DONE]\n\n"
    return parts


def grade(prompt: str, given: str | None) -> dict[str, Any]:
    calls = [(tool, text) for word, tool, text in TOOLS if word in prompt.lower()]
    tool, text = calls[0] if calls else (None, "You are welcome.")
    if given is not None:
        tool, text = None, given
    meta = {"model": MODEL, "usage": {"total_tokens": tokens(prompt, text)}}
    return {"tool": tool, "answer": text, "provider_meta": meta}


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)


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
    return {"error": {"message": message, "type": kind, "param": None, "code": str(status)}}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    flags: argparse.Namespace
    open_calls: set[Handler] = set()
    step = "ok"

    def do_GET(self) -> None:
        self.reply(404, error(404, "this stand-in takes only POST; its --help lists the formats"))

    def do_POST(self) -> None:
        self.step = next(self.flags.script)
        self.close_connection = True
        self.open_calls.add(self)
        try:
            self.take_step(self.read_json())
        except ConnectionError:
            log("hung_up", open_calls=len(self.open_calls - {self}))
        finally:
            self.open_calls.discard(self)

    def take_step(self, body: dict[str, Any]) -> None:
        if self.step == "hang":
            self.wait(HANG_SECONDS)
            return
        if self.step == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.rfile.close()
            self.connection.close()
            return
        self.wait(self.flags.after_ms / 1000)
        is_stream = self.route().endswith("/chat/completions") and body.get("stream") is True
        status, content = self.content(body)
        if not is_stream or status >= 300 or not content:
            self.reply(status, content)
        elif isinstance(content, dict) and "choices" in content:
            self.send(status, EVENT_STREAM, events(content, body.get("stream_options")))
        else:
            data = content.strip() if isinstance(content, str) else compact(content)
            self.send(status, EVENT_STREAM, [f"data: {data}\n\ndata: [DONE]\n\n"])

    def content(self, body: dict[str, Any]) -> tuple[int, str | dict[str, Any]]:
        if self.step == "garbage":
            return 200, GARBAGE
        if self.step == "204":
            return 204, ""
        if self.step.isdigit() and self.step != "200":
            return int(self.step), error(int(self.step), "a scripted failure")
        given = None if self.flags.text is None else filled(self.flags.text, body)
        try:
            return 200, answer(self.route(), body, LONG if self.step == "long" else given)
        except BadRequest as cause:
            self.step = "ok"
            return 400, error(400, str(cause))

    def route(self) -> str:
        return self.path.split("?")[0].rstrip("/")

    def wait(self, seconds: float) -> None:
        """Raises ConnectionError as soon as the caller hangs up."""
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            is_readable = select.select([self.connection], [], [], left)[0]
            if is_readable and not self.connection.recv(4096):
                raise ConnectionError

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

    def reply(self, status: int, content: str | dict[str, Any]) -> None:
        if isinstance(content, dict):
            self.send(status, "application/json", [compact(content)])
        else:
            kind = "text/html" if self.step == "garbage" else "text/plain; charset=utf-8"
            self.send(status, kind, [content])

    def send(self, status: int, kind: str, texts: list[str]) -> None:
        """Sends the first of `texts` with the head, and each of the others after a pause."""
        parts = [text.encode(errors="replace") for text in texts]
        data, pause = b"".join(parts), self.flags.piece_ms / 1000
        is_chunked = False
        if self.step == "drip":
            size, pause = DRIP_STREAM_BYTES if kind == EVENT_STREAM else 1, DRIP_PAUSE_SECONDS
            parts = [b""] + [data[at : at + size] for at in range(0, len(data), size)]
        elif self.step == "cut":
            parts = [data[: len(data) // 2]]
        elif pause and kind == EVENT_STREAM and self.request_version != "HTTP/1.0":
            # Some clients hold back a body of known length until all of it has come.
            is_chunked = True
            parts = [b"%x\r\n%s\r\n" % (len(part), part) for part in parts]
            parts[-1] += b"0\r\n\r\n"
        self.send_head(status, kind, None if is_chunked else len(data))
        for part in parts[:-1]:
            self.wfile.write(part)
            self.wait(pause)
        self.open_calls.discard(self)
        self.wfile.write(parts[-1])

    def send_head(self, status: int, kind: str, length: int | None) -> None:
        request_id, path = f"req-{secrets.token_hex(6)}", self.path.split("?")[0]
        open_calls = len(self.open_calls)
        log("request", request_id=request_id, path=path, status=status, open_calls=open_calls)
        self.send_response_only(status)
        self.send_header("Content-Type", kind)
        if length is None:
            self.send_header("Transfer-Encoding", "chunked")
        else:
            self.send_header("Content-Length", str(length))
        self.send_header("Connection", "close")
        self.send_header("X-Request-Id", request_id)
        self.send_header("X-Model", MODEL)
        self.end_headers()


class Server(socketserver.ThreadingTCPServer):
    """Not http.server's own, which first looks up this computer's name, slowly on a Mac."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 1024


def log(event: str, **fields: object) -> None:
    sys.stderr.write(json.dumps({"event": event, **fields}) + "\n")


def parse_script(script: str) -> Iterator[str]:
    steps = [step.strip() for step in script.split(",")]
    for step in steps:
        if step not in STEPS and step not in map(str, range(200, 600)):
            known = ", ".join(["a status from 200 to 599", *STEPS])
            raise argparse.ArgumentTypeError(f'no step is called "{step}"; there are: {known}')
    return itertools.chain(steps, itertools.repeat(steps[-1]))


def milliseconds(text: str) -> int:
    if not text.isdigit() or int(text) > HANG_SECONDS * 1000:
        raise argparse.ArgumentTypeError(f"give a whole number from 0 to 3600000, not {text}")
    return int(text)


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
    parser.add_argument(
        "--text",
        help="the answer; ${asked} in it stands for the call's last message, or its prompt or task",
    )
    for flag, what in [("--after-ms", "each reply"), ("--piece-ms", "each piece of a stream")]:
        parser.add_argument(
            flag, type=milliseconds, default=0, metavar="N", help=f"wait this long before {what}"
        )
    flags = Handler.flags = parser.parse_args()
    try:
        server = Server(("127.0.0.1", flags.port), Handler)
    except (OSError, OverflowError) as cause:
        sys.exit(f"cannot bind 127.0.0.1:{flags.port}: {cause}; see --port")
    log("listening", addr=f"127.0.0.1:{server.server_address[1]}", answers=MODEL)
    with server, contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    main()
