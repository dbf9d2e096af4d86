"""Serving models, and recording gestures."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gesture_models.cli.options import FILE, FOLDER, max_hands_option, mirrored_option
from gesture_models.cli.watch import camera_option, chosen_camera
from gesture_models.console import printable, say
from gesture_models.errors import GestureError
from gesture_models.paths import Workspace
from gesture_models.pipeline.stages import STAGES

if TYPE_CHECKING:
    import socket

    from gesture_models.serve.studio import Studio
    from gesture_models.serve.traffic.keeper import Keeper
    from gesture_models.vision.feeds import Feed
    from gesture_models.vision.media import Media

SECONDS_TO_FINISH = 30
CLIP_SECONDS = 2.5
MOST_MISSES_IN_A_ROW = 50

_COUNT = click.IntRange(1)


@click.command(context_settings={"show_default": True})
@click.argument("models", metavar="[MODEL]...", nargs=-1)
@click.option("--host", default="127.0.0.1", help="Any address but loopback needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free one.")
@click.option(
    "--token",
    envvar="GESTURES_TOKEN",
    help="Allows predicting. Prefer GESTURES_TOKEN: others can read a command line.",
)
@click.option(
    "--admin-token",
    envvar="GESTURES_ADMIN_TOKEN",
    help="Also allows recording, reports and retraining. Prefer GESTURES_ADMIN_TOKEN.",
)
@click.option(
    "--allow-origin",
    "origins",
    metavar="ORIGIN",
    multiple=True,
    help="Let this site's pages call, such as https://app.example. Tokens still hold.",
)
@click.option("--certificate", type=FILE, help="Serve HTTPS, which a camera on another machine needs.")
@click.option("--key", type=FILE, help="The certificate's private key, if that is a separate file.")
@click.option("--serve-only", is_flag=True, help="Offer no recording, reports or retraining.")
@click.option("--max-upload-mb", type=_COUNT, default=64, help="A larger upload gets a 413.")
@click.option("--max-uploads", type=_COUNT, default=64, help="At one time. Further ones get a 503.")
@click.option("--max-streams", type=_COUNT, default=8, help="At one time. Further ones get a 503.")
@max_hands_option
@click.option("--shadow", is_flag=True, help="Also run each task's challenger, and count disagreements.")
@click.option("--challenger", "challengers", metavar="MODEL", multiple=True, help="Shadow with this model.")
@click.option("--keep-hard", is_flag=True, help="Store unsure and disputed inputs, for `gestures review`.")
@click.option("--keep-mb", type=click.FloatRange(0.01, 1e6), default=200, help="Beyond it, the easiest go.")
@click.option("--keep-days", type=click.FloatRange(0, 3650, min_open=True), default=14, help="Then they go.")
@click.option("--keep-in", type=FOLDER, help="Where they wait.  [default: the workspace's data/traffic]")
def serve(
    models: tuple[str, ...],
    host: str,
    port: int,
    token: str | None,
    admin_token: str | None,
    origins: tuple[str, ...],
    certificate: Path | None,
    key: Path | None,
    serve_only: bool,
    max_upload_mb: int,
    max_uploads: int,
    max_streams: int,
    max_hands: int | None,
    shadow: bool,
    challengers: tuple[str, ...],
    keep_hard: bool,
    keep_mb: float,
    keep_days: float,
    keep_in: Path | None,
) -> None:
    """Serve every task's champion, or each MODEL, over HTTP and in a browser page."""
    import logging

    import uvicorn

    from gesture_models.serve.access import Access
    from gesture_models.serve.app import create_app
    from gesture_models.serve.catalogue import Catalogue
    from gesture_models.serve.limits import FRAME_BYTES, ServiceLimits
    from gesture_models.serve.traffic.challengers import Challengers

    if key and not certificate:
        raise click.UsageError("--key needs --certificate")
    source_of = click.get_current_context().get_parameter_source
    for name in ("keep_mb", "keep_days", "keep_in"):
        if not keep_hard and source_of(name) != click.core.ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name.replace('_', '-')} needs --keep-hard")
    access = Access(host, token, admin_token, origins)
    # So that promotions, and trouble with the registry, show on stderr.
    log = logging.getLogger("gesture_models")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    catalogue, limits = Catalogue(models, max_hands), ServiceLimits(max_upload_mb, max_uploads, max_streams)
    studio = _studio() if access.has_admins and not serve_only else None
    shadows = Challengers(catalogue, challengers, by_alias=shadow)
    keeper = _keeper(keep_in, keep_mb, keep_days) if keep_hard else None
    config = uvicorn.Config(
        create_app(catalogue, access, limits, studio, shadows, keeper),
        log_level="warning",
        server_header=False,
        ssl_certfile=certificate,
        ssl_keyfile=key,
        timeout_graceful_shutdown=SECONDS_TO_FINISH,
        ws_max_size=FRAME_BYTES,
        # Frames are compressed already.
        ws_per_message_deflate=False,
    )
    try:
        config.load()
    except OSError as error:
        raise GestureError(f"{certificate}: not a PEM certificate with its private key ({error})") from error
    listener = _listen(host, port)
    if not (access.has_admins or serve_only):
        say("Recording, reports and retraining are off, since GESTURES_ADMIN_TOKEN is not set.")
    shown = f"[{host}]" if ":" in host else host
    say(f"Open http{'s' * bool(certificate)}://{shown}:{listener.getsockname()[1]}/ and stop with Ctrl-C.")
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> "socket.socket":
    import socket

    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise GestureError(f"Cannot listen on {host}, port {port}: {error.strerror}") from error
    # asyncio does this only for its own sockets. Without it, each answer's body waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _keeper(folder: Path | None, megabytes: float, days: float) -> "Keeper":
    from gesture_models.recording.kept import KeptInputs
    from gesture_models.serve.traffic.keeper import Keeper

    if math.isnan(megabytes + days):
        raise GestureError("--keep-mb and --keep-days must be numbers")
    workspace = Workspace.nearest()
    if folder:
        store = KeptInputs(folder.resolve())
    elif workspace:
        store = KeptInputs.of(workspace)
    else:
        raise GestureError("--keep-hard needs a workspace to keep inputs in, or --keep-in DIR")
    keeper = Keeper(store, megabytes, days, workspace.source_path("data/raw") if workspace else None)
    say(f"Keeping the hardest inputs in {store.folder}: up to {megabytes:g} MB, each for {days:g} days.")
    return keeper


def _studio() -> "Studio | None":
    workspace = Workspace.nearest()
    can_train = os.name == "posix" and all(map(find_spec, ("dvc", "prefect")))
    if not (can_train and workspace and os.access(workspace.root, os.W_OK)):
        return None
    from gesture_models.recording.recorder import Recorder
    from gesture_models.serve.retraining import Retraining
    from gesture_models.serve.studio import Studio

    # -P keeps the workspace's own files from standing in for modules.
    command = (sys.executable, "-P", "-m", "gesture_models", "retrain")
    return Studio(Recorder(workspace), Retraining(workspace.root, command, list(STAGES)))


@click.command(hidden=True)
@click.option("--model", "models", multiple=True)
def retrain(models: tuple[str, ...]) -> None:
    """Run the workspace's retrain flow once, as the page does."""
    from prefect.flows import load_flow_from_entrypoint

    root = Workspace.find().root
    flow: Any = load_flow_from_entrypoint(f"{root}/flows/retrain.py:retrain")
    flow(workspace=str(root), candidates=list(models) or None)


@click.command(context_settings={"show_default": True})
@click.argument("label")
@click.option("--person", required=True, help="Who performs it.")
@click.option("--task", default="pose", help="It decides between stills and clips.")
@click.option("--video", type=click.Path(path_type=Path), help="Read this file instead of a camera.")
@camera_option
@click.option("--count", type=_COUNT, help="How many to keep.  [default: 20, or the whole video]")
@click.option("--every", type=click.FloatRange(0, 3600), default=0.3, help="Seconds between stills.")
@click.option(
    "--seconds",
    type=click.FloatRange(0.5, 15),
    help=f"A clip's length.  [default: {CLIP_SECONDS}, or the whole video]",
)
@click.option("--countdown", type=click.IntRange(0, 60), default=3, help="Seconds before a camera's take.")
@mirrored_option
def record(
    label: str,
    person: str,
    task: str,
    video: Path | None,
    camera: str | None,
    count: int | None,
    every: float,
    seconds: float | None,
    countdown: int,
    mirrored: bool,
) -> None:
    """Record stills or clips of LABEL, which may be new. Prints each file that it keeps."""
    from gesture_models.recording import takes
    from gesture_models.recording.advice import ENOUGH_SAMPLES
    from gesture_models.recording.layout import NoHandError, checked_text
    from gesture_models.recording.recorder import Recorder
    from gesture_models.vision.decoding import read_media
    from gesture_models.vision.feeds import camera_feed, refuse_address, video_feed

    camera = chosen_camera(camera, video)
    refuse_address(str(video), "a video file")
    label, person = checked_text(label, "label"), checked_text(person, "person's name")
    recorder = Recorder(Workspace.find())
    form = recorder.task(task).input
    feed = video_feed(video) if video else camera_feed(camera)
    if form == "stills":
        cut = takes.stills(feed if video else _counted_down(feed, countdown), every)
    elif video:
        cut = takes.clips(feed, seconds) if seconds else iter([read_media(video)])
    else:
        cut = _clips_on_cue(feed, seconds or CLIP_SECONDS, countdown)
    count = count or (None if video else ENOUGH_SAMPLES)
    kept = missed = misses_in_a_row = 0
    for media in cut:
        try:
            recording = recorder.add(task, label, person, media, mirrored)
        except NoHandError:
            missed, misses_in_a_row = missed + 1, misses_in_a_row + 1
        else:
            kept, misses_in_a_row = kept + 1, 0
            click.echo(recorder.file(task, recording.id))
        if kept == count or (not video and misses_in_a_row == MOST_MISSES_IN_A_ROW):
            break
    feed.close()
    if not kept:
        cause = f"no hand was found in any of {missed} stills" if missed else "it is too short"
        raise GestureError(f"Nothing was recorded from {video or 'the camera'}: {cause}")
    say(
        f"Kept {kept} {form[:-1] if kept == 1 else form}"
        + f", and passed over {missed} with no hand" * bool(missed)
        + "."
    )
    advice = recorder.task(task).advice
    for one in advice:
        say(printable(one.text))
    if not any(one.blocks_retraining for one in advice):
        say("Next: dvc repro")


def _counted_down(feed: "Feed", countdown: int) -> "Feed":
    from gesture_models.recording import takes

    for left in range(countdown, 0, -1):
        say(f"{left}...")
        takes.skip(feed, 1)
    say("Go")
    return feed


def _clips_on_cue(feed: "Feed", seconds: float, countdown: int) -> "Iterator[Media]":
    from gesture_models.recording import takes

    while clip := next(takes.clips(_counted_down(feed, countdown), seconds), None):
        yield clip


COMMANDS = (serve, record, retrain)
