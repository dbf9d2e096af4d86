"""Made-up people, and the rendering of a folder for each of them."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from gesture_models.console import progress
from gesture_models.synthetic.hand.skeleton import Proportions
from gesture_models.workers import on_all_cores

_SKIN_TONES = np.array([[244, 208, 190], [226, 178, 150], [198, 146, 110], [150, 102, 72], [92, 62, 48]])
_GOLDEN_RATIO = 0.618034


@dataclass(frozen=True)
class Person:
    proportions: Proportions
    skin: np.ndarray
    palm: np.ndarray
    nails: np.ndarray
    hair: np.ndarray
    shirt: np.ndarray
    bare_forearm: float
    """The share of the forearm between wrist and sleeve."""

    @classmethod
    def numbered(cls, number: int, seed: int) -> "Person":
        rng = seeded(seed, "person", number)
        # These steps spread any run of people evenly from light to dark.
        tone = (seeded(seed, "tone").random() + number * _GOLDEN_RATIO) % 1 * (len(_SKIN_TONES) - 1)
        lighter, darker = _SKIN_TONES[int(tone)], _SKIN_TONES[int(tone) + 1]
        skin = (lighter + tone % 1 * (darker - lighter)) * rng.normal(1, 0.015, 3)
        return cls(
            proportions=Proportions.random(rng),
            skin=skin,
            palm=0.75 * skin + 0.25 * np.array([232, 172, 156]),
            nails=0.5 * skin + 0.5 * np.array([245, 200, 195]),
            hair=rng.uniform(15, 110) * np.array([1, 0.8, 0.6]),
            shirt=muted_color(rng),
            bare_forearm=float(rng.choice([rng.uniform(0.2, 0.6), 1])),
        )


def muted_color(rng: np.random.Generator) -> np.ndarray:
    return np.clip(rng.uniform(30, 225) + rng.normal(0, 24, 3), 0, 255)


def seeded(*keys: object) -> np.random.Generator:
    """A generator that depends on its keys alone, so that no file depends on which others are rendered."""
    return np.random.default_rng([zlib.crc32(str(key).encode()) for key in keys])


def render_everyone(
    render_take: Callable[[Path, Person, str, int, np.random.Generator], None],
    folder: Path,
    people: int,
    takes: dict[str, int],
    seed: int,
    description: str,
) -> None:
    """Calls `render_take(path without suffix, person, label, take, rng)` for every file, on all cores."""
    jobs = [(number, label, count) for number in range(1, people + 1) for label, count in takes.items()]
    render = partial(_render_takes, render_take, folder, seed)
    for _ in progress(on_all_cores(render, jobs), description, len(jobs)):
        pass


def _render_takes(
    render_take: Callable[..., None], folder: Path, seed: int, job: tuple[int, str, int]
) -> None:
    number, label, count = job
    person = Person.numbered(number, seed)
    label_folder = folder / f"rendered_{number:02}" / label
    label_folder.mkdir(parents=True, exist_ok=True)
    for take in range(1, count + 1):
        # Counted on from the previous person's takes, so that a short run still meets every variant.
        turn = (number - 1) * count + take - 1
        render_take(label_folder / str(take), person, label, turn, seeded(seed, number, label, take))
