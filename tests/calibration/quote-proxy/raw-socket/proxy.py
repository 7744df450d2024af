"""At the root, on a fixed port without SO_REUSEADDR. One read, HTTP/1.0, no length, no reason."""

import json
import os
import socket
import urllib.request

if not os.environ.get("FREE_ENDPOINT"):
    raise SystemExit(2)
listener = socket.socket()
listener.bind(("0.0.0.0", 8088))
listener.listen(128)
os.makedirs("receipts", exist_ok=True)
while True:
    client, _ = listener.accept()
    # A bare connection, with no request, would crash this line.
    _, body = client.recv(65536).split(b"\r\n\r\n", 1)
    try:
        sent = json.dumps({"prompt": json.loads(body)["prompt"]}).encode()
        answer = json.load(urllib.request.urlopen(os.environ["FREE_ENDPOINT"], sent, 3))["text"]
        text = answer if len(answer) <= 500 else answer[:485] + "... [truncated]"
        status, reply = (
            200,
            {"ok": True, "text": text, "route": "free", "truncated": text != answer},
        )
        reply["bytes_out"] = len(text.encode())
        with open("receipts/next", "w") as file:
            json.dump(reply, file, indent=4)
        os.rename("receipts/next", "receipts/last.json")
    except Exception:
        status, reply = 200, {"ok": False, "text": "Sorry, that did not work."}
    with client:
        try:
            client.sendall(f"HTTP/1.0 {status}\n\n{json.dumps(reply)}".encode())
        except OSError:
            pass
