"""What is worked out from raw files, stored under their content.

Each product is one file, renamed into place, so a killed run resumes and machines can share the folder.
"""

import base64
import json
import math
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gesture_models.console import progress
from gesture_models.dataset.loading.facts import measure
from gesture_models.dataset.loading.items import Item
from gesture_models.dataset.loading.video_steps import VideoSteps, read_steps, steps_as_bytes
from gesture_models.errors import MediaError
from gesture_models.files import value_digest, write_atomically
from gesture_models.hands.finder import FINDER_VERSION, HandFinder
from gesture_models.hands.footage import Footage
from gesture_models.hands.networks.download import hand_networks
from gesture_models.hands.pairs import with_partner
from gesture_models.hands.settings import TrackerSpec
from gesture_models.hands.tracking.steps import Step
from gesture_models.hands.tracking.tracker import TRACKER_VERSION, Tracker
from gesture_models.hands.tracking.tracks import clip_track
from gesture_models.hands.types import Hand, Track
from gesture_models.vision.crops import Crop
from gesture_models.workers import on_all_cores

# Starting workers takes a moment, which only pays for more frames than this.
FRAMES_WORTH_WORKERS = 30
_QUALITY = (cv2.IMWRITE_JPEG_QUALITY, 95)
_FULL_COLOUR = (cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)
# Colour at half resolution decodes a third faster, but in a smaller crop it would blur the fingers.
_HALF_COLOUR_FROM = 96
_POINTS = ("landmarks", "world_landmarks")
_TALLEST_JPEG = 65_000


@dataclass(frozen=True)
class Cache:
    folder: Path
    clips: bool
    tracker_spec: TrackerSpec
    networks_folder: Path | None = None
    roots: Mapping[str, Path] = field(default_factory=dict)
    """The folder of each of the task's sources."""

    def fill(
        self, items: Sequence[Item], tracked: bool, crops: Sequence[Crop], title: str
    ) -> tuple[int, dict[str, str]]:
        """Decode each item that lacks a product, once for all of them.

        Returns how many were decoded, and the cause for each key that could not be opened this time.
        """
        distinct = {(item.key, item.box): item for item in items}.values()
        pending = [item for item in distinct if self._lacks_any(item, tracked, crops)]
        if pending and tracked:
            hand_networks(self.networks_folder)
            if self.clips:
                self.track_videos(pending)
        make = partial(self._make, tracked=tracked, crops=crops)
        is_much = len(pending) * (30 if self.clips else 1) > FRAMES_WORTH_WORKERS
        outcomes = progress(
            on_all_cores(make, pending) if is_much else map(make, pending), title, len(pending)
        )
        return len(pending), {item.key: cause for cause, item in zip(outcomes, pending, strict=True) if cause}

    def track_videos(self, items: Sequence[Item]) -> None:
        """Follows the hands through the whole of each timed video among them, once for all its samples."""
        videos = {self._video_steps(item).path: item for item in items if item.video}
        if pending := [item for path, item in videos.items() if not os.path.exists(path)]:
            hand_networks(self.networks_folder)
            done = (on_all_cores if len(pending) > 1 else map)(self._track_video, pending)
            list(progress(done, "Tracking videos", len(pending)))

    def facts(self, item: Item) -> dict[str, Any]:
        return dict(json.loads(_read(self._path(item, "facts.json"))))

    def footage(self, item: Item) -> Footage:
        """The raw file, with whatever tracking has been done already."""
        footage = self.untracked(item)
        if os.path.exists(self._tracking_path(item)):
            if self.clips:
                footage.steps = self.steps(item)
                footage.is_clip = True
            else:
                footage.recall(self._hands(item, "as_found")[0], self._hands(item)[0])
        return footage

    def untracked(self, item: Item) -> Footage:
        return Footage(item.decode, self.finder, item.mirrored, item.file)

    def steps(self, item: Item) -> list[Step]:
        return list(self.each_step(item))

    def each_step(self, item: Item) -> Iterator[Step]:
        """A span's are those of its video, and on that video's clock."""
        if item.span and item.video:
            if not os.path.exists(self._video_steps(item).path):
                item.verify()
            return self._video_steps(item).between(item.span.start, item.span.end)
        return iter(read_steps(self._tracking_path(item)))

    def track(self, item: Item) -> Track:
        return clip_track(self.steps(item))

    def gesturing_hand(self, item: Item) -> Hand | None:
        """The hand that a still's label is about."""
        return next(iter(self.gesturing_hands(item)), None)

    def gesturing_hands(self, item: Item, further: Sequence[Hand] = ()) -> list[Hand]:
        """That hand, and its partner if one is seen, or is among those that a further look found."""
        hands, (width, height) = self._hands(item)
        hands += further
        if not item.box:
            return with_partner(hands)
        left, top, box_width, box_height = item.box
        centre_x = left + box_width / 2
        centre = np.array([1 - centre_x if item.mirrored else centre_x, top + box_height / 2])
        reach = np.array([box_width, box_height]) * 0.75
        inside = [
            hand
            for hand in hands
            if (abs(hand.landmarks.mean(axis=0) / (width, height) - centre) < reach).all()
        ]
        return with_partner(inside)

    def of_gesturing_hands(self, item: Item, product: str) -> str:
        """The path of something that is worked out from those."""
        hands = value_digest(_tracking_name(self.tracker_spec, self.clips), item.box)
        return self._path(item, f"{hands[:12]}.{product}")

    def cropped(self, item: Item, crop: Crop) -> np.ndarray:
        strip = cv2.imdecode(
            np.frombuffer(_read(self._crop_path(item, crop)), np.uint8), cv2.IMREAD_COLOR_RGB
        )
        if strip is None:
            raise MediaError(self._crop_path(item, crop), "this cache file is damaged; delete it")
        return strip.reshape(crop.frames, crop.size, crop.size, 3)

    def _lacks_any(self, item: Item, tracked: bool, crops: Sequence[Crop]) -> bool:
        if not os.path.exists(self._path(item, "facts.json")):
            return True
        paths = [self._crop_path(item, crop) for crop in crops] + [self._tracking_path(item)] * tracked
        return not all(map(os.path.exists, paths)) and "problem" not in self.facts(item)

    def _track_video(self, item: Item) -> None:
        try:
            item.verify()
        except MediaError:
            # Each of its samples will say so.
            return
        tracker, frames = Tracker(self.finder()), self.untracked(item.spanning(0, math.inf)).media
        self._video_steps(item).write(tracker.step(*timed) for timed in frames.as_a_stream())

    def _check_tracked(self, item: Item) -> None:
        if item.span and item.video:
            if problem := self._video_steps(item).problem_before(item.span.end):
                raise MediaError(item.file, problem)
            if not self.steps(item):
                raise MediaError(item.file, "holds no frames")

    def _make(self, item: Item, tracked: bool, crops: Sequence[Crop]) -> str:
        footage = self.footage(item)
        try:
            item.verify()
        except MediaError as error:
            return error.cause
        try:
            if tracked and self.clips:
                self._check_tracked(item)
                # First, since the frames that it decodes serve all else too.
                _ = footage.steps
            facts = measure(footage.media)
            if item.form == "file" and item.files:
                _ = footage.depth
        except MediaError as error:
            facts = {"problem": error.cause}
        else:
            if tracked and not Path(self._tracking_path(item)).exists():
                write_atomically(Path(self._tracking_path(item)), self._tracking(footage))
            for crop in crops:
                if not (path := Path(self._crop_path(item, crop))).exists():
                    write_atomically(path, self._encoded_crop(item, footage, crop))
        write_atomically(Path(self._path(item, "facts.json")), json.dumps(facts))
        return ""

    def _tracking(self, footage: Footage) -> bytes:
        if self.clips:
            return steps_as_bytes(footage.steps)
        # Models learn from the close readings, and are judged on what an app would be given.
        readings = {"as_found": footage.hands}
        footage.look_closely(footage.hands)
        readings["hands"] = footage.hands
        found = {key: packed_hands(hands) for key, hands in readings.items()}
        return json.dumps(found | {"size": footage.media.size}).encode()

    def _hands(self, item: Item, key: str = "hands") -> tuple[list[Hand], tuple[int, int]]:
        found = json.loads(_read(self._tracking_path(item)))
        return unpacked_hands(found[key]), found["size"]

    def _encoded_crop(self, item: Item, footage: Footage, crop: Crop) -> bytes:
        """The frames as one tall picture, which decodes in one call. Empty if the item has no such crop."""
        if crop.depth and not (item.form == "file" and item.files):
            return b""
        points = None
        if crop.region == "hand":
            if self.clips:
                points = footage.places()
            elif hand := self.gesturing_hand(item):
                points = hand.landmarks
            if points is None or not len(points):
                return b""
        strip = crop.cut(footage.depth if crop.depth else footage.media, points).reshape(-1, crop.size, 3)
        lossless = crop.depth or len(strip) > _TALLEST_JPEG
        bgr = cv2.cvtColor(strip, cv2.COLOR_RGB2BGR)
        jpeg = _QUALITY if crop.size >= _HALF_COLOUR_FROM else _QUALITY + _FULL_COLOUR
        return (cv2.imencode(".png", bgr) if lossless else cv2.imencode(".jpg", bgr, jpeg))[1].tobytes()

    def finder(self) -> HandFinder:
        return _finder_for(self.networks_folder, self.tracker_spec, threading.get_ident())

    # Paths are plain strings here: with a few look-ups for each of 100,000 samples, pathlib would dominate.
    def _path(self, item: Item, product: str) -> str:
        return f"{self.folder}/{item.key[:2]}/{item.key[2:]}.{product}"

    def _video_steps(self, item: Item) -> VideoSteps:
        name = _tracking_name(self.tracker_spec, True).removesuffix(".npz")
        return VideoSteps(self._path(item.spanning(0, math.inf), name))

    def _tracking_path(self, item: Item) -> str:
        if item.video and self.clips:
            return self._video_steps(item).path
        return self._path(item, _tracking_name(self.tracker_spec, self.clips))

    def _crop_path(self, item: Item, crop: Crop) -> str:
        hand = (_tracking_name(self.tracker_spec, self.clips), item.box) if crop.region == "hand" else None
        return self._path(item, f"{value_digest(crop, hand)[:12]}.crop")


@cache
def _tracking_name(spec: TrackerSpec, clips: bool) -> str:
    if clips:
        return f"{value_digest(FINDER_VERSION, TRACKER_VERSION, spec)[:12]}.steps.npz"
    return f"{value_digest(FINDER_VERSION, spec)[:12]}.hands.json"


@cache
def _finder_for(networks_folder: Path | None, spec: TrackerSpec, thread: int) -> HandFinder:
    return HandFinder.of(hand_networks(networks_folder), spec)


def make_missing(
    items: Sequence[Item], path_of: Callable[[Item], str], make: Callable[[Item], None], title: str
) -> None:
    pending = [item for item in items if not os.path.exists(path_of(item))]
    each = on_all_cores if len(pending) > FRAMES_WORTH_WORKERS else map
    list(progress(each(make, pending), title, len(pending)))


def packed_hands(hands: Sequence[Hand]) -> list[dict[str, Any]]:
    return [
        vars(hand)
        | {name: getattr(hand, name).tolist() for name in _POINTS}
        | {"appearance": _packed(hand.appearance)}
        for hand in hands
    ]


def unpacked_hands(hands: list[dict[str, Any]]) -> list[Hand]:
    for hand in hands:
        hand |= {name: np.array(hand[name], np.float32) for name in _POINTS}
        hand["appearance"] = _unpacked(hand["appearance"])
    return [Hand(**hand) for hand in hands]


def _packed(appearance: np.ndarray | None) -> str:
    return "" if appearance is None else base64.b64encode(np.asarray(appearance, "<f2").tobytes()).decode()


def _unpacked(text: str) -> np.ndarray | None:
    return np.frombuffer(base64.b64decode(text), "<f2").astype(np.float32) if text else None


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()
