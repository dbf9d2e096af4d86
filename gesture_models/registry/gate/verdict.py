"""What the gate said of one model. Importing this loads nothing heavy."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from gesture_models.evaluation.records import Counts, EventPoint, Metrics
from gesture_models.files import read_record

Outcome = Literal["failed", "refused", "passed", "challenger", "champion"]


@dataclass(frozen=True)
class Comparison(Counts):
    """Two models' mean recall on the same samples, and the chance of such a gap either way."""

    units: str
    challenger: float
    champion: float
    p_better: float
    p_worse: float

    def __str__(self) -> str:
        recalls = f"mean recall {self.challenger:.1%} against the champion's {self.champion:.1%}"
        return f"{recalls} on {self.in_words} (p = {min(self.p_better, self.p_worse):.3f}, by {self.units})"


@dataclass(frozen=True)
class EventComparison:
    challenger: EventPoint
    champion: EventPoint
    p_better: float
    p_worse: float

    def __str__(self) -> str:
        chance = min(self.p_better, self.p_worse)
        return f"{self.challenger}, against the champion's {self.champion} (p = {chance:.3f})"


@dataclass(frozen=True)
class Contest:
    """Empty where none took place."""

    overall: Comparison | None = None
    by_source: dict[str, Comparison] = field(default_factory=dict)
    latency_ms: dict[str, float] = field(default_factory=dict)
    events: EventComparison | None = None


@dataclass
class Verdict:
    model: str
    outcome: Outcome
    reasons: list[str] = field(default_factory=list)
    metrics: Metrics | None = None
    contest: Contest = field(default_factory=Contest)
    run_id: str = ""
    version: str | None = None
    promoted: bool = False
    """Whether this registration moved the champion."""

    @property
    def in_words(self) -> str:
        """The reasons, and what they rest on."""
        rests_on = [f"tested on {self.metrics.test.note}"] if self.metrics else []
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
        return read_record(file, cls) if file.exists() else cls()
