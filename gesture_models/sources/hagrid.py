"""HaGRID: photos by class, with a JSON file of records per class and side."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from pydantic import AliasChoices, BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from gesture_models.labels import NONE, plain
from gesture_models.settings import explain
from gesture_models.sources.listing import Listing, join
from gesture_models.sources.sample import (
    Annotation,
    Layout,
    PassedOver,
    ReaderOutput,
    Sample,
    SourceKind,
    origin_of,
    side_in,
)
from gesture_models.sources.tables import read_document

IDLE_HAND = "no_gesture"
_ONLY_IDLE = f"its record has only {IDLE_HAND}, so HaGRID leaves it out of its gesture"
# Landmarks are fractions of a photo whose size no record gives. Most of the photos are 3:4 portraits.
USUAL_ASPECT = 0.75

Box = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class Record(BaseModel, coerce_numbers_to_str=True, defer_build=True):
    labels: Annotated[list[str], Field(min_length=1)]
    bboxes: list[Box]
    united_label: list[str] | None = None
    """Of a gesture that takes both hands."""
    united_bbox: list[Box] | None = None
    user_id: str | None = None
    landmarks: list[list[tuple[FiniteFloat, FiniteFloat]] | None] | None = Field(
        None, validation_alias=AliasChoices("landmarks", "hand_landmarks")
    )


def read(listing: Listing, layout: Layout) -> Iterator[ReaderOutput]:
    yield from map(Annotation, listing.files((".json",)))
    records = dict(_records(listing, layout.aspect or USUAL_ASPECT))
    with_photo = set()
    for folder, content in listing.folders.items():
        # The first release names its folders `train_val_call`.
        label = folder.rpartition("/")[2].removeprefix("train_val_")
        for name in content.pictures() if folder else ():
            path, uuid = join(folder, name), name.rsplit(".", 1)[0].lower()
            record = records.get(uuid)
            if record and record.label == label:
                with_photo.add(uuid)
                yield replace(record, path=path, form="file", landmarks=(), partner=(), problem="")
            elif record and record.label == IDLE_HAND:
                with_photo.add(uuid)
                yield PassedOver(path, _ONLY_IDLE)
            else:
                yield Sample(path, label, person=record.person if record else "", origin=origin_of(path))
    for uuid, record in records.items():
        if uuid not in with_photo:
            yield PassedOver(record.path, _ONLY_IDLE) if _lacks_its_gesture(record) else record


def _lacks_its_gesture(record: Sample) -> bool:
    """Each file of records is named for a class."""
    return record.label == IDLE_HAND and IDLE_HAND not in plain(record.path.rpartition("/")[2])


def _records(listing: Listing, aspect: float) -> Iterator[tuple[str, Sample]]:
    """Each record as a sample with no photo."""
    for file in listing.files((".json",)):
        try:
            records = TypeAdapter(dict[str, Record]).validate_python(read_document(listing.root / file))
        except ValidationError as error:
            raise explain(error, listing.root / file) from error
        for uuid, record in records.items():
            yield uuid.lower(), _sample(file, uuid, record, aspect)


def _sample(file: str, uuid: str, record: Record, aspect: float) -> Sample:
    gesturing = [at for at, label in enumerate(record.labels) if label != IDLE_HAND] or [0]
    if record.united_label:
        label, boxes, gesturing = record.united_label[0], record.united_bbox or [], gesturing[:2]
    else:
        label, boxes, gesturing = record.labels[gesturing[0]], record.bboxes[gesturing[0] :], gesturing[:1]
    hands = [
        tuple(value for x, y in points for value in (x * aspect, y))
        for at, points in enumerate(record.landmarks or [])
        if at in gesturing and points and len(points) == 21
    ]
    return Sample(
        f"{file}#{uuid}",
        label,
        "landmarks" if hands else "file",
        person=record.user_id or "",
        origin=uuid.lower(),
        official_side=side_in(file.rpartition("/")[0]),
        box=boxes[0] if boxes else (),
        landmarks=hands[0] if hands else (),
        two_handed=bool(record.united_label),
        partner=hands[1] if len(hands) > 1 else (),
        problem="" if hands else f"listed in {file}, but its photo is missing",
    )


KIND = SourceKind(
    read,
    expects="<class>/<uuid>.jpg, or a JSON file of records per class",
    licence="HaGRID (attribution, share-alike)",
    credit="Kapitanov, Kvanchiani, Nagaev, Kraynov and Makhliarchuk, HaGRID, 2022",
    labels={
        "like": "thumbs_up",
        "dislike": "thumbs_down",
        "palm": "open_palm",
        "one": "point_up",
        IDLE_HAND: NONE,
    },
)
