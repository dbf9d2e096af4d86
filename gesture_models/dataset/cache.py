"""What is worked out from raw files, stored under their content.

Each product is one file, renamed into place, so a killed run resumes and machines can share the folder.
"""

import base64
import io
import json
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gesture_models.console import progress
from gesture_models.dataset.facts import measure
from gesture_models.dataset.items import Item
from gesture_models.errors import MediaError
from gesture_models.files import value_digest, write_atomically
from gesture_models.vision.following import FOLLOWER_VERSION
from gesture_models.vision.hands import Hand, Track
from gesture_models.vision.networks import hand_networks
from gesture_models.vision.scene import Scene
from gesture_models.vision.specs import TrackerSpec
from gesture_models.vision.tracker import TRACKER_VERSION, HandTracker
from gesture_models.vision.views import View
from gesture_models.workers import on_all_cores

# Starting workers takes a moment, which only pays for more frames than this.
FRAMES_WORTH_WORKERS = 30
_QUALITY = (cv2.IMWRITE_JPEG_QUALITY, 95)
_FULL_COLOUR = (cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)
# Colour at half resolution decodes a third faster, but in a smaller view it would blur the fingers.
_HALF_COLOUR_FROM = 96
_TALLEST_JPEG = 65_000


@dataclass(frozen=True)
class Cache:
    folder: Path
    clips: bool
    tracker_spec: TrackerSpec
    networks_folder: Path | None = None

    def fill(
        self, items: Sequence[Item], tracked: bool, views: Sequence[View], title: str
    ) -> tuple[int, dict[str, str]]:
        """Decode each item that lacks a product, once for all of them.

        Returns how many were decoded, and the cause for each key that could not be opened this time.
        """
        distinct = {(item.key, item.box): item for item in items}.values()
        pending = [item for item in distinct if self._lacks_any(item, tracked, views)]
        if pending and tracked:
            hand_networks(self.networks_folder)
        make = partial(self._make, tracked=tracked, views=views)
        is_much = len(pending) * (30 if self.clips else 1) > FRAMES_WORTH_WORKERS
        outcomes = progress(
            on_all_cores(make, pending) if is_much else map(make, pending), title, len(pending)
        )
        return len(pending), {item.key: cause for cause, item in zip(outcomes, pending, strict=True) if cause}

    def facts(self, item: Item) -> dict[str, Any]:
        return dict(json.loads(_read(self._path(item, "facts.json"))))

    def scene(self, item: Item) -> Scene:
        """The raw file, with whatever tracking has been done already."""
        scene = Scene(item.decode, self._tracker, item.mirrored, item.file)
        if os.path.exists(self._tracking_path(item)):
            if self.clips:
                scene.track = self.track(item)
                scene.is_clip = True
            else:
                scene.hands = self._hands(item)[0]
        return scene

    def track(self, item: Item) -> Track:
        with np.load(self._tracking_path(item)) as arrays:
            return Track(**arrays)

    def gesturing_hand(self, item: Item) -> Hand | None:
        """The hand that a still's label is about."""
        hands, (width, height) = self._hands(item)
        if not item.box:
            return next(iter(hands), None)
        left, top, box_width, box_height = item.box
        centre_x = left + box_width / 2
        centre = np.array([1 - centre_x if item.mirrored else centre_x, top + box_height / 2])
        reach = np.array([box_width, box_height]) * 0.75
        inside = (
            hand
            for hand in hands
            if (abs(hand.landmarks.mean(axis=0) / (width, height) - centre) < reach).all()
        )
        return next(inside, None)

    def view(self, item: Item, view: View) -> np.ndarray:
        strip = cv2.imdecode(
            np.frombuffer(_read(self._view_path(item, view)), np.uint8), cv2.IMREAD_COLOR_RGB
        )
        if strip is None:
            raise MediaError(self._view_path(item, view), "this cache file is damaged; delete it")
        return strip.reshape(view.frames, view.size, view.size, 3)

    def _lacks_any(self, item: Item, tracked: bool, views: Sequence[View]) -> bool:
        if not os.path.exists(self._path(item, "facts.json")):
            return True
        paths = [self._view_path(item, view) for view in views] + [self._tracking_path(item)] * tracked
        return not all(map(os.path.exists, paths)) and "problem" not in self.facts(item)

    def _make(self, item: Item, tracked: bool, views: Sequence[View]) -> str:
        scene = self.scene(item)
        try:
            item.verify()
        except MediaError as error:
            return error.cause
        try:
            facts = measure(scene.media)
            if item.form == "file" and item.files:
                _ = scene.depth
        except MediaError as error:
            facts = {"problem": error.cause}
        else:
            if tracked and not Path(self._tracking_path(item)).exists():
                write_atomically(Path(self._tracking_path(item)), self._tracking(scene))
            for view in views:
                if not (path := Path(self._view_path(item, view))).exists():
                    write_atomically(path, self._encoded_view(item, scene, view))
        write_atomically(Path(self._path(item, "facts.json")), json.dumps(facts))
        return ""

    def _tracking(self, scene: Scene) -> bytes:
        if self.clips:
            stored = io.BytesIO()
            np.savez(stored, **vars(scene.track))
            return stored.getvalue()
        hands = [vars(hand) | {"appearance": _packed(hand.appearance)} for hand in scene.hands]
        found = {"size": scene.media.middle.shape[1::-1], "hands": hands}
        return json.dumps(found, default=lambda array: array.tolist()).encode()

    def _hands(self, item: Item) -> tuple[list[Hand], tuple[int, int]]:
        found = json.loads(_read(self._tracking_path(item)))
        for hand in found["hands"]:
            hand |= {name: np.array(x, np.float32) for name, x in hand.items() if isinstance(x, list)}
            hand["appearance"] = _unpacked(hand["appearance"])
        return [Hand(**hand) for hand in found["hands"]], found["size"]

    def _encoded_view(self, item: Item, scene: Scene, view: View) -> bytes:
        """The frames as one tall picture, which decodes in one call. Empty if the item has no such view."""
        if view.depth and not (item.form == "file" and item.files):
            return b""
        points = None
        if view.region == "hand":
            if self.clips:
                points = scene.track.landmarks[scene.track.seen]
            elif hand := self.gesturing_hand(item):
                points = hand.landmarks
            if points is None or not len(points):
                return b""
        strip = view.cut(scene.depth if view.depth else scene.media, points).reshape(-1, view.size, 3)
        lossless = view.depth or len(strip) > _TALLEST_JPEG
        bgr = cv2.cvtColor(strip, cv2.COLOR_RGB2BGR)
        jpeg = _QUALITY if view.size >= _HALF_COLOUR_FROM else _QUALITY + _FULL_COLOUR
        return (cv2.imencode(".png", bgr) if lossless else cv2.imencode(".jpg", bgr, jpeg))[1].tobytes()

    def _tracker(self) -> HandTracker:
        return _tracker_for(self.networks_folder, self.tracker_spec, threading.get_ident())

    # Paths are plain strings here: with a few look-ups for each of 100,000 samples, pathlib would dominate.
    def _path(self, item: Item, product: str) -> str:
        return f"{self.folder}/{item.key[:2]}/{item.key[2:]}.{product}"

    def _tracking_path(self, item: Item) -> str:
        return self._path(item, _tracking_name(self.tracker_spec, self.clips))

    def _view_path(self, item: Item, view: View) -> str:
        hand = (_tracking_name(self.tracker_spec, self.clips), item.box) if view.region == "hand" else None
        return self._path(item, f"{value_digest(view, hand)[:12]}.view")


@cache
def _tracking_name(spec: TrackerSpec, clips: bool) -> str:
    version, suffix = (FOLLOWER_VERSION, ".track.npz") if clips else (TRACKER_VERSION, ".hands.json")
    return value_digest(version, spec)[:12] + suffix


@cache
def _tracker_for(networks_folder: Path | None, spec: TrackerSpec, thread: int) -> HandTracker:
    return HandTracker(hand_networks(networks_folder), spec)


def _packed(appearance: np.ndarray | None) -> str:
    return base64.b64encode(np.asarray(appearance, "<f2").tobytes()).decode()


def _unpacked(text: str) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), "<f2").astype(np.float32)


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()
