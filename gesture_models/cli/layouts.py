"""The options that say how labelled files are laid out."""

from functools import reduce
from typing import Any

import click

from gesture_models.cli.options import mirrored_option

_OPTIONS = (
    click.option("--label", help="The gesture in every sample, for a folder that has no folder for each."),
    click.option("--pattern", help="Where a folder's paths hold the label, such as '{person}/{label}/*'."),
    click.option("--table", help="A CSV in the folder of path and label, and if timed, start and end."),
    click.option("--aspect", help="The pictures' shape, for landmarks given as fractions: 16:9 or 1280x720."),
    click.option("--map", "maps", multiple=True, metavar="LABEL=TARGET", help="Read a label as another."),
    click.option("--skip", multiple=True, metavar="LABEL", help="Leave a label out."),
    mirrored_option,
    click.option("--fps", type=float, help="The rate of frame folders."),
)


def layout_options(command: Any) -> Any:
    return reduce(lambda inner, option: option(inner), reversed(_OPTIONS), command)


def label_choices(maps: tuple[str, ...], skip: tuple[str, ...]) -> dict[str, str | None]:
    if faulty := [pair for pair in maps if not all(pair.rpartition("="))]:
        raise click.BadParameter(f"{faulty[0]!r} is not LABEL=TARGET", param_hint="--map")
    return {pair.rpartition("=")[0]: pair.rpartition("=")[2] for pair in maps} | dict.fromkeys(skip)


def given_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """The keys of a source that the command line states."""
    stated = settings | {"mirrored": settings["mirrored"] or None}
    return {key: value for key, value in sorted(stated.items()) if value is not None}
