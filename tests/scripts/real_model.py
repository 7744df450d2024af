#!/usr/bin/env python3
"""Runs the proxy and the scorecard against SmolLM2-135M-Instruct, on a CPU.

Needs micromamba and curl. The first run downloads the model and its servers into the user's cache.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import CACHE, ROOT, Server, build, free_port, request, venv, wait_for

HERE = Path(__file__).parent
NAME = "SmolLM2-135M-Instruct"
SHORT = "What is the capital of France?"
LONG = "Explain in detail how a bicycle works."
MAX_TOKENS = 140  # enough to pass the cap, and quick on two cores
SAMPLE = ROOT / "packets/scorecard/sample_solution"


def conda_program(package, program):
    folder = CACHE / program
    if not (folder / "bin" / program).exists():
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", package], check=True
        )
    return folder / "bin" / program


def weights():
    gguf = CACHE / f"{NAME}.gguf"
    if not gguf.exists():
        with tempfile.TemporaryDirectory() as folder:
            for name in [
                "config.json",
                "tokenizer.json",
                "tokenizer_config.json",
                "model.safetensors",
            ]:
                url = f"https://huggingface.co/HuggingFaceTB/{NAME}/resolve/main/{name}"
                subprocess.run(
                    ["curl", "-fsSL", "--retry", "3", "-o", name, url], cwd=folder, check=True
                )
            python, draft = venv("gguf", "gguf==0.19.0") / "python", gguf.with_suffix(".draft")
            subprocess.run([python, HERE / "to_gguf.py", folder, draft], check=True)
            draft.rename(gguf)
    return gguf


def llama_server():
    return conda_program("llama.cpp=*=cpu*", "llama-server")


def llama(port, *flags):
    settings = (
        f"--host 127.0.0.1 --port {port} -c 2048 -np 1 -t 2 --temp 0 --offline --alias {NAME}"
    )
    return Server([llama_server(), "-m", weights(), *settings.split(), *flags])


def wait_until_loaded(port):
    wait_for(lambda: request(port, "/health")[0] == 200)


def through_the_proxy(binaries, port, model):
    """The provider is asked directly too, so that its token count is known from another source."""
    url = f"http://127.0.0.1:{port}/v1"
    with Server(
        [binaries / "quote-proxy"],
        FREE_ENDPOINT=url,
        FREE_MODEL=model,
        PORT=0,
        REQUEST_BUDGET_MS=120000,
        MAX_TOKENS=MAX_TOKENS,
    ) as proxy:
        expected_tokens = 0
        for prompt, truncated in [(SHORT, False), (LONG, True)]:
            body = {
                "model": model,
                "messages": [{"role": "user", "content": prompt}],
                "max_tokens": MAX_TOKENS,
            }
            _, direct = request(port, "/v1/chat/completions", body)
            expected_tokens += direct["usage"]["total_tokens"]
            status, reply = request(proxy.port(), "/v1/quote", {"prompt": prompt})
            print(status, json.dumps(reply))
            assert (status, reply["truncated"]) == (200, truncated)
            assert reply["text"] == direct["choices"][0]["message"]["content"][:500]
        _, health = request(proxy.port(), "/health")
        print(json.dumps(health))
        assert health["tokensSpent"] == expected_tokens > 0


def record(binaries, port, keep):
    command = [
        "endpoint",
        "--port",
        0,
        "--upstream",
        f"http://127.0.0.1:{port}/v1",
        "--record",
        "cassette",
    ]
    with Server([binaries / "takehome", *command], MAX_TOKENS=MAX_TOKENS) as endpoint:
        answers = [
            request(endpoint.port(), "/", {"prompt": prompt})[1]["text"] for prompt in [SHORT, LONG]
        ]
        cassette = endpoint.folder / "cassette"
        assert [json.loads(line)["text"] for line in cassette.read_text().splitlines()] == answers
        if keep:
            shutil.copyfile(cassette, ROOT / "kit/commands/replay/smollm2.jsonl")


def score(binaries, port, keep):
    files = [
        "--fixtures",
        SAMPLE / "fixtures/tasks.jsonl",
        "--tools",
        SAMPLE / "fixtures/tools.json",
    ]
    with tempfile.TemporaryDirectory() as folder:
        command = [binaries / "scorecard", *files, "--endpoint", f"http://127.0.0.1:{port}/v1"]
        assert subprocess.run(command, cwd=folder, check=False).returncode in (0, 1)
        scorecard = Path(folder) / "scorecard.json"
        assert any(row["observed_tool"] for row in json.loads(scorecard.read_text())), (
            "no tool was called"
        )
        if keep:
            shutil.copyfile(scorecard, SAMPLE / "smollm2.scorecard.json")


def with_ollama(binaries):
    program, port = conda_program("ollama=0.24.0=cpu*", "ollama"), free_port()
    settings = {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    with Server([program, "serve"], **settings) as server:
        wait_for(lambda: request(port, "/api/version"))
        turns = [
            ("system", "You are a helpful AI assistant named SmolLM, trained by Hugging Face"),
            ("user", "{{ .Prompt }}"),
        ]
        template = "".join(f"<|im_start|>{role}\n{text}<|im_end|>\n" for role, text in turns)
        template += "<|im_start|>assistant\n"
        modelfile = f'FROM {weights()}\nTEMPLATE """{template}"""\nPARAMETER temperature 0\n'
        (server.folder / "Modelfile").write_text(
            modelfile + "PARAMETER top_k 1\nPARAMETER stop <|im_end|>\n"
        )
        create = [program, "create", "smollm2"]
        subprocess.run(
            create, cwd=server.folder, env=os.environ | settings, check=True, capture_output=True
        )
        through_the_proxy(binaries, port, "smollm2")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ollama", action="store_true", help="try Ollama as well as llama.cpp")
    parser.add_argument(
        "--keep", action="store_true", help="replace the shipped cassette and scorecard"
    )
    parser.add_argument(
        "--fetch", action="store_true", help="only download llama.cpp and the model"
    )
    options = parser.parse_args()
    if options.fetch:
        llama_server()
        weights()
        return
    binaries = build("dev")
    with llama(port := free_port(), "--no-cache-prompt"):
        wait_until_loaded(port)
        through_the_proxy(binaries, port, NAME)
        record(binaries, port, options.keep)
    with llama(port := free_port(), "--chat-template-file", HERE / "tools.jinja"):
        wait_until_loaded(port)
        score(binaries, port, options.keep)
    if options.ollama:
        with_ollama(binaries)


if __name__ == "__main__":
    main()
