"""Named JSON values that survive a crash. Callers write one value at a time."""

import json
import os
from pathlib import Path
from typing import Any

FOLDER = Path("data")


def read(name: str) -> Any:
    """Returns None if nothing was written."""
    try:
        return json.loads((FOLDER / name).read_bytes())
    except FileNotFoundError:
        return None


def write(name: str, value: object) -> None:
    """A crash leaves the old value or the new, never a mix."""
    FOLDER.mkdir(exist_ok=True)
    draft = FOLDER / f"{name}.draft"
    draft.write_text(json.dumps(value))
    os.replace(draft, FOLDER / name)
