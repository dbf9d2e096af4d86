"""What one model has met since it took over, and how its challenger differed."""

from collections import Counter
from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from gesture_models.runtime.model import Model
from gesture_models.serve.traffic.drift import Drift


class Disagreement(BaseModel):
    served: str
    challenger: str
    count: int


class ShadowReport(BaseModel):
    version: str | None
    name: str
    compared: int = Field(description="Inputs since either model changed, except where neither saw a hand.")
    disagreement_rate: float | None
    disagreements: list[Disagreement] = Field(description="The pairs of labels, commonest first.")
    failed: int
    problem: str | None = Field(description="Why it last failed.")


class TaskTraffic(BaseModel):
    version: str | None
    inputs: int = Field(description="Uploads, and a frame a second of each stream, since it took over.")
    no_hand_rate: float | None
    mean_score: float | None = Field(description="Of the inputs that it could read.")
    drift: dict[str, float] = Field(
        description="From 0, like a source that it learned from, to 1, like none."
    )
    shadow: ShadowReport | None
    kept: int | None = Field(description="Inputs that wait for a label, or null if none are being kept.")


@dataclass
class Comparison:
    challenger: Model
    labels: Counter[tuple[str, str]] = field(default_factory=Counter)
    failed: int = 0
    problem: str | None = None

    def report(self) -> ShadowReport:
        labels = self.labels.copy()
        differing = [
            Disagreement(served=served, challenger=other, count=count)
            for (served, other), count in labels.most_common()
            if served != other
        ]
        return ShadowReport(
            version=self.challenger.version,
            name=self.challenger.bundle.spec.name,
            compared=labels.total(),
            disagreement_rate=_share(sum(one.count for one in differing), labels.total()),
            disagreements=differing,
            failed=self.failed,
            problem=self.problem,
        )


class Tally:
    """One thread adds to it, and any may ask for a report."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.drift = Drift(model.bundle)
        self._inputs = self._without_hands = 0
        self._score_sum = 0.0
        self._comparison: Comparison | None = None

    def add(self, score: float | None) -> None:
        """With no score, no hand was seen."""
        self._without_hands += score is None
        self._score_sum += score or 0
        self._inputs += 1

    def comparison_with(self, challenger: Model) -> Comparison:
        if not (self._comparison and self._comparison.challenger is challenger):
            self._comparison = Comparison(challenger)
        return self._comparison

    def report(self, challenger: Model | None, kept: int | None) -> TaskTraffic:
        return TaskTraffic(
            version=self.model.version,
            inputs=self._inputs,
            no_hand_rate=_share(self._without_hands, self._inputs),
            mean_score=_share(self._score_sum, self._inputs - self._without_hands),
            drift=self.drift.gaps(),
            shadow=challenger and self.comparison_with(challenger).report(),
            kept=kept,
        )


def _share(part: float, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
