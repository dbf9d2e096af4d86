"""One page of samples with their pictures in it, so that it can be opened or sent as it is."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gesture_models.pages import write_page
from gesture_models.vision.drawing import contact_sheet
from gesture_models.vision.encoding import jpeg

STILL_PIXELS, MOMENT_PIXELS = 256, 180
JPEG_QUALITY = 80


@dataclass(frozen=True)
class Card:
    pictures: Sequence[np.ndarray]
    heading: str
    lines: Sequence[str]


def write_gallery(file: Path, title: str, note: str, cards: Iterable[Card]) -> None:
    shown = [{"heading": card.heading, "lines": card.lines, "jpeg": _strip(card.pictures)} for card in cards]
    write_page(file, "gallery.html", title=title, note=note, cards=shown)


def _strip(pictures: Sequence[np.ndarray]) -> str:
    edge = MOMENT_PIXELS if len(pictures) > 2 else STILL_PIXELS
    strip = contact_sheet([(picture, "") for picture in pictures], len(pictures), edge)
    return base64.b64encode(jpeg(strip, JPEG_QUALITY)).decode()
