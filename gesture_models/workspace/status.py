"""How far a run is, for whoever started it and named a file in `STATUS_VARIABLE`."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

STATUS_VARIABLE = "GESTURES_STATUS_FILE"


@dataclass(frozen=True)
class RunStatus:
    stages: list[str]
    """Those started so far."""
    skipped: str
    error: str

    @classmethod
    def read(cls, file: Path) -> "RunStatus":
        news = [json.loads(line) for line in file.read_bytes().split(b"\n")[:-1]]
        stages, skipped, errors = (
            [text for kind, text in news if kind == one] for one in ("stage", "skipped", "error")
        )
        # The stage's own error comes before the flow's, which only quotes it.
        return cls(stages, "".join(skipped[:1]), "".join(errors[:1]))


def report(kind: Literal["stage", "skipped", "error"], text: str) -> None:
    if file := os.environ.get(STATUS_VARIABLE):
        with open(file, "ab", buffering=0) as status:
            status.write(json.dumps([kind, text]).encode() + b"\n")
