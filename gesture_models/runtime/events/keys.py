"""Presses the keys that commands such as `key:space` or `key:ctrl+right` name."""

import time
from typing import Any

from gesture_models.errors import GestureError

KEY_PREFIX = "key:"
# A game that polls the keyboard once a frame would miss a shorter press.
_PRESS_SECONDS = 0.05


class Keyboard:
    def __init__(self) -> None:
        try:
            from pynput import keyboard
        except ImportError as error:
            if error.name == "pynput":
                raise
            raise GestureError(
                f"Cannot press keys without a desktop: {str(error).splitlines()[0]}"
            ) from error
        self._named = keyboard.Key.__members__
        self._controller = keyboard.Controller()

    def keys(self, command: str | None) -> list[Any]:
        """The keys that a command holds down together. Other commands name none."""
        if not command or not command.startswith(KEY_PREFIX):
            return []
        names = command.removeprefix(KEY_PREFIX).split("+")
        for name in names:
            if len(name) != 1 and name not in self._named:
                choices = ", ".join(self._named)
                raise GestureError(f"{command}: unknown key {name!r}. Use one character, or one of {choices}")
        return [self._named.get(name, name) for name in names]

    def press(self, command: str | None) -> None:
        if keys := self.keys(command):
            with self._controller.pressed(*keys):
                time.sleep(_PRESS_SECONDS)
