"""A plain answer, of the size that three hours give."""

import json
import os
import sys
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ENDPOINT = os.environ.get("FREE_ENDPOINT", "").strip()
RECEIPT = Path("receipts/last.json")
receipt_lock = threading.Lock()


def call_model(prompt):
    body = json.dumps({"prompt": prompt}).encode()
    request = urllib.request.Request(ENDPOINT, body, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request, timeout=20) as response:
        return json.load(response)["text"]


def write_receipt(reply):
    with receipt_lock:
        RECEIPT.parent.mkdir(exist_ok=True)
        draft = RECEIPT.with_suffix(".tmp")
        draft.write_text(json.dumps({**reply, "at": time.time()}))
        draft.replace(RECEIPT)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        # The default line holds the query string.
        pass

    def reply(self, status, fields):
        body = json.dumps(fields).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        print(self.command, status)

    def do_POST(self):
        if self.path != "/v1/quote":
            return self.reply(404, {"ok": False, "error": "not found"})
        try:
            prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["prompt"]
        except (ValueError, KeyError, TypeError):
            return self.reply(400, {"ok": False, "error": "send a prompt"})
        try:
            answer = call_model(prompt)
        except (OSError, ValueError, KeyError):
            return self.reply(502, {"ok": False, "error": "the model failed"})
        text = answer[:500]
        reply = {
            "ok": True,
            "text": text,
            "route": "free",
            "bytes_out": len(text.encode()),
            "truncated": len(answer) > 500,
        }
        write_receipt(reply)
        self.reply(200, reply)


if __name__ == "__main__":
    if not ENDPOINT:
        print("FREE_ENDPOINT is required", file=sys.stderr)
        sys.exit(2)
    ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", "8088"))), Handler).serve_forever()
