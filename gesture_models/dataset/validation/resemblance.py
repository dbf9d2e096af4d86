"""Which pose or motion of the catalogue each sample resembles.

The judge learns from skeletons alone, so unlike a model of the task it cannot tell samples apart by their
camera, or by whether they are rendered.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from gesture_models.dataset.loading.cache import Cache
from gesture_models.dataset.loading.stored import StoredRows
from gesture_models.dataset.manifest import UNLIKE_ANY, landmarks_of, usable
from gesture_models.features.augment.landmarks import vary_landmarks
from gesture_models.features.landmarks import pose_features
from gesture_models.features.tracks import framed, track_features
from gesture_models.hands.tracking.normalised import NormalisedTrack
from gesture_models.labels import NONE
from gesture_models.synthetic.catalogue import MOTIONS, POSES, motion_skeletons, pose_skeletons
from gesture_models.synthetic.motion.commands import COMMANDS

MOST_JUDGED_PER_LABEL = 100
SKELETONS_PER_NAME = 60
# Between pose features. Nineteen in twenty real hands are within 3.3 of a skeleton.
FURTHEST_POSE = 4
FEWEST_VOTES = 0.15


def resemblances(rows: pd.DataFrame, cache: Cache) -> pd.Series:
    """A name for some hands of each source's labels, and for every rendered `none`. Else empty."""
    hands = usable(rows[rows["hand_found"]]).sort_values("digest")
    is_early = hands.groupby(["source", "source_label"]).cumcount() < MOST_JUDGED_PER_LABEL
    judged = hands[is_early | (hands["synthetic"] & (hands["label"] == NONE))]
    names = pd.Series("", index=rows.index, dtype="str")
    is_starter_alone = judged["synthetic"].all() and judged["source"].nunique() == 1
    if len(judged) and not (is_starter_alone and (judged["label"] == NONE).any()):
        names[judged.index] = (
            _motion_names(StoredRows(judged, cache).tracks())
            if cache.clips
            else _pose_names(landmarks_of(judged))
        )
    return names


def _pose_names(landmarks: np.ndarray) -> np.ndarray:
    from sklearn.metrics import pairwise_distances_argmin_min

    judge, features = _pose_judge(), pose_features(landmarks)
    _, distances = pairwise_distances_argmin_min(features.astype(float), judge.support_vectors_)
    return np.where(distances <= FURTHEST_POSE, judge.predict(features), UNLIKE_ANY)


@cache
def _pose_judge() -> Any:
    from sklearn.svm import SVC

    hands = np.concatenate([pose_skeletons(name, SKELETONS_PER_NAME, "judge") for name in POSES])
    varied = vary_landmarks(hands, np.random.default_rng(0), rotate_degrees=15)
    names = np.repeat(list(POSES), SKELETONS_PER_NAME)
    return SVC(C=10).fit(pose_features(np.concatenate([hands, varied])), np.tile(names, 2))


def _motion_names(tracks: Sequence[NormalisedTrack]) -> np.ndarray:
    judge = _motion_judge()
    votes = judge.predict_proba(motion_summaries(tracks))
    return np.where(votes.max(axis=1) >= FEWEST_VOTES, judge.classes_[votes.argmax(axis=1)], UNLIKE_ANY)


@cache
def _motion_judge() -> Any:
    from sklearn.ensemble import ExtraTreesClassifier

    # A command is performed in more ways than any one distraction.
    counts = [SKELETONS_PER_NAME * (2 if name in COMMANDS else 1) for name in MOTIONS]
    tracks = [
        track
        for name, count in zip(MOTIONS, counts, strict=True)
        for track in motion_skeletons(name, count, "judge")
    ]
    return ExtraTreesClassifier(random_state=0).fit(motion_summaries(tracks), np.repeat(MOTIONS, counts))


def motion_summaries(tracks: Sequence[NormalisedTrack]) -> np.ndarray:
    """Each feature's start, middle and end, and how it varies, whatever the motion's length."""
    summaries = []
    for steps in track_features(framed(tracks))[..., :-1]:
        shown = steps[steps.any(axis=1)] if steps.any(axis=1).sum() >= 3 else steps
        thirds = [part.mean(axis=0) for part in np.array_split(shown, 3)]
        sizes = [np.abs(values).mean(axis=0) for values in (shown, np.diff(shown, axis=0))]
        summaries.append(np.concatenate([*thirds, *sizes, shown.std(0), shown.min(0), shown.max(0)]))
    return np.array(summaries)
