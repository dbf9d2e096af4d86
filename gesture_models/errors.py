"""Errors that a user can act on. The command line prints them without a traceback."""


class GestureError(Exception):
    """Bad input or set-up. The message names the file or key, and the cause."""


class MediaError(GestureError):
    """A picture or clip that cannot be used."""

    def __init__(self, name: object, cause: str) -> None:
        super().__init__(name, cause)
        self.name = str(name)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.name}: {self.cause}"
