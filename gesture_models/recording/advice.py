"""Saying before a run what the recordings still need for it to succeed."""

import math
from collections import Counter
from collections.abc import Mapping

from gesture_models.dataset.manifest import read_manifest, usable
from gesture_models.dataset.two_handed import Tally, two_handed_labels
from gesture_models.files import file_digest
from gesture_models.hands.partners import Showing
from gesture_models.recording.layout import Advice, Recording, recorded_files, source_name
from gesture_models.workspace.project import Project

ENOUGH_SAMPLES = 20


def advise(
    project: Project, task: str, recordings: list[Recording], showings: Mapping[str, list[Showing]]
) -> list[Advice]:
    """`showings` are of each label's latest takes, the oldest first."""
    return [
        *_too_alike(project, task),
        *_too_few(project, task, recordings),
        *_short_of_a_hand(project, task, showings),
    ]


def _short_of_a_hand(project: Project, task: str, showings: Mapping[str, list[Showing]]) -> list[Advice]:
    stated, validated = project.params.tasks[task].two_handed, project.workspace.validated(task)
    known = stated or []
    if showings and stated is None and validated.exists():
        known = two_handed_labels(read_manifest(validated)).labels
    advice = []
    for label, own in showings.items():
        tally = Tally.of_showings(own)
        alone = [len(one.hands) < 2 and not one.is_clasp for one in own]
        # Clasped hands are mostly read as one, however well they are shown.
        is_clasped = tally.touches and tally.paired < tally.pictures / 2
        if (label in known or (stated is None and tally.is_two_handed)) and any(alone) and not is_clasped:
            text = (
                f"“{label}” takes both hands, but {sum(alone)} of the last {len(own)} takes "
                f"show{'s' * (sum(alone) == 1)} one{', as the newest does' * (alone[-1] and len(own) > 1)}. "
                "Keep both in view, and delete any take that was made with one."
            )
            advice.append(Advice(text, False))
    return advice


def _too_alike(project: Project, task: str) -> list[Advice]:
    """As from a frozen camera, or a video of one picture."""
    advice = []
    for name in (source_name(task, mirrored) for mirrored in (False, True)):
        if source := project.params.sources.get(name):
            files = recorded_files(project.workspace.source_path(source.path))
            most = source.checks.max_copies * len(files)
            # Files of different sizes are no copies, which nearly always spares reading them.
            if len(files) - len({file.stat().st_size for file in files}) > most and (
                (copies := len(files) - len(set(map(file_digest, files)))) > most
            ):
                text = f"{copies} of {len(files)} recordings are exact copies. Retraining would stop: "
                advice.append(Advice(text + "record more, with the hand moving.", True))
    return advice


def _too_few(project: Project, task: str, recordings: list[Recording]) -> list[Advice]:
    """What each gesture that only the recordings show still needs."""
    settings, validated = project.params.tasks[task], project.workspace.validated(task)
    shown_elsewhere: set[str] = set()
    if recordings and validated.exists():
        rows = usable(read_manifest(validated))
        own = [source_name(task, mirrored) for mirrored in (False, True)]
        shown_elsewhere = set(rows["label"][~rows["source"].isin(own)])
    split = settings.split
    fewest = math.ceil(
        max(
            split.min_train_per_label / (1 - split.val - split.test),
            split.min_held_out_per_label / min(split.val, split.test),
        )
    )
    advice = []
    for label, count in Counter(recording.label for recording in recordings).items():
        if label in shown_elsewhere or count >= max(fewest, ENOUGH_SAMPLES):
            continue
        text = (
            f"Retraining would stop: record at least {fewest - count} more, or delete them."
            if count < fewest
            else f"That can train, but {ENOUGH_SAMPLES} {settings.input} work better."
        )
        advice.append(Advice(f"Only {count} recorded of “{label}”. {text}", count < fewest))
    return advice
