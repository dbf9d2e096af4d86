"""The class that apps use."""

import os

from gesture_models.runtime.bundle import Bundle
from gesture_models.runtime.events.stream import Stream
from gesture_models.runtime.model import Input, Model
from gesture_models.runtime.prediction import Prediction
from gesture_models.runtime.store.alias_watcher import AliasWatcher
from gesture_models.runtime.store.lookup import locate
from gesture_models.vision.media import DEFAULT_FPS


class Recognizer:
    """A model, ready to answer. Safe to share between threads.

    >>> Recognizer.load("pose").predict("hand.jpg").label
    'peace'
    """

    def __init__(self, model: Model | AliasWatcher) -> None:
        self._source = model

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str],
        *,
        follow: bool = False,
        every: float = 2,
        max_hands: int | None = None,
    ) -> "Recognizer":
        """`model` is a task (its champion), `task@alias`, `task/3`, a `models:/` URI or a bundle folder.

        With `follow`, an alias is looked up again `every` so many seconds, and a new version takes over.
        `max_hands`, from 1 to 8, replaces the number of hands that the model was trained to look for.
        """
        if follow and (watcher := AliasWatcher.of(model, every, max_hands)):
            return cls(watcher)
        folder, version = locate(model)
        loaded = Model(Bundle.open(folder).with_max_hands(max_hands), version)
        if loaded.bundle.spec.input.needs_hands:
            # This reads the networks, so that the model outlives its folder.
            loaded.finder()
        return cls(loaded)

    @property
    def model(self) -> Model:
        """The version in use now. Read it once for each answer."""
        return self._source.model if isinstance(self._source, AliasWatcher) else self._source

    @property
    def problem(self) -> str | None:
        """Why the last look at the registry failed, leaving the model as it was."""
        return self._source.problem if isinstance(self._source, AliasWatcher) else None

    @property
    def version(self) -> str | None:
        """The registry's number for this model, or None for a bundle folder."""
        return self.model.version

    @property
    def labels(self) -> list[str]:
        return list(self.model.bundle.spec.labels)

    def predict(self, source: Input, *, fps: float = DEFAULT_FPS, mirrored: bool = False) -> Prediction:
        """`source` is a picture, video, GIF or frame folder, their bytes, an RGB array, or frames at `fps`.

        A model for stills reads a clip's middle frame.
        """
        return self.model.predict(source, fps=fps, mirrored=mirrored)

    def stream(self, *others: "Recognizer", mirrored: bool = False) -> Stream:
        """Follows one camera or video, with one hand tracker for this model and the `others`.

        >>> stream = pose.stream(motion)
        >>> [event.label for frame, at in video_feed("clip.mp4") for event in stream.push(frame, at).events]
        ['swipe_left', 'fist']
        """
        return Stream(lambda: [recognizer.model for recognizer in (self, *others)], mirrored)

    def refresh(self) -> None:
        """Looks at the followed alias now, without waiting for the next turn."""
        if isinstance(self._source, AliasWatcher):
            self._source.refresh()
