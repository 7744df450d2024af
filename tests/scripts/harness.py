"""What the scripts in this folder share: our binaries, servers that end with us, and a client."""

import contextlib
import http.client
import json
import os
import re
import secrets
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "takehome-tests"
# LiteLLM demands a key, so every server is sent this one.
KEY = f"sk-{secrets.token_hex(32)}"
OUR_PORT = r'"addr":"127.0.0.1:(\d+)"'


def build(profile="release"):
    """Returns the folder of the binaries."""
    subprocess.run(["cargo", "build", "-q", "--bins", "--profile", profile], cwd=ROOT, check=True)
    target = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
    return target / ("debug" if profile == "dev" else profile)


def venv(name, *packages):
    """A cached virtual environment with these packages. Returns its bin folder."""
    folder = CACHE / name
    if not (folder / "ready").exists():
        subprocess.run(["python3", "-m", "venv", "--clear", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", *packages], check=True)
        (folder / "ready").touch()
    return folder / "bin"


def free_port():
    """For programs that cannot be given port 0."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(probe, seconds=120):
    """The first true value that `probe` returns. A connection error counts as not yet."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError, http.client.HTTPException):
            if value := probe():
                return value
        time.sleep(0.001)
    raise TimeoutError(f"nothing came within {seconds} s")


class Server:
    """A process group in a fresh folder, with its output in a file."""

    def __init__(self, command, folder=None, **variables):
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(folder or self.scratch.name)
        self.log = Path(self.scratch.name) / "output.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [str(word) for word in command],
                cwd=self.folder,
                env={"PATH": os.environ["PATH"], "HOME": self.scratch.name}
                | {name: str(value) for name, value in variables.items()},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def port(self):
        """From the `listening` line of one of our own programs."""

        def logged():
            assert self.process.poll() is None, self.log.read_text()
            with self.log.open() as log:
                return re.search(OUR_PORT, log.readline())

        return int(wait_for(logged)[1])

    def status(self, field):
        """A figure from /proc, in kB, summed over the process group."""
        total = 0
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError, TypeError):
                if os.getpgid(int(entry.name)) == self.process.pid:
                    total += int(re.search(rf"{field}:\s+(\d+)", (entry / "status").read_text())[1])
        return total

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.scratch.cleanup()


def request(port, path, body=None, timeout=120):
    """Returns the status and the JSON body."""
    with contextlib.closing(
        http.client.HTTPConnection("127.0.0.1", port, timeout=timeout)
    ) as client:
        data = None if body is None else json.dumps(body)
        client.request(
            "POST" if data else "GET",
            path,
            data,
            {"Content-Type": "application/json", "Authorization": f"Bearer {KEY}"},
        )
        response = client.getresponse()
        return response.status, json.loads(response.read())


def nginx(folder, servers):
    """One worker, with no access log. `servers` is the inside of its http block."""
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    # Paths are relative to the prefix, so that the folder's name needs no quotes.
    paths = " ".join(f"{kind}_temp_path .;" for kind in kinds)
    config = Path(folder) / f"nginx-{free_port()}.conf"
    config.write_text(
        f"daemon off; master_process off; pid {config.name}.pid; error_log stderr;"
        "events { worker_connections 4096; }"
        f"http {{ access_log off; keepalive_requests 100000000; {paths} {servers} }}"
    )
    return Server(["nginx", "-e", "stderr", "-p", folder, "-c", config])


def instant_model(folder, port):
    """Answers 800 characters at once: in OpenAI's style under /v1, and as {"text"} elsewhere."""
    text = "Eight hundred characters, as a fixed answer. " * 20
    message = {"role": "assistant", "content": text[:800]}
    usage = {"prompt_tokens": 5, "completion_tokens": 200, "total_tokens": 205}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    chat = {"id": "1", "object": "chat.completion", "created": 1, "model": "fixed"}
    chat |= {"choices": [choice], "usage": usage}
    return nginx(
        folder,
        f"server {{ listen 127.0.0.1:{port} backlog=4096; default_type application/json;"
        f"location /v1 {{ return 200 '{json.dumps(chat)}'; }}"
        f"location / {{ return 200 '{json.dumps({'text': text[:800]})}'; }} }}",
    )


def wrk(port, path, body, connections, seconds):
    """Returns requests, errors, requests a second, and p50 and p99 in milliseconds.

    Each connection carries one request, whatever the server would allow.
    """
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(f"""
            wrk.method = "POST"
            wrk.body = [==[{json.dumps(body)}]==]
            wrk.headers["Content-Type"] = "application/json"
            wrk.headers["Connection"] = "close"
            wrk.headers["Authorization"] = "Bearer {KEY}"
            function done(s, latency)
              local e = s.errors
              print(s.requests, e.connect + e.read + e.write + e.status + e.timeout, s.duration,
                    latency:percentile(50), latency:percentile(99))
            end""")
        script.flush()
        command = f"wrk -t1 -c{connections} -d{seconds}s --timeout 60s".split()
        command += ["-s", script.name, f"http://127.0.0.1:{port}{path}"]
        output = subprocess.check_output(command, text=True)
    requests, errors, micros, p50, p99 = map(float, output.splitlines()[-1].split())
    rate = requests / micros * 1e6
    return {
        "requests": requests,
        "errors": errors,
        "rate": rate,
        "p50": p50 / 1e3,
        "p99": p99 / 1e3,
    }
