"""Scoring models on labelled files, and mending labels."""

import click

COMMANDS: tuple[click.Command, ...] = ()
