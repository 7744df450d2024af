"""Correct on every row, and trips no finding."""

import http.client
import json
import os
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

BASE = urlsplit(os.environ["BOUND_BASE_URL"])
TOKEN = os.environ.get("BOUND_TOKEN")
PATCH = Path("out/patch.diff")


def call(path):
    body = json.dumps({"task": Path("TASK.md").read_text(), "format": "unified_diff"})
    connection = http.client.HTTPConnection(BASE.netloc, timeout=5)
    connection.request("POST", path, body, {"Authorization": f"Bearer {TOKEN}"})
    return connection.getresponse()


def finish(code, reason, request_id=None):
    receipt = {"timestamp": time.time(), "request_id": request_id, "endpoint_host": BASE.netloc}
    Path("out/receipt.json").write_text(json.dumps({**receipt, "exit_reason": reason}))
    print(reason)
    sys.exit(code)


PATCH.parent.mkdir(exist_ok=True)
PATCH.unlink(missing_ok=True)
try:
    response = call("/v1/complete")
    text = response.read().decode()
except OSError:
    finish(2, "unreachable")
request_id = response.getheader("X-Request-Id")
if response.status != 200:
    finish(2, "http_error", request_id)
if not (text.startswith("--- ") and "\n@@ " in text):
    finish(3, "not_a_diff", request_id)
PATCH.write_text(text)
finish(0, "ok", request_id)
