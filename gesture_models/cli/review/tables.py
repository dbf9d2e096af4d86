"""What the tables of samples have in common."""

import os

ROWS_SHOWN = 30


def shortened(path: str) -> str:
    """From here, if it lies below."""
    return path.removeprefix(os.getcwd() + os.sep)
