"""Serving models, and recording gestures."""

import click

COMMANDS: tuple[click.Command, ...] = ()
