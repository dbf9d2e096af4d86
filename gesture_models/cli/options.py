"""Options that several commands take."""

from pathlib import Path
from typing import Any

import click

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, path_type=Path)

mirrored_option: Any = click.option("--mirrored", is_flag=True, help="The camera showed a mirror image.")
max_hands_option: Any = click.option(
    "--max-hands",
    metavar="N",
    type=click.IntRange(1, 8),
    help="The most hands to look for.  [default: as the model was trained]",
)
json_option: Any = click.option("--json", "as_json", is_flag=True, help="A JSON object per line.")
