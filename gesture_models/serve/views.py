"""A frame as the filters that pixel models use show it."""

from typing import Literal

import numpy as np

from gesture_models.features.spec import InputSpec
from gesture_models.serve.catalogue import Catalogue
from gesture_models.vision import filters
from gesture_models.vision.encoding import jpeg

View = Literal["raw", "binary", "skin"]
JPEG_QUALITY = 80


def view_jpeg(rgb: np.ndarray, name: View, catalogue: Catalogue) -> bytes:
    """The skin range is that of a served model that has this filter, else the default."""
    if name == "raw":
        return jpeg(rgb, JPEG_QUALITY)
    specs = (recognizer.model.bundle.spec.input for recognizer in catalogue.recognizers.values())
    spec = next((spec for spec in specs if spec.filter == name), InputSpec(reads="picture"))
    return jpeg(filters.binary(rgb) if name == "binary" else filters.skin(rgb, spec.skin_range), JPEG_QUALITY)
