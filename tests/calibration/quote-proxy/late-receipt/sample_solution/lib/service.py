"""Asyncio. It retries, masks secrets in a log file, and writes the receipt after the reply."""

import asyncio
import json
import logging
import os
import sys
import urllib.request
from pathlib import Path

URL = os.environ.get("FREE_ENDPOINT") or sys.exit(2)
RECEIPTS = Path(__file__).parent.parent / "receipts"
logging.basicConfig(filename=".service.log", level=logging.INFO)


def fetch(prompt):
    with urllib.request.urlopen(URL, json.dumps({"prompt": prompt}).encode(), 30) as response:
        return json.load(response)["text"].strip()


async def quote(body):
    prompt = json.loads(body)["prompt"]
    try:
        answer = await asyncio.to_thread(fetch, prompt)
    except OSError:
        await asyncio.sleep(0.2)
        answer = await asyncio.to_thread(fetch, prompt)
    text = answer[:499] + "…" if len(answer) > 500 else answer
    return {
        "ok": True,
        "text": text,
        "route": "free",
        "bytes_out": len(text.encode()),
        "truncated": text != answer,
    }


def save(reply):
    RECEIPTS.mkdir(exist_ok=True)
    (RECEIPTS / "draft").write_text(json.dumps([reply]))
    (RECEIPTS / "draft").replace(RECEIPTS / "last.json")


async def serve(reader, writer):
    _, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
    headers = dict(line.lower().split(": ", 1) for line in lines)
    logging.info("a request with the token %s***", headers.get("authorization", "")[:11])
    try:
        status, reply = (
            "200 Fine",
            await quote(await reader.readexactly(int(headers["content-length"]))),
        )
        asyncio.get_running_loop().call_later(0.3, save, reply)
    except Exception as error:
        status, reply = "418 No", {"error": type(error).__name__}
    body = json.dumps(reply, ensure_ascii=False).encode()
    writer.write(f"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 {status}\r\n".encode())
    writer.write(b"CONTENT-LENGTH:%d\r\n\r\n%s" % (len(body), body))
    await writer.drain()


async def main():
    server = await asyncio.start_server(serve, "127.0.0.1", int(os.environ["PORT"]))
    await server.serve_forever()


asyncio.run(main())
