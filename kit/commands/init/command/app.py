import json
import os
import sys
from urllib.request import Request, urlopen


def ask(question: str) -> str:
    call = {"messages": [{"role": "user", "content": question}]}
    headers = {"Content-Type": "application/json"}
    request = Request(os.environ["MODEL_URL"], json.dumps(call).encode(), headers)
    with urlopen(request, timeout=30) as response:
        reply = json.load(response)
    return reply["choices"][0]["message"]["content"]


print(ask(sys.argv[1]))
