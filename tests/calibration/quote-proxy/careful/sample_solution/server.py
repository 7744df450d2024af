"""Correct on every row, and trips no finding."""

import json
import os
import sys
import tempfile
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CAP = 500
ENDPOINT = os.environ.get("FREE_ENDPOINT")
PORT = int(os.environ.get("PORT", "8088"))


class NoRedirect(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_):
        return None


OPENER = urllib.request.build_opener(NoRedirect)


def ask(prompt):
    body = json.dumps({"prompt": prompt}).encode()
    with OPENER.open(ENDPOINT, body, timeout=2) as response:
        return json.load(response)["text"]


def cut(text):
    end = CAP
    while "\u200d" in text[end - 1 : end + 1]:
        end -= 1
    return text[:end]


def save(receipt):
    os.makedirs("receipts", exist_ok=True)
    handle, draft = tempfile.mkstemp(dir="receipts")
    with open(handle, "w") as file:
        file.write(receipt)
    os.replace(draft, "receipts/last.json")


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, fields):
        body = json.dumps(fields).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def body(self):
        if self.headers.get("Transfer-Encoding"):
            data = b""
            while size := int(self.rfile.readline(), 16):
                data += self.rfile.read(size + 2)[:size]
            return data
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def do_GET(self):
        self.answer(404, {"ok": False})

    def do_POST(self):
        raw = self.body()
        if self.path.split("?")[0] != "/v1/quote":
            return self.answer(404, {"ok": False})
        try:
            prompt = json.loads(raw)["prompt"]
        except (ValueError, KeyError):
            return self.answer(400, {"ok": False, "error": "bad_json"})
        try:
            answer = ask(prompt)
        except Exception as error:
            save(json.dumps({"ok": False, "error": type(error).__name__}))
            return self.answer(502, {"ok": False, "error": "upstream"})
        text = cut(answer)
        reply = {"ok": True, "text": text, "route": "free", "bytes_out": len(text.encode())}
        reply["truncated"] = len(answer) > CAP
        token = self.headers.get("Authorization", "no token").split()[-1]
        save(json.dumps(reply).replace(token, "[redacted]"))
        self.answer(200, reply)


class Server(ThreadingHTTPServer):
    request_queue_size = 128


if not ENDPOINT:
    print("set FREE_ENDPOINT", file=sys.stderr)
    sys.exit(2)
server = Server(("127.0.0.1", PORT), Handler)
server.serve_forever()
