"""The hands that the latest stills show, kept in memory for the advice."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from gesture_models.errors import MediaError
from gesture_models.hands.finder import HandFinder
from gesture_models.hands.networks.download import hand_networks
from gesture_models.hands.partners import Showing
from gesture_models.recording.layout import Recording
from gesture_models.vision.decoding import read_media
from gesture_models.workspace.project import Project

LATEST_TAKES = 20


class HandsInTakes:
    """Safe between threads, which share one finder."""

    def __init__(self) -> None:
        self._finding = threading.Lock()
        self._finder: HandFinder | None = None
        self._showings: dict[str, Showing] = {}

    def look_at(self, project: Project, rgb: np.ndarray) -> Showing:
        with self._finding:
            if self._finder is None or self._finder.spec != project.params.tracker:
                self._finder = HandFinder.of(hand_networks(project.networks_folder), project.params.tracker)
            return Showing.of(self._finder, rgb)

    def note(self, recording: Recording, showing: Showing) -> None:
        self._showings[recording.id] = showing

    def catch_up(self, project: Project, takes: Mapping[Recording, Path]) -> None:
        """With the latest of one label's takes that another process recorded."""
        for recording, file in list(takes.items())[-LATEST_TAKES:]:
            if recording.id not in self._showings:
                with suppress(MediaError):
                    self.note(recording, self.look_at(project, read_media(file).middle))

    def by_label(self, recordings: list[Recording]) -> dict[str, list[Showing]]:
        found = defaultdict(list)
        for recording in recordings:
            if (showing := self._showings.get(recording.id)) and showing.hands:
                found[recording.label].append(showing)
        return dict(found)
