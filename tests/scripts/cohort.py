#!/usr/bin/env python3
"""Times the grader, and checks that its statuses hold. Needs Node and bubblewrap.

one     one Python submission, five times
thirty  thirty zipped submissions together, and then one at a time
beside  those thirty, and the FastAPI example, with this grader and the one that OTHER_TAKEHOME names
growth  rounds of 30 and of 300 small submissions, so that the round's own cost shows
seeds   right and subtly wrong submissions with twenty seeds, beside a busy loop for each core
chat    chat-service's sample and its Node answer with twenty seeds, beside the same loops
"""

import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import ROOT, Server, build

EXAMPLES = ROOT / "tests/calibration/quote-proxy"
TAKEHOME = build() / "takehome"
RENAME = 'os.replace(draft, "receipts/last.json")'
# A name, an example, and an edit to the `careful` one.
KINDS = [
    (name, name, None)
    for name in ["plain", "node-utf16", "careful", "node-graphemes", "late-receipt"]
] + [
    (
        "unlinks",
        "careful",
        (RENAME, f'__import__("pathlib").Path("receipts/last.json").unlink(True); {RENAME}'),
    ),
    ("renames-unflushed", "careful", (RENAME, f"    {RENAME}")),
    (
        "binds-first",
        "careful",
        (
            "if not ENDPOINT:",
            'Server(("127.0.0.1", PORT), Handler).server_close()\nif not ENDPOINT:',
        ),
    ),
]


def zipped(folder, count):
    for index in range(count):
        name, example, edit = KINDS[index % len(KINDS)]
        copy = shutil.copytree(EXAMPLES / example, Path(folder) / f"{index:02}-{name}")
        if edit:
            source = copy / "sample_solution/server.py"
            source.write_text(source.read_text().replace(*edit))
        yield shutil.make_archive(copy, "zip", copy)


def grade(*words, grader=TAKEHOME):
    """Returns the seconds taken, and each submission's statuses."""
    began = time.monotonic()
    ran = subprocess.run(
        [grader, "grade", "--json", "--sandbox", "require", *words],
        stdout=subprocess.PIPE,
        check=False,
    )
    assert ran.returncode in (0, 1), ran
    statuses = {
        result["submission"]: {
            name: part["status"] for name, part in (result["rows"] | result["gates"]).items()
        }
        for result in map(json.loads, ran.stdout.splitlines())
    }
    return time.monotonic() - began, statuses


@contextlib.contextmanager
def busy_cores():
    with contextlib.ExitStack() as loops:
        for _ in range(os.cpu_count()):
            loops.enter_context(Server(["sh", "-c", "while :; do :; done"]))
        yield


def one(_):
    return f"median {statistics.median(grade(EXAMPLES / 'plain')[0] for _ in range(5)):.1f} s"


def thirty(folder):
    zips = list(zipped(folder, 30))
    (together, statuses), (in_turn, expected) = grade(*zips), grade(*zips, "--jobs", "1")
    assert statuses == expected and len(statuses) == 30
    return f"{together:.0f} s together and {in_turn:.0f} s one at a time, with the same statuses"


def beside(folder):
    # With a run.sh and a requirements.txt, so that any release can start it.
    fastapi = shutil.copytree(EXAMPLES / "fastapi", Path(folder) / "fastapi")
    (fastapi / "sample_solution/pyproject.toml").unlink()
    (fastapi / "sample_solution/requirements.txt").write_text("fastapi\nhttpx\nuvicorn\n")
    start = 'exec python3 -m uvicorn app.main:app --port "$PORT"\n'
    (fastapi / "sample_solution/run.sh").write_text(start)
    said = []
    for name, paths in [("FastAPI", [fastapi]), ("thirty", list(zipped(folder, 30)))]:
        theirs, expected = grade(*paths, grader=os.environ["OTHER_TAKEHOME"])
        ours, statuses = grade(*paths)
        assert statuses == expected
        said.append(f"{name} {ours:.0f} s against {theirs:.0f} s, or {ours / theirs:.0%}")
    return "; ".join(said)


def growth(folder):
    packet, seconds = ROOT / "tests/formats/round-2/packet", {}
    for count in (30, 300):
        paths = [Path(folder) / f"inbox-{count}/c{index}" for index in range(count)]
        for path in paths:
            path.mkdir(parents=True)
            (path / "run.sh").write_text("echo hello\n")
            (path / "FAILURES.md").write_text(f"{path.name} greets everyone alike.\n" * 100)
        out = Path(folder) / f"round-{count}"
        seconds[count], statuses = grade(*paths, "--packet", packet, "--out", out)
        assert len(statuses) == count == len((out / "scores.csv").read_text().splitlines()) - 1
    return (
        f"{seconds[30]:.1f} s and {seconds[300]:.1f} s, or {seconds[300] / seconds[30]:.1f} times"
    )


def seeds(folder):
    zips = list(zipped(folder, len(KINDS)))
    _, expected = grade(*zips)
    assert sum("fail" in statuses.values() for statuses in expected.values()) == 3
    with busy_cores():
        for seed in range(20):
            _, statuses = grade(*zips, "--seed", str(seed))
            assert statuses == expected, (
                seed,
                [item for item in statuses.items() if item not in expected.items()],
            )
    return f"{len(zips)} submissions kept their statuses over 20 seeds"


def chat(folder):
    packet, sample = ROOT / "packets/chat-service", Path(folder) / "python"
    shutil.copytree(packet / "sample_solution", sample / "sample_solution")
    shutil.copy(packet / "FAILURES.md", sample)
    node = ROOT / "tests/calibration/chat-service/node"
    with busy_cores():
        for seed in range(20):
            _, statuses = grade(sample, node, "--packet", packet, "--seed", str(seed))
            assert len(statuses) == 2, (seed, statuses)
            for name, rows in statuses.items():
                assert rows.pop("failures_doc") == "review", (seed, name)
                assert set(rows.values()) == {"pass"}, (seed, name, rows)
    return "the Python and Node answers got every machine point with each of 20 seeds"


if __name__ == "__main__":
    runs = {run.__name__: run for run in [one, thirty, beside, growth, seeds, chat]}
    if set(sys.argv[1:]) - set(runs):
        sys.exit(__doc__)
    for chosen in sys.argv[1:] or ["one", "thirty", "seeds"]:
        with tempfile.TemporaryDirectory() as scratch:
            print(f"{chosen}: {runs[chosen](scratch)}", flush=True)
