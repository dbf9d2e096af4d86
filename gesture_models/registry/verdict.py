"""What the gate said of one model. Importing this loads nothing heavy."""

from dataclasses import dataclass, field
from typing import Any, Literal

Outcome = Literal["failed", "refused", "passed", "challenger", "champion"]


@dataclass
class Verdict:
    model: str
    outcome: Outcome
    reasons: list[str] = field(default_factory=list)
    metrics: dict[str, Any] | None = None
    contest: dict[str, Any] = field(default_factory=dict)
    run_id: str = ""
    version: str | None = None
    promoted: bool = False
    """Whether this registration moved the champion."""
