"""Watching a camera or a video for gestures."""

import click

COMMANDS: tuple[click.Command, ...] = ()
