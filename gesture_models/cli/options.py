"""Options that several commands take."""

from collections.abc import Callable
from typing import Any

import click

mirrored_option: Callable[[Any], Any] = click.option(
    "--mirrored", is_flag=True, help="The camera showed a mirror image."
)
