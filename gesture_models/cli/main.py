"""The entry point. Each command imports what it needs when it runs, so that `--help` is instant."""

import atexit
import errno
import gc
import io
import sys
from typing import Any

import click

from gesture_models.cli import data, export, forget, models, predict, review, serve, watch, workspace
from gesture_models.console import say
from gesture_models.environment import quieten_libraries
from gesture_models.errors import GestureError, TransientError
from gesture_models.extras import missing_extras_explained
from gesture_models.workspace.status import report

_LONG_RUNNING = ("record", "schedule", "serve", "watch")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with missing_extras_explained():
                return super().invoke(ctx)
        except GestureError as error:
            raise _failure(str(error), error.exit_status) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise _failure(message, (TransientError if is_full else GestureError).exit_status) from error


def _failure(message: str, status: int) -> click.exceptions.Exit:
    say(f"Error: {message}")
    report("error", message)
    return click.exceptions.Exit(status)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="gesture-models")
@click.pass_context
def main(context: click.Context) -> None:
    """Train, gate and run hand-gesture models.

    MODEL is a task (its champion), task@alias, task/3, a models:/ URI or a bundle folder.
    """
    quieten_libraries()
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding.startswith("cp"):
        # Windows gives a pipe its old code page, which lacks most of the characters that a label may hold.
        sys.stdout.reconfigure(encoding="utf-8")
    if context.invoked_subcommand not in _LONG_RUNNING:
        # Collecting garbage is a quarter of the time that TensorFlow or MLflow takes to load and unload.
        gc.set_threshold(50_000, 20, 100)
        atexit.register(gc.freeze)


for module in (workspace, data, review, forget, predict, watch, serve, models, export):
    for command in module.COMMANDS:
        main.add_command(command)
