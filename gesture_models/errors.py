"""Errors that a user can act on. The command line prints them without a traceback."""


class GestureError(Exception):
    """Bad input or set-up. The message names the file or key, and the cause."""

    exit_status = 2


class TransientError(GestureError):
    """Nothing is wrong with the input, and trying again may work."""

    exit_status = 75


class MediaError(GestureError):
    """A picture or clip that cannot be used."""

    def __init__(self, name: object, cause: str) -> None:
        super().__init__(name, cause)
        self.name = str(name)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.name}: {self.cause}"
