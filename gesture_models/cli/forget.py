"""Removing a person."""

import click

COMMANDS: tuple[click.Command, ...] = ()
