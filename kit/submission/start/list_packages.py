"""Prints, as requirements, the packages that each pyproject.toml or script's metadata lists."""

import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

toml = import_module("tomllib" if sys.version_info >= (3, 11) else "pip._vendor.tomli")


def from_poetry(name: str, wanted: Any) -> list[str]:
    """Poetry's own library knows what its notation means."""
    factory = import_module("poetry.core.factory").Factory
    choices = wanted if isinstance(wanted, list) else [wanted]
    packages = [factory.create_dependency(name, one, root_dir=Path.cwd()) for one in choices]
    return [package.to_pep_508() for package in packages]


def listed_in(path: Path) -> list[str]:
    text = path.read_text("utf-8-sig")
    if path.suffix == ".py":
        block = text.split("# /// script", 1)[1].split("# ///", 1)[0]
        return list(toml.loads(re.sub(r"(?m)^# ?", "", block)).get("dependencies", []))
    project = toml.loads(text)
    listed = list(project.get("project", {}).get("dependencies", []))
    for name, wanted in project.get("tool", {}).get("poetry", {}).get("dependencies", {}).items():
        if name != "python":
            listed += from_poetry(name, wanted)
    return listed


for argument in sys.argv[1:]:
    print(*listed_in(Path(argument)), sep="\n")
