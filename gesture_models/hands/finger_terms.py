"""The words that finger readings and finger rules share. Importing this loads no numerical library."""

from typing import Literal, get_args

Curl = Literal["none", "half", "full"]
Direction = Literal["up", "up_left", "left", "down_left", "down", "down_right", "right", "up_right"]
Gap = Literal["together", "apart", "wide"]

FINGERS = ("thumb", "index", "middle", "ring", "little")
CURLS: tuple[str, ...] = get_args(Curl)
DIRECTIONS: tuple[str, ...] = get_args(Direction)
GAPS: tuple[str, ...] = get_args(Gap)

TERMS = {"curl": CURLS, "direction": DIRECTIONS, "gap": GAPS}
