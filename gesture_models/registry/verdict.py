"""What the gate said of one model. Importing this loads nothing heavy."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from gesture_models.files import read_json, write_json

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

    @property
    def in_words(self) -> str:
        """The reasons, and what they rest on."""
        rests_on = [f"tested on {self.metrics['test']['note']}"] if self.metrics else []
        return "; ".join(self.reasons + rests_on)


@dataclass(frozen=True)
class Verdicts:
    """A task's last registration, best model first."""

    experiment: bool = False
    champion: str | None = None
    verdicts: list[Verdict] = field(default_factory=list)

    @classmethod
    def load(cls, file: Path) -> "Verdicts":
        """Empty before the first run."""
        if not file.exists():
            return cls()
        stored = read_json(file)
        return cls(**stored | {"verdicts": [Verdict(**verdict) for verdict in stored["verdicts"]]})

    def save(self, file: Path) -> None:
        write_json(file, asdict(self))
