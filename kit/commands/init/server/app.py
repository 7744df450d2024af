import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import Request, urlopen


def ask(question: str) -> str:
    call = {"messages": [{"role": "user", "content": question}]}
    headers = {"Content-Type": "application/json"}
    request = Request(os.environ["MODEL_URL"], json.dumps(call).encode(), headers)
    with urlopen(request, timeout=30) as response:
        reply = json.load(response)
    return reply["choices"][0]["message"]["content"]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/ask":
            self.respond(200, {"answer": ask(body["question"])})
        else:
            self.respond(404, {"error": "no such route"})

    def respond(self, status: int, body: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
