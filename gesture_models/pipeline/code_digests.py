"""A digest of the code that each stage can run, found by following its imports."""

import re
from functools import cache
from pathlib import Path

from gesture_models.files import file_digest, value_digest

PACKAGE = Path(__file__).parents[1]
# Parsing every file would take longer than a run that has nothing to do.
_MENTION = re.compile(r"gesture_models((?:\.\w+)+)(?: import (\([^)]*\)|.*))?")
# Every stage has the params, which name all readers and architectures, but runs only those that it imports
# itself. A warm start changes how far training gets, and not what is stale.
_NOT_FOLLOWED = ("workspace/project.py", "registry/warm_start.py")


def code_digest(stage: str) -> str:
    return value_digest([(name, _digest(name)) for name in sorted(files_of(stage))])


def files_of(stage: str) -> set[str]:
    found, waiting = set(), [f"pipeline/stages/{stage}.py"]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += () if name in _NOT_FOLLOWED else imports_of(name)
    templates = {f"templates/{file.name}" for file in (PACKAGE / "templates").iterdir()}
    return found | templates if "pages.py" in found else found


@cache
def imports_of(name: str) -> list[str]:
    modules = []
    for module, names in _MENTION.findall((PACKAGE / name).read_text(encoding="utf-8")):
        path = module[1:].replace(".", "/")
        modules += (
            [f"{path}.py"]
            if (PACKAGE / f"{path}.py").exists()
            else [_file_of(path, one) for one in re.findall(r"\w+", names)]
        )
    return modules


def _file_of(package: str, name: str) -> str:
    """Of a module or a package within a package, or else of a name that it defines."""
    files = (f"{package}/{name}.py", f"{package}/{name}/__init__.py")
    return next((file for file in files if (PACKAGE / file).exists()), f"{package}/__init__.py")


@cache
def _digest(name: str) -> bytes:
    return file_digest(PACKAGE / name)
