#!/usr/bin/env python3
"""Breaks quote-proxy in the ways that take too long for a test. Needs Linux, nginx and bubblewrap.

Name faults to run only those. Each asserts its promise and prints what it measured.
"""

import collections
import contextlib
import http.client
import json
import os
import random
import resource
import socket
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import Server, build, free_port, instant_model, request, wait_for

QUOTE = ("/v1/quote", {"prompt": "hi"})
PROXY = build() / "quote-proxy"


def raw(body=b'{"prompt": "hi"}', fields=b""):
    return b"POST /v1/quote HTTP/1.1\r\nHost: x\r\n%sContent-Length: %d\r\n\r\n%s" % (
        fields,
        len(body),
        body,
    )


def connect(port, sent=b""):
    client = socket.create_connection(("127.0.0.1", port), timeout=60)
    client.sendall(sent)
    return client


def status(client):
    with client, client.makefile("rb") as response:
        return int(response.read()[9:12])


def kills(url):
    def load(port):
        with contextlib.suppress(OSError, ValueError, http.client.HTTPException):
            while True:
                request(port, *QUOTE)

    most_files, mid_write, delays = 0, 0, random.Random(1)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(4) as clients:
        receipts = Path(folder) / "receipts"
        for _ in range(1000):
            with Server([PROXY], folder, FREE_ENDPOINT=url, PORT=0) as proxy:
                request(port := proxy.port(), *QUOTE)
                running = clients.map(load, [port] * 4)
                time.sleep(delays.uniform(0.002, 0.015))
            list(running)
            assert json.loads((receipts / "last.json").read_text())["ok"]
            files = len(os.listdir(receipts))
            most_files, mid_write = max(most_files, files), mid_write + (files > 1)
    assert most_files == 2
    return (
        f"1,000 kills, {mid_write} of them during a write: no torn receipt, and one draft at most"
    )


def full_disk(url):
    small = ["bwrap", "--dev-bind", "/", "/", "--size", 65536, "--tmpfs", "/mnt", "--chdir", "/mnt"]
    with Server(
        [*small, "sh", "-c", 'echo $$ >"$HOME/pid"; exec "$0"', PROXY], FREE_ENDPOINT=url, PORT=0
    ) as proxy:
        assert request(proxy.port(), *QUOTE)[0] == 200
        inside = Path(f"/proc/{(proxy.folder / 'pid').read_text().strip()}/cwd")
        before = (inside / "receipts/last.json").read_text()
        with contextlib.suppress(OSError):
            (inside / "filler").write_bytes(bytes(1 << 20))
        code, reply = request(proxy.port(), *QUOTE)
        assert (code, reply["error"]) == (500, "receipt_failed")
        assert (inside / "receipts/last.json").read_text() == before
        (inside / "filler").unlink()
        assert request(proxy.port(), *QUOTE)[0] == 200
    return f"500 ({reply['message']}), the old receipt whole, and 200 once there was room"


def thousand_connections(url):
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    )
    with Server(
        ["sh", "-c", 'ulimit -n 1024; exec "$0"', PROXY], FREE_ENDPOINT=url, PORT=0
    ) as proxy:
        port, together = proxy.port(), threading.Barrier(1000)

        def user(_):
            with connect(port) as client:
                together.wait()
                client.sendall(raw())
                return status(client)

        with ThreadPoolExecutor(1000) as users:
            statuses = collections.Counter(users.map(user, range(1000)))
        assert set(statuses) == {200, 503} and request(port, *QUOTE)[0] == 200
    return f"{statuses[200]} got 200 and {statuses[503]} got 503, and the next request got 200"


def limits(_):
    """The endpoint answers as many bytes as the prompt says."""

    def answer(client):
        with client, contextlib.suppress(OSError), client.makefile("rb") as sent:
            while sent.readline().strip():
                pass
            size = int(sent.read1().split(b'"')[3])
            client.sendall(b'HTTP/1.0 200 OK\r\n\r\n{"text":"%s"}' % (b"a" * (size - 11)))

    def serve():
        while True:
            threading.Thread(target=answer, args=[model.accept()[0]], daemon=True).start()

    def sized(head=0, body=0, reply=20):
        text = (b'{"prompt":"%d"}' % reply).ljust(body)
        return raw(text, b"A: %s\r\n" % (b"a" * max(0, head - len(raw(text)) + len(text) - 5)))

    model = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=serve, daemon=True).start()
    url = f"http://127.0.0.1:{model.getsockname()[1]}/"
    cases = [("head", 16 << 10, 431), ("body", 256 << 10, 413), ("reply", 1 << 20, 502)]
    with Server(
        ["sh", "-c", 'ulimit -d 262144; exec "$0"', PROXY], FREE_ENDPOINT=url, PORT=0
    ) as proxy:
        for part, limit, refusal in cases:
            for size, expected in [(limit, 200), (limit + 1, refusal), (limit * 10, refusal)]:
                with ThreadPoolExecutor(16) as users:
                    got = set(
                        users.map(
                            lambda sent: status(connect(proxy.port(), sent)),
                            [sized(**{part: size})] * 64,
                        )
                    )
                assert got == {expected}, (part, size, got)
        return f"200 at each limit, and refusals one byte and ten times past it; peak {proxy.status('VmHWM') / 1024:.0f} MiB"


@contextlib.contextmanager
def late_model(reply):
    """Yields the URL of an endpoint that gives `reply` after 0.3 s."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            time.sleep(0.3)
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + reply)

    ThreadingHTTPServer.request_queue_size = 128
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{model.server_port}/"
        model.shutdown()


def largest(field, size, **more):
    """A JSON object of `size` bytes, in which `field` takes all the room that `more` leaves."""
    rest = json.dumps(more | {field: ""}, separators=(",", ":")).encode()
    return rest[:-2] + b"a" * (size - len(rest)) + b'"}'


def full_pool(_):
    """The costliest legal requests and replies, on every worker and in every place of the queue."""
    dense = {"a": [{"k": "v"}] * 1998, "b": {f"{index}": "v" for index in range(6000)}}
    keys = [f"{index:04}-{index:0240}" for index in range(1000)]
    tiny_fields = b"a:\n" * 5400
    cases = {
        "long prompts": (raw(largest("prompt", 256 << 10)), largest("text", 900)),
        "dense bodies": (
            raw(largest("prompt", 256 << 10, **dense), tiny_fields),
            largest("text", 900),
        ),
        "1,000 secrets": (raw(largest("prompt", 256 << 10, api_key=keys)), largest("text", 9000)),
        "long replies": (raw(), largest("text", 1 << 20)),
        "dense replies": (raw(), largest("text", 100 << 10, **dense)),
    }
    peaks = []
    for name, (sent, reply) in cases.items():
        with late_model(reply) as url, Server([PROXY], FREE_ENDPOINT=url, PORT=0) as proxy:
            with ThreadPoolExecutor(216) as users:
                clients = users.map(connect, [proxy.port()] * 216, [sent] * 216)
                assert set(map(status, clients)) == {200}, name
            peak = proxy.status("VmHWM") / 1024
            assert peak < 100, (name, peak)
            peaks.append(f"{name} {peak:.0f} MiB")
    return f"216 at once, all answered. Peaks: {', '.join(peaks)}"


def half_sent(url):
    """Chunked bodies that stop just short of the limit, in every place of the queue."""

    def cpu_seconds():
        fields = Path(f"/proc/{proxy.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    head = b"POST /v1/quote HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n"
    sent = head + (b"10\r\n%s\r\n" % (b" " * 16)) * 16380
    with Server([PROXY], FREE_ENDPOINT=url, PORT=0) as proxy:
        clients = [connect(proxy.port(), sent) for _ in range(216)]
        time.sleep(3)
        before = cpu_seconds()
        time.sleep(3)
        share = (cpu_seconds() - before) / 3
        assert share < 0.25 and request(proxy.port(), "/health")[0] == 200
        assert {status(client) for client in clients} == {408}
        return f"216 of them: {share:.0%} of a core, peak {proxy.status('VmHWM') / 1024:.0f} MiB, then 408"


def main():
    faults = {
        fault.__name__: fault
        for fault in [
            kills,
            full_disk,
            thousand_connections,
            limits,
            full_pool,
            half_sent,
        ]
    }
    if unknown := set(sys.argv[1:]) - set(faults):
        sys.exit(f"{__doc__}\nThere is no {', '.join(unknown)}; there are: {', '.join(faults)}")
    with tempfile.TemporaryDirectory() as folder, instant_model(folder, port := free_port()):
        wait_for(lambda: request(port, *QUOTE))
        for name in sys.argv[1:] or faults:
            print(f"{name}: {faults[name](f'http://127.0.0.1:{port}/v1')}", flush=True)


if __name__ == "__main__":
    main()
