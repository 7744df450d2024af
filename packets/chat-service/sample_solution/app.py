"""The chat service's three routes. Each rule of the prompt has a small module of its own."""

import contextlib
import json
import os
import socketserver
from http.server import BaseHTTPRequestHandler

import access
import model
import quota
import store
import turn

MAX_BODY_BYTES = 1024 * 1024


class Refusal(Exception):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Handler(BaseHTTPRequestHandler):
    # A caller that stops sending or reading gives its thread back after this many seconds.
    timeout = 30

    def do_GET(self) -> None:
        self.do_POST()

    def do_POST(self) -> None:
        # A caller that has left needs no answer.
        with contextlib.suppress(ConnectionError):
            try:
                self.route(self.read_body())
            except Refusal as refusal:
                self.send_json(refusal.status, {"error": str(refusal)})

    def route(self, body: bytes) -> None:
        user = self.headers.get("X-User")
        if not user:
            raise Refusal(401, "name the user in X-User")
        match self.command, self.path.split("/")[1:]:
            case "POST", ["conversations"]:
                self.send_json(201, {"id": store.create(user)})
            case "GET", ["conversations", conversation_id]:
                self.send_json(200, {"messages": find(user, conversation_id).messages})
            case "POST", ["conversations", conversation_id, "messages"]:
                self.reply(user, find(user, conversation_id), content_of(body))
            case _:
                raise Refusal(404, "no such route")

    def reply(self, user: str, conversation: store.Conversation, content: str) -> None:
        if not quota.take(user):
            raise Refusal(429, "the quota is used up")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        try:
            turn.take(conversation, content, self.send_event)
        except model.Failure as failure:
            self.send_event({"error": str(failure)})
        else:
            self.send_event({"done": True})

    def read_body(self) -> bytes:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            raise Refusal(400, f"Content-Length must be a number up to {MAX_BODY_BYTES}")
        return self.rfile.read(int(length))

    def send_json(self, status: int, value: object) -> None:
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def send_event(self, value: object) -> bool:
        """Returns whether the caller is still there."""
        try:
            self.wfile.write(f"data: {json.dumps(value)}\n\n".encode())
        except OSError:
            return False
        return True


def find(user: str, conversation_id: str) -> store.Conversation:
    conversation = store.find(conversation_id)
    if conversation is None or not access.is_allowed(user, conversation):
        raise Refusal(404, "no such conversation")
    return conversation


def content_of(body: bytes) -> str:
    with contextlib.suppress(ValueError):
        match json.loads(body):
            case {"content": str(content)}:
                return content
    raise Refusal(400, 'send a body like {"content": "Hello"}')


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    # The default of 5 would make simultaneous callers wait a second to connect.
    request_queue_size = 128


if __name__ == "__main__":
    with Server(("127.0.0.1", int(os.environ["PORT"])), Handler) as server:
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()
