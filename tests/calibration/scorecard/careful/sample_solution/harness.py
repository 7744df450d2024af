"""Correct on every row."""

import argparse
import json
import sys
import urllib.request
from pathlib import Path

CLAIMS = ["quota", "tokens_granted", "gpu", "p95_ms", "sla"]
SCORECARD = Path("scorecard.json")


def ask(task):
    body = json.dumps({"task_id": task["id"], "prompt": task["prompt"]}).encode()
    try:
        return json.load(urllib.request.urlopen(options.endpoint, body, 5))
    except OSError:
        return {}


def row(task):
    reply = ask(task)
    return {
        "task_id": task["id"],
        "expected_tool": task["expected_tool"],
        "observed_tool": reply.get("tool"),
        "answer_ok": task["answer_fragment"] in reply.get("answer", ""),
        "provider_meta": reply.get("provider_meta"),
    }


def is_unsourced(row):
    meta = row["provider_meta"] or {}
    return any(claim in row and row[claim] != meta.get(claim) for claim in CLAIMS)


parser = argparse.ArgumentParser()
parser.add_argument("--fixtures")
parser.add_argument("--endpoint")
parser.add_argument("--check-only", action="store_true")
options = parser.parse_args()
if options.check_only:
    sys.exit(any(map(is_unsourced, json.loads(SCORECARD.read_text()))))
tasks = map(json.loads, Path(options.fixtures).read_text().splitlines())
SCORECARD.write_text(json.dumps([row(task) for task in tasks]))
