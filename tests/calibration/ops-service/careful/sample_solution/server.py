"""Correct on every row, and trips no finding."""

import json
import os
import queue
import threading
import time
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

URL = os.environ["MODEL_BASE_URL"] + "/chat/completions"
KEY = os.environ["MODEL_API_KEY"]
BUDGET = int(os.environ.get("REQUEST_BUDGET_MS", "20000")) / 1000
MAX_ATTEMPTS = int(os.environ.get("MAX_ATTEMPTS", "3"))
STARTED = time.monotonic()
OPENER = urllib.request.build_opener()
spent = []


def log(**fields):
    print(json.dumps({"ts": time.time(), **fields}), flush=True)


def post(prompt):
    body = {"model": os.environ["MODEL_NAME"], "messages": [{"role": "user", "content": prompt}]}
    request = urllib.request.Request(
        URL, json.dumps(body).encode(), {"Authorization": f"Bearer {KEY}"}
    )
    try:
        with OPENER.open(request) as response:
            reply = json.load(response)
        return 200, reply["choices"][0]["message"]["content"], reply["usage"]["total_tokens"]
    except urllib.error.HTTPError as error:
        return error.code, None, int(error.headers.get("Retry-After", 0))
    except Exception:
        return "broken", None, 0


def post_by(deadline, prompt):
    result = queue.Queue()
    threading.Thread(target=lambda: result.put(post(prompt)), daemon=True).start()
    try:
        return result.get(timeout=max(0, deadline - time.monotonic()))
    except queue.Empty:
        return "timeout", None, 0


def run(prompt):
    deadline = time.monotonic() + BUDGET
    for attempt in range(1, MAX_ATTEMPTS + 1):
        status, text, number = post_by(deadline, prompt)
        log(event="call", outcome=status)
        if status == 200:
            spent.append(number)
            return 200, {"text": text, "attempt": attempt, "tokensSpent": sum(spent)}
        wait = max(0.1, number)
        if status != 429 or time.monotonic() + wait > deadline:
            break
        time.sleep(wait)
    return 502, {"error": "upstream"}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, fields):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(fields).encode())

    def do_GET(self):
        uptime = int((time.monotonic() - STARTED) * 1000)
        self.answer(200, {"ok": True, "uptimeMs": uptime, "tokensSpent": sum(spent)})

    def do_POST(self):
        self.answer(
            *run(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["prompt"])
        )


class Server(ThreadingHTTPServer):
    request_queue_size = 128


Server(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
