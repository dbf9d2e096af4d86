"""What an evaluation leaves in its folder. Importing this loads nothing heavy."""

from dataclasses import dataclass, field

METRICS_FILE = "metrics.json"
ANSWERS_FILE = "answers.parquet"
CARD_FILE = "model_card.md"
PROBES_FOLDER = "probes"


@dataclass(frozen=True, kw_only=True)
class Counts:
    samples: int
    real: int = 0
    rendered: int = 0
    by_folds: int = 0

    @property
    def in_words(self) -> str:
        folded = f", {self.by_folds:,} of them by folds," if self.by_folds else ""
        return f"{self.real:,} real samples{folded} and {self.rendered:,} rendered"


@dataclass(frozen=True)
class Share(Counts):
    accuracy: float


@dataclass(frozen=True)
class EventPoint:
    """Where a label fires once it has had this score for this long."""

    score: float
    seconds: float
    missed: float
    false_commands: int
    false_an_hour: float
    delay: float | None
    """The median, from the start of a pose or the end of a motion's sample."""

    def __str__(self) -> str:
        return f"{self.missed:.1%} missed and {self.false_an_hour:.0f} false commands an hour"


@dataclass(frozen=True)
class Events:
    gestures: int
    minutes: float
    curve: list[EventPoint]
    level: int
    """The point at which the model fires."""

    @property
    def point(self) -> EventPoint:
        return self.curve[self.level]


@dataclass(frozen=True)
class Scores(Share):
    """Of one side. Intervals are 95%, and None for a single group."""

    groups: int
    synthetic: bool
    note: str
    accuracy_interval: list[float] | None
    macro_f1: float
    macro_f1_interval: list[float] | None
    false_fires: float | None
    calibration_error: float
    by_label: dict[str, Share]
    by_source: dict[str, Share]
    by_hand: dict[str, Share]
    by_viewpoint: dict[str, dict[str, Share]] = field(default_factory=dict)
    """For each gesture, by the side of the hand that the tracker saw."""
    events: Events | None = None


@dataclass(frozen=True)
class TrainingSource:
    samples: int
    synthetic: bool
    licence: str
    credit: str


@dataclass(frozen=True)
class Metrics:
    data_fingerprint: str
    behaviour: str
    val: Scores
    test: Scores
    leans_on_renders: bool
    """It reads pixels, and knows some gesture from renders alone. Only landmarks carry over from those."""
    latency_ms: float
    size_mb: float
    sources: dict[str, TrainingSource]
    labels: list[str] = field(default_factory=list)
    renders_only: list[str] = field(default_factory=list)
    """The labels that no real sample tested."""
    read_by_halves: list[str] = field(default_factory=list)
    """The labels that are shown with both hands, of which the model reads one."""
