"""Versioned, gated hand-gesture models."""

from typing import TYPE_CHECKING, Any

from gesture_models.environment import set_library_defaults
from gesture_models.errors import GestureError

if TYPE_CHECKING:
    from gesture_models.runtime.prediction import Prediction
    from gesture_models.runtime.recognizer import Recognizer

__all__ = ["GestureError", "Prediction", "Recognizer"]

set_library_defaults()


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `gestures --help` and light stages never load OpenCV.
    if name in __all__:
        from gesture_models.runtime import recognizer

        return getattr(recognizer, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
