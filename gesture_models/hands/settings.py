"""The `tracker` block of params.yaml, which a bundle carries. Importing this loads no numerical library."""

from pydantic import Field

from gesture_models.settings import Settings


class TrackerSpec(Settings):
    max_hands: int = Field(2, ge=1, le=8)
    second_look: bool = True
