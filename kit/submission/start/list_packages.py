"""Prints, as requirements, the packages that each pyproject.toml or script's metadata lists."""

import importlib
import re
import sys
from pathlib import Path
from typing import Any

toml = importlib.import_module("tomllib" if sys.version_info >= (3, 11) else "pip._vendor.tomli")


def from_poetry(name: str, wanted: Any) -> str:
    details = wanted if isinstance(wanted, dict) else {"version": wanted}
    version = str(details.get("version", "*"))
    if caret := re.fullmatch(r"\^((?:0\.)*\d+).*", version):
        version = f">={version[1:]},=={caret[1]}.*"
    elif tilde := re.fullmatch(r"~(\d+(?:\.\d+)?).*", version):
        version = f">={version[1:]},=={tilde[1]}.*"
    elif version[:1].isdigit():
        version = f"=={version}"
    return f"{name}[{','.join(details.get('extras', []))}]{'' if version == '*' else version}"


def listed_in(path: Path) -> list[str]:
    text = path.read_text("utf-8-sig")
    if path.suffix == ".py":
        block = text.split("# /// script", 1)[1].split("# ///", 1)[0]
        return list(toml.loads(re.sub(r"(?m)^# ?", "", block)).get("dependencies", []))
    project = toml.loads(text)
    poetry = project.get("tool", {}).get("poetry", {}).get("dependencies", {})
    standard = project.get("project", {}).get("dependencies", [])
    return [*standard, *(from_poetry(*item) for item in poetry.items() if item[0] != "python")]


for argument in sys.argv[1:]:
    print(*listed_in(Path(argument)), sep="\n")
