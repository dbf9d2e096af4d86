"""From a source's samples to its manifest."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gesture_models.dataset.columns import MEASURED
from gesture_models.dataset.ingest.label_map import map_labels
from gesture_models.dataset.ingest.landmarks import measured_landmarks
from gesture_models.dataset.ingest.second_hands import with_second_hands
from gesture_models.dataset.loading.cache import Cache
from gesture_models.dataset.loading.items import Item, items_of
from gesture_models.dataset.settings import Source, Task
from gesture_models.errors import GestureError
from gesture_models.files import joined_digest, value_digest
from gesture_models.forgotten import ALL_FORGOTTEN, Forgotten
from gesture_models.hands.types import HANDEDNESS_SIGNS
from gesture_models.sources.kinds import KINDS, read_source
from gesture_models.sources.listing import SYNTHETIC_MARKER, Listing, is_synthetic, join
from gesture_models.sources.passed_over import Unused, in_words
from gesture_models.sources.sample import Sample
from gesture_models.sources.timed.spans import video_of
from gesture_models.vision.crops import Crop


@dataclass(frozen=True)
class Ingested:
    rows: pd.DataFrame
    decoded: int
    left_out: dict[str, int]
    """How many samples or files are not in the manifest, by reason."""
    unused: dict[str, Unused]


def ingest(
    name: str,
    source: Source,
    task: Task,
    listing: Listing,
    cache: Cache,
    crops: Sequence[Crop],
    shard: tuple[int, int] = (0, 1),
    forgotten: Forgotten | None = None,
) -> Ingested:
    samples, unused = read_source(source.kind, listing, source.layout(task.clips))
    if forgotten:
        samples = [
            one
            for one in samples
            if not forgotten.has(name, one.person or source.person or "", _digest(one, listing), one.origin)
        ]
        if not samples:
            raise GestureError(f"params.yaml: sources.{name}: {ALL_FORGOTTEN}")
    labels = _task_labels(name, source, task, samples)
    skipped = [sample.label for sample in samples if not labels[sample.label]]
    left_out = Counter({f"skipped as labelled {', '.join(dict.fromkeys(skipped))}": len(skipped)})
    left_out.update(in_words(unused))
    wanted = [sample for sample in samples if labels[sample.label]]
    kept = capped(wanted, source, labels)
    left_out["over the cap"] = len(wanted) - len(kept)
    if not kept:
        raise GestureError(f"params.yaml: sources.{name}.labels: every label is skipped")
    # A timed video is tracked whole, so its samples go to one shard.
    files = list(dict.fromkeys(video_of(sample.path) for sample in kept))
    own = set(files[shard[0] % len(files) :: shard[1]])
    kept = [sample for sample in kept if video_of(sample.path) in own]

    rows = describe(name, source, listing, kept)
    rows.insert(2, "label", rows["source_label"].map(labels))
    items = items_of(rows, {name: listing.root})
    tracked = source.tracks_hands
    with_pixels = [item for item, sample in zip(items, kept, strict=True) if has_pixels(sample)]
    decoded, unopened = cache.fill(with_pixels, tracked, crops, f"Ingesting {name}")
    measured = [
        MEASURED | _measured(sample, item, cache, tracked, unopened)
        for sample, item in zip(kept, items, strict=True)
    ]
    rows = pd.concat([rows, pd.DataFrame(measured)], axis=1)
    return Ingested(rows if task.clips else with_second_hands(rows, cache), decoded, dict(+left_out), unused)


def describe(name: str, source: Source, listing: Listing, samples: list[Sample]) -> pd.DataFrame:
    fps = float(source.fps or KINDS[source.kind].fps)
    marked = tuple(
        join(folder, "") for folder, held in listing.folders.items() if SYNTHETIC_MARKER in held.names
    )
    synthetic = is_synthetic(listing.root)
    return pd.DataFrame(
        {
            "source": name,
            "path": [sample.path for sample in samples],
            "source_label": [sample.label for sample in samples],
            "form": [sample.form for sample in samples],
            "files": ["/".join(sample.files) for sample in samples],
            "digest": [_digest(sample, listing) for sample in samples],
            "person": [(sample.person or source.person or "").casefold() for sample in samples],
            "recording": [sample.recording for sample in samples],
            "origin": [sample.origin for sample in samples],
            "official_side": [sample.official_side if source.official_split else "" for sample in samples],
            "box": [np.array(sample.box, np.float64) for sample in samples],
            "two_handed": [sample.two_handed for sample in samples],
            "video": [_content(sample, listing) if sample.span else "" for sample in samples],
            "span": [np.array(sample.span or (), np.float64) for sample in samples],
            "missing_frames": [sample.missing_frames for sample in samples],
            "fps": [fps if sample.form == "frames" or sample.times else 0.0 for sample in samples],
            "mirrored": source.mirrored,
            "tracked": source.tracks_hands,
            "weight": source.weight,
            "synthetic": [synthetic or sample.path.startswith(marked) for sample in samples],
        }
    )


def has_pixels(sample: Sample) -> bool:
    return sample.form != "landmarks" and not sample.problem


def _task_labels(name: str, source: Source, task: Task, samples: list[Sample]) -> dict[str, str | None]:
    counts = Counter(sample.label for sample in samples)
    labels = map_labels(counts, task.labels, source.labels, KINDS[source.kind])
    if unmapped := [f"{label!r} ({count:,})" for label, count in counts.items() if label not in labels]:
        raise GestureError(
            f"params.yaml: sources.{name}.labels: {source.task} has no label for {', '.join(unmapped)}. "
            f"Add each to tasks.{source.task}.labels, or map it here to one of those, or to null to skip it."
        )
    return labels


def capped(samples: list[Sample], source: Source, labels: Mapping[str, str | None]) -> list[Sample]:
    """At most `cap` of each of the dataset's own labels a side, picked by hash to be stable."""
    alike = defaultdict(list)
    for sample in samples:
        alike[sample.label, sample.official_side].append(sample)
    over = set()
    for (label, _), members in alike.items():
        if cap := source.cap_for(str(labels[label])):
            ranked = sorted(members, key=lambda sample: (bool(sample.problem), value_digest(sample.path)))
            over |= {sample.path for sample in ranked[cap:]}
    return [sample for sample in samples if sample.path not in over]


def _digest(sample: Sample, listing: Listing) -> str:
    if not has_pixels(sample):
        return value_digest(sample.landmarks or sample.path)
    content = _content(sample, listing)
    return value_digest(content, sample.form, *sample.span) if sample.span else content


def _content(sample: Sample, listing: Listing) -> str:
    if sample.form == "frames":
        return joined_digest(listing.digests(sample.path, sample.files))
    folder, _, name = video_of(sample.path).rpartition("/")
    return joined_digest(listing.digests(folder, (name, *sample.files)))


def _measured(
    sample: Sample, item: Item, cache: Cache, tracked: bool, unopened: Mapping[str, str]
) -> dict[str, Any]:
    if sample.problem:
        is_absent = sample.form in ("file", "frames")
        return {"problem": sample.problem, "fault": "absent" if is_absent else "unreadable"}
    if sample.form == "landmarks":
        return measured_landmarks(sample, item.digest, item.mirrored, item.fps)
    facts: dict[str, Any] = {"problem": unopened[item.key]} if item.key in unopened else cache.facts(item)
    if "problem" not in facts and cache.clips and facts["frames"] < 2:
        facts = {"problem": "is one picture, and the task takes clips"}
    if "problem" in facts:
        return facts | {"fault": "unreadable"}
    # Before a still camera, a video's spans all look like copies of one another.
    facts["print"] = b"" if sample.span else bytes.fromhex(facts["print"])
    if tracked and cache.clips:
        facts["hand_found"] = bool(cache.track(item).seen.any())
    elif tracked and (hands := cache.gesturing_hands(item)):
        facts["hand_found"] = True
        facts["hand_size"] = float(np.ptp(hands[0].landmarks, axis=0).max())
        facts["handedness"] = HANDEDNESS_SIGNS[hands[0].handedness]
        for column, hand in zip(("landmarks", "partner"), hands, strict=False):
            facts[column] = hand.landmarks.astype(np.float32).tobytes()
    return facts
