"""Taking a model out of the registry."""

from pathlib import Path

import click

from gesture_models.cli.arguments import unused
from gesture_models.errors import GestureError


@click.command()
@click.argument("model")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--litert", is_flag=True, help="Also write model.tflite. Needs the platform extra.")
@click.option(
    "--mediapipe",
    is_flag=True,
    help="Also write gesture_recognizer.task, for MediaPipe on the web and phones. Needs the platform extra.",
)
def export(model: str, folder: Path, litert: bool, mediapipe: bool) -> None:
    """Write MODEL to DIR as a bundle that needs no registry, with its inputs described and test vectors."""
    from gesture_models.export.folder import exporting
    from gesture_models.runtime.bundle import Bundle
    from gesture_models.runtime.store.lookup import locate

    place, version = locate(model)
    bundle = Bundle.open(place)
    if mediapipe and bundle.spec.input.reads_clips:
        raise GestureError(
            f"{model} reads clips, and MediaPipe classifies one frame at a time. To use motions from another "
            "language, run `gestures serve` or `gestures watch`."
        )
    with exporting(bundle, version, unused(folder)) as export:
        if litert:
            export.add_litert()
        if mediapipe:
            from gesture_models.workspace.for_mediapipe import add_mediapipe

            add_mediapipe(export)
    click.echo(folder)


COMMANDS = (export,)
