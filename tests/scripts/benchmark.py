#!/usr/bin/env python3
"""Measures quote-proxy beside its peers, on loopback. Needs wrk, nginx, bubblewrap and pip.

The peers do different jobs: nginx reads no JSON and keeps no receipt, the Python example never
syncs its receipt, and LiteLLM routes among a hundred providers.
"""

import argparse
import contextlib
import json
import os
import random
import socket
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from harness import (
    KEY,
    ROOT,
    Server,
    build,
    free_port,
    instant_model,
    nginx,
    request,
    venv,
    wait_for,
    wrk,
)

QUOTE = ("/v1/quote", {"prompt": "Why is the sky blue?"})
CHAT = (
    "/v1/chat/completions",
    {"model": "fixed", "messages": [{"role": "user", "content": "Why is the sky blue?"}]},
)
LITELLM = ("litellm", "litellm[proxy]==1.108.22")
ALONE, CEILING = "the endpoint alone", "nginx, keep-alive to the endpoint"


def peers(folder, model_port, with_litellm):
    """Each name with its request, and a function that starts it on a port."""
    model, proxy = f"127.0.0.1:{model_port}", build() / "quote-proxy"
    plain = ROOT / "tests/calibration/quote-proxy/plain/sample_solution/app.py"

    def reverse_proxy(port, keep_alive):
        pool, reuse = (
            ("keepalive 128;", 'proxy_http_version 1.1; proxy_set_header Connection "";')
            if keep_alive
            else ("", "")
        )
        server = f"server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass http://model; {reuse} }} }}"
        return nginx(folder, f"upstream model {{ server {model}; {pool} }} {server}")

    def ours(**more):
        return QUOTE, lambda port: Server(
            [proxy], FREE_ENDPOINT=f"http://{model}/v1", PORT=port, **more
        )

    found = {
        CEILING: (CHAT, lambda port: reverse_proxy(port, True)),
        "nginx, its defaults": (CHAT, lambda port: reverse_proxy(port, False)),
        "quote-proxy": ours(),
        "quote-proxy, WORKERS=100": ours(WORKERS=100),
        "plain Python example": (
            QUOTE,
            lambda port: Server(
                [sys.executable, plain], FREE_ENDPOINT=f"http://{model}/", PORT=port
            ),
        ),
    }
    if with_litellm:
        config = Path(folder) / f"litellm-{model_port}.yaml"
        parameters = {
            "model": "openai/fixed",
            "api_base": f"http://{model}/v1",
            "api_key": "placeholder",
        }
        config.write_text(
            json.dumps({"model_list": [{"model_name": "fixed", "litellm_params": parameters}]})
        )
        command = [
            venv(*LITELLM) / "litellm",
            "--config",
            config,
            "--host",
            "127.0.0.1",
            "--port",
        ]
        found["LiteLLM"] = (
            CHAT,
            lambda port: Server(
                [*command, port], LITELLM_LOCAL_MODEL_COST_MAP=True, LITELLM_MASTER_KEY=KEY
            ),
        )
    return found


def measure(call, start, loads, seconds):
    """Start-up runs until the first answer, so it includes one call to the model."""
    port, began = free_port(), time.monotonic()
    with start(port) as server:
        wait_for(lambda: request(port, *call)[0] == 200)
        start_ms = (time.monotonic() - began) * 1000
        figures = {load: wrk(port, *call, load, seconds) for load in loads}
        return {
            load: run | {"start": start_ms, "peak": server.status("VmHWM") / 1024}
            for load, run in figures.items()
        }


def medians(rounds):
    return {field: median(run[field] for run in rounds) for field in rounds[0]}


def instant(folder, options):
    loads, runs = [1, 16, 100], defaultdict(list)
    with instant_model(folder, port := free_port()):
        wait_for(lambda: request(port, *CHAT))
        others = peers(folder, port, not options.no_litellm)
        del others["quote-proxy, WORKERS=100"]
        for _ in range(options.rounds):
            for load in loads:
                runs[ALONE, load].append(wrk(port, *CHAT, load, options.seconds))
            for name, peer in others.items():
                for load, figures in measure(*peer, loads, options.seconds).items():
                    runs[name, load].append(figures)
    print(
        "| Connections | Server | Requests/s | Added p50, ms | Added p99, ms | Errors |\n|--:|---|--:|--:|--:|--:|"
    )
    for load in loads:
        alone = medians(runs[ALONE, load])
        for name in [ALONE, *others]:
            run = medians(runs[name, load])
            added = " | ".join(f"{run[field] - alone[field]:.2f}" for field in ["p50", "p99"])
            print(f"| {load} | {name} | {run['rate']:,.0f} | {added} | {run['errors']:.0f} |")
    pairs = zip(runs["quote-proxy", 16], runs[CEILING, 16], strict=True)
    shares = sorted(ours["rate"] / theirs["rate"] for ours, theirs in pairs)
    print(
        f"\nAt 16 connections, quote-proxy has {median(shares):.0%} of the rate of {CEILING}"
        f" (from {shares[0]:.0%} to {shares[-1]:.0%} by round)."
    )
    print("\n| Server | Peak memory, MiB | Start to first answer, ms |\n|---|--:|--:|")
    for name in others:
        run = medians(runs[name, 100])
        print(f"| {name} | {run['peak']:.1f} | {run['start']:,.0f} |")


class SlowModel(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.calls += 1
        time.sleep(self.server.delay())
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": "Slow."},
            "finish_reason": "stop",
        }
        body = json.dumps({"text": "Slow.", "choices": [choice]}).encode()
        with contextlib.suppress(OSError):
            self.wfile.write(
                b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
                % (len(body), body)
            )


def slow_model(delay):
    """`delay` gives each call's seconds."""
    ThreadingHTTPServer.request_queue_size = 1024
    model = ThreadingHTTPServer(("127.0.0.1", 0), SlowModel)
    model.delay, model.calls = delay, 0
    threading.Thread(target=model.serve_forever, daemon=True).start()
    return model


def slow(folder, options):
    model = slow_model(lambda: 1)
    print("\nWith a model that takes 1 s, and 100 connections for 20 s:\n")
    print(
        "| Server | Requests/s | p50, s | p99, s | Errors | Peak memory, MiB |\n|---|--:|--:|--:|--:|--:|"
    )
    for name, peer in peers(folder, model.server_port, not options.no_litellm).items():
        if name != "nginx, its defaults":
            run = measure(*peer, [100], 20)[100]
            waits = f"{run['p50'] / 1000:.2f} | {run['p99'] / 1000:.2f}"
            print(
                f"| {name} | {run['rate']:.0f} | {waits} | {run['errors']:.0f} | {run['peak']:.1f} |"
            )


def offer(port, rate, seconds):
    """Starts `rate` requests a second, whether or not earlier ones have ended. Returns each one's
    status, and when it ended."""
    began = time.monotonic()

    def user():
        return request(port, *QUOTE)[0], time.monotonic() - began

    with ThreadPoolExecutor(512) as users:
        started = []
        for index in range(int(rate * seconds)):
            time.sleep(max(0, began + index / rate - time.monotonic()))
            started.append(users.submit(user))
        return [each.result() for each in started]


def overload(_folder, _options):
    """Capacity is 16 workers over the model's mean time. The queue is full by the 10th second."""
    draw = random.Random(1)
    models = [
        ("0.3 s", 0.3, lambda: 0.3),
        ("0.3 s on average, exponential", 0.3, lambda: draw.expovariate(1 / 0.3)),
        ("1.5 s", 1.5, lambda: 1.5),
    ]
    print("\nUnder overload for 30 s, with a budget of 2.5 s:\n")
    print("| The model takes | Load | Answered, of capacity | Calls | Answers | 503 | 504 |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, mean, delay in models:
        for load in [1.4, 3]:
            model, capacity = slow_model(delay), 16 / mean
            url = f"http://127.0.0.1:{model.server_port}/"
            settings = {"FREE_ENDPOINT": url, "PORT": 0, "REQUEST_BUDGET_MS": 2500}
            with Server([build() / "quote-proxy"], **settings) as proxy:
                ended = offer(proxy.port(), load * capacity, 30)
            steady = sum(status == 200 and 12 <= at < 30 for status, at in ended)
            count = Counter(status for status, _ in ended)
            totals = f"{model.calls:,} | {count[200]:,} | {count[503]:,} | {count[504]:,}"
            print(f"| {name} | {load}x | {steady / 18 / capacity:.0%} | {totals} |")


@contextlib.contextmanager
def quick_proxy(folder):
    with instant_model(folder, port := free_port()):
        wait_for(lambda: request(port, *CHAT))
        url = f"http://127.0.0.1:{port}/v1"
        with Server([build() / "quote-proxy"], FREE_ENDPOINT=url, PORT=0) as proxy:
            yield proxy


def stalled(folder, _options):
    starts = {
        "before their first byte": b"",
        "in the head": b"POST /v1/quote HT",
        "in the body": b"POST /v1/quote HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{",
    }
    print("\nThe slowest of 100 requests, beside 500 clients that have stalled:\n")
    for place, sent in starts.items():
        with quick_proxy(folder) as proxy, contextlib.ExitStack() as clients:
            port, waits = proxy.port(), []
            for _ in range(500):
                clients.enter_context(socket.create_connection(("127.0.0.1", port))).sendall(sent)
            for call in [QUOTE, ("/health",)] * 50:
                began = time.monotonic()
                assert request(port, *call)[0] == 200
                waits.append(time.monotonic() - began)
            peak = proxy.status("VmHWM") / 1024
            print(f"{place}: {max(waits) * 1000:.0f} ms, with a peak of {peak:.1f} MiB")


def endurance(folder, _options):
    print("\nFor five minutes at 16 connections:\n")
    print(
        "| Minute | Requests | Errors | Memory, MiB | Descriptors at rest |\n|--:|--:|--:|--:|--:|"
    )
    with quick_proxy(folder) as proxy:
        for minute in range(1, 6):
            run = wrk(proxy.port(), *QUOTE, 16, 60)
            memory = proxy.status("VmRSS") / 1024
            time.sleep(2)
            descriptors = len(os.listdir(f"/proc/{proxy.process.pid}/fd"))
            counts = f"{run['requests']:,.0f} | {run['errors']:.0f}"
            print(f"| {minute} | {counts} | {memory:.1f} | {descriptors} |")


def main():
    parts = {part.__name__: part for part in [instant, slow, overload, stalled, endurance]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--seconds", type=int, default=3, help="for each server and load in a round"
    )
    parser.add_argument("--no-litellm", action="store_true", help="skip it, and its large download")
    options = parser.parse_args()
    if "BENCHMARK_IS_OFFLINE" not in os.environ:
        # Downloads come first. Then all runs again where there is only loopback to talk to.
        build()
        if not options.no_litellm:
            venv(*LITELLM)
        offline = "bwrap --unshare-net --dev-bind / / --setenv BENCHMARK_IS_OFFLINE 1".split()
        os.execvp("bwrap", [*offline, sys.executable, *sys.argv])
    with tempfile.TemporaryDirectory() as folder:
        for name in [options.only] if options.only else parts:
            parts[name](folder, options)


if __name__ == "__main__":
    main()
