"""Watching a camera or a video for gestures."""

import json
import os
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

import click

from gesture_models.cli.options import json_option, max_hands_option, mirrored_option
from gesture_models.console import printable, say
from gesture_models.errors import GestureError

if TYPE_CHECKING:
    from gesture_models.runtime.events.keys import Keyboard
    from gesture_models.runtime.events.stream import Event, Update
    from gesture_models.runtime.recognizer import Recognizer

CAMERA_VARIABLE = "GESTURES_CAMERA"

camera_option: Any = click.option(
    "--camera",
    metavar="N|URL",
    help=f"A camera's number, or its RTSP or HTTP address. With a password, prefer {CAMERA_VARIABLE}: "
    "others can read a command line.  [default: 0]",
)


def chosen_camera(camera: str | None, video: object) -> str:
    if video is not None and camera is not None:
        raise click.UsageError("Give --video or --camera, not both.")
    return camera or os.environ.get(CAMERA_VARIABLE) or "0"


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@click.option("--video", metavar="FILE", help="Read a video, as fast as possible.")
@camera_option
@mirrored_option
@max_hands_option
@json_option
@click.option("--scores", is_flag=True, help="A line for every frame, with each model's scores.")
@click.option("--keys", is_flag=True, help="Press the keys that commands such as key:space name.")
def watch(
    models: tuple[str, ...],
    video: str | None,
    camera: str | None,
    mirrored: bool,
    max_hands: int | None,
    as_json: bool,
    scores: bool,
    keys: bool,
) -> None:
    """Write a line for each event in a camera or video. With a camera, a new champion takes over live."""
    camera = chosen_camera(camera, video)
    from gesture_models.runtime.recognizer import Recognizer
    from gesture_models.vision.feeds import camera_feed, camera_name, refuse_address, video_feed

    for model in models:
        refuse_address(model, "a model")
    first, *others = (Recognizer.load(model, follow=video is None, max_hands=max_hands) for model in models)
    keyboard = _keyboard_for([first, *others]) if keys else None
    stream = first.stream(*others, mirrored=mirrored)

    def report(events: "list[Event]", shown: bool) -> None:
        for event in events:
            if shown:
                click.echo(json.dumps(event.to_dict()) if as_json else _event_line(event))
            if keyboard:
                keyboard.press(event.command)

    feed = camera_feed(camera) if video is None else video_feed(video)
    update = None
    with closing(feed), suppress(KeyboardInterrupt):
        for frame, seconds in feed:
            if update is None and video is None:
                say(f"Watching camera {camera_name(camera)}. Ctrl+C stops.")
            update = stream.push(frame, seconds)
            if scores:
                click.echo(json.dumps(update.to_dict()) if as_json else _scores_line(update))
            # A frame's JSON already holds its events.
            report(update.events, shown=not (scores and as_json))
        report(stream.finish(), shown=True)


def _keyboard_for(recognizers: "list[Recognizer]") -> "Keyboard":
    """Checks every key now, rather than at its gesture."""
    from gesture_models.runtime.events.keys import Keyboard

    keyboard = Keyboard()
    commands = [command for one in recognizers for command in one.model.bundle.spec.commands.values()]
    if not [command for command in commands if keyboard.keys(command)]:
        raise GestureError(
            "--keys: no command names a key. In params.yaml, set `commands: {fist: 'key:space'}` "
            "for the task, and run `dvc repro`."
        )
    return keyboard


def _event_line(event: "Event") -> str:
    hand = event.hand
    cells = [f"{event.time:.2f}", event.label, f"{event.score:.3f}", event.command or "-", event.kind]
    cells += [str(hand.id), hand.handedness, f"{hand.x:.0f}", f"{hand.y:.0f}"] if hand else ["-"] * 4
    return "\t".join(map(printable, cells))


def _scores_line(update: "Update") -> str:
    parts = [
        f"{task}: " + " ".join(f"{label}={score:.2f}" for label, score in prediction.scores.items())
        for task, prediction in update.predictions.items()
    ]
    return "\t".join([f"{update.time:.2f}", *map(printable, parts)])


COMMANDS = (watch,)
