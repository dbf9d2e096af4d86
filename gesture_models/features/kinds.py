"""The kinds of model input. A new one is a module here, and a line in this table.

Importing this loads no numerical library, so that checking params stays quick.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class InputKind:
    code: str
    """Its `ModelInput`, imported when it is first used."""
    in_words: str
    pixels: bool = False
    clips: bool = False
    rejects_unknown: bool = False
    """Its models learn made-up poses as `none`, and get thresholds."""
    answers_early: bool = False
    """Its models have learned what a motion looks like before it is over."""
    appearance: bool = False
    """It needs what only the full landmark network sees."""
    pairs: bool = False
    """Its models read two hands together, as well as each alone."""


INPUT_KINDS = {
    "picture": InputKind("gesture_models.features.pixels:Pixels", "pictures", pixels=True),
    "clip": InputKind("gesture_models.features.pixels:Pixels", "clips", pixels=True, clips=True),
    "landmarks": InputKind(
        "gesture_models.features.landmarks:Landmarks", "the landmarks of each hand", rejects_unknown=True
    ),
    "handed": InputKind(
        "gesture_models.features.handed:HandedLandmarks",
        "the landmarks of each hand, and whether it is a left or a right",
        rejects_unknown=True,
    ),
    "fusion": InputKind(
        "gesture_models.features.fusion:Fusion",
        "the landmarks and appearance of each hand",
        rejects_unknown=True,
        appearance=True,
    ),
    "pair": InputKind(
        "gesture_models.features.pairs:Pairs",
        "the landmarks and appearance of each hand, and how two hands lie to each other",
        rejects_unknown=True,
        appearance=True,
        pairs=True,
    ),
    "fingers": InputKind("gesture_models.features.fingers:Fingers", "each finger's curl and direction"),
    "trail": InputKind(
        "gesture_models.features.tracks:Tracks",
        "a hand's landmarks through a clip, and where the picture changes near it",
        clips=True,
        answers_early=True,
    ),
    "trail_in_company": InputKind(
        "gesture_models.features.tracks:TracksInCompany",
        "a hand's landmarks through a clip, where the picture changes near it, and the other hand's speed",
        clips=True,
        answers_early=True,
    ),
}
"""By the name that bundles store as `input.reads`."""
