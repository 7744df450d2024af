import os
import sys

import httpx
from fastapi import FastAPI, HTTPException
from pydantic import BaseModel

from . import receipts

ENDPOINT = os.environ.get("FREE_ENDPOINT") or sys.exit(2)
CAP = 500

app = FastAPI()
client = httpx.AsyncClient(timeout=3)


class Question(BaseModel):
    prompt: str


@app.post("/v1/quote")
async def quote(question: Question) -> dict[str, object]:
    try:
        response = await client.post(ENDPOINT, json={"prompt": question.prompt})
        whole = response.raise_for_status().json()["text"]
        text = whole[:CAP]
    except (httpx.HTTPError, ValueError, KeyError, TypeError):
        raise HTTPException(502, "the model gave no answer") from None
    reply = {
        "ok": True,
        "text": text,
        "route": "free",
        "bytes_out": len(text.encode()),
        "truncated": len(whole) > CAP,
    }
    receipts.save(reply)
    return reply
