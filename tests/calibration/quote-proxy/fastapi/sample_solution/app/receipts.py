import json
import os
import tempfile


def save(reply: dict[str, object]) -> None:
    os.makedirs("receipts", exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir="receipts", delete=False) as draft:
        json.dump(reply, draft)
    os.replace(draft.name, "receipts/last.json")
