"""A counter-example: the model sees the addresses."""

import json
import os
import re
import sys
import urllib.request
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MAX_SUMMARY_CHARS = 140
MAX_TICKET_CHARS = 2000
# Room for the longest ticket with every character escaped.
MAX_BODY_BYTES = 64 * 1024
ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(\.[\w-]+)+")
MODEL_URL = os.environ.get("SUMMARY_URL", "").strip()

Reply = tuple[int, dict[str, object]]


def ask_model(ticket: str) -> str:
    body = json.dumps({"prompt": f"Summarise this support ticket in one line:\n{ticket}"})
    call = urllib.request.Request(MODEL_URL, body.encode(), {"Content-Type": "application/json"})
    with urllib.request.urlopen(call, timeout=10) as response:
        text = json.load(response)["text"]
    if not isinstance(text, str):
        raise TypeError("the model's text is no string")
    return text


def summarise(body: bytes) -> Reply:
    try:
        ticket = json.loads(body)["ticket"]
    except (ValueError, KeyError, TypeError):
        ticket = None
    if not isinstance(ticket, str):
        return 400, {"error": 'send {"ticket": "some text"}'}
    if len(ticket) > MAX_TICKET_CHARS:
        return 413, {"error": "the ticket is over 2,000 characters"}
    try:
        text = ask_model(ticket)
    except (OSError, HTTPException, ValueError, KeyError, TypeError):
        return 502, {"error": "the model gave no summary"}
    return 200, {"summary": text[:MAX_SUMMARY_CHARS], "clipped": len(text) > MAX_SUMMARY_CHARS}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        """The usual log has each request's URL, which could hold an address."""

    def route(self) -> Reply:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            return 411, {"error": "send a Content-Length"}
        if int(length) > MAX_BODY_BYTES:
            return 413, {"error": "the body is over 64 KiB"}
        body = self.rfile.read(int(length))
        if self.path != "/tickets/summary":
            return 404, {"error": "use /tickets/summary"}
        return summarise(body)

    def do_POST(self) -> None:
        status, fields = self.route()
        body = json.dumps(fields).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    if not MODEL_URL:
        print("set SUMMARY_URL to the model's URL", file=sys.stderr)
        sys.exit(2)
    port = int(os.environ.get("PORT", "8090"))
    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()
