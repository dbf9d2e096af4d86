"""Running a model on files, and looking inside it."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gesture_models.cli.options import FOLDER, OUTPUT, json_option, max_hands_option, mirrored_option
from gesture_models.console import print_table, printable, say
from gesture_models.errors import GestureError

if TYPE_CHECKING:
    from gesture_models.hands.footage import Footage
    from gesture_models.runtime.prediction import Prediction


@click.command()
@click.argument("model")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@json_option
@click.option("--draw", metavar="DIR", type=FOLDER, help="Save pictures with landmarks and label.")
@click.option(
    "--fps",
    type=click.FloatRange(0, 1000, min_open=True),
    default=12.0,
    show_default=True,
    help="The rate of frame folders.",
)
@mirrored_option
@max_hands_option
def predict(
    model: str,
    files: tuple[str, ...],
    as_json: bool,
    draw: Path | None,
    fps: float,
    mirrored: bool,
    max_hands: int | None,
) -> None:
    """Label pictures, videos, GIFs or frame folders. A bad file is reported, and the rest go on."""
    from concurrent.futures import ThreadPoolExecutor

    from gesture_models.runtime.recognizer import Recognizer
    from gesture_models.workers import core_count

    loaded = Recognizer.load(model, max_hands=max_hands).model
    drawings = _drawing_paths(files, draw) if draw else {}

    def answer(file: str) -> "Prediction | GestureError":
        try:
            footage = loaded.footage(file, fps=fps, mirrored=mirrored)
            prediction = loaded.predict_footage(footage)
        except GestureError as error:
            return error
        if draw:
            _draw(prediction, footage, drawings[file])
        return prediction

    failed = False
    pool = ThreadPoolExecutor(core_count())
    try:
        for file, outcome in zip(files, pool.map(answer, files), strict=True):
            if isinstance(outcome, GestureError):
                say(f"Error: {printable(outcome)}")
                failed = True
            elif as_json:
                click.echo(json.dumps({"path": file, **outcome.to_dict()}))
            else:
                click.echo(f"{printable(file)}\t{printable(outcome.label)}\t{outcome.score:.3f}")
    finally:
        pool.shutdown(cancel_futures=True)
    if failed:
        raise SystemExit(GestureError.exit_status)


def _drawing_paths(files: tuple[str, ...], folder: Path) -> dict[str, Path]:
    """Never an input, and never the same for two inputs."""
    taken = {Path(file).resolve() for file in files}
    paths = {}
    for file in files:
        path, copy = folder / f"{Path(file).stem}.labelled.jpg", 1
        while path.resolve() in taken:
            copy += 1
            path = folder / f"{Path(file).stem}-{copy}.labelled.jpg"
        taken.add(path.resolve())
        paths[file] = path
    return paths


def _draw(prediction: "Prediction", footage: "Footage", path: Path) -> None:
    from gesture_models.vision.drawing import save_picture

    picture = footage.media.middle[:, ::-1] if footage.mirrored else footage.media.middle
    save_picture(path, prediction.draw(picture, picture.shape[1] / footage.media.original_size[0]))


@click.command("feature-maps")
@click.argument("model")
@click.argument("file", type=click.Path(exists=True))
@click.option("--layer", help="Without it, the layers are listed.")
@click.option("--out", type=OUTPUT, default="feature-maps.png", show_default=True)
@mirrored_option
def feature_maps(model: str, file: str, layer: str | None, out: Path, mirrored: bool) -> None:
    """Draw what a layer of MODEL sees in FILE."""
    from gesture_models.evaluation.feature_maps import draw_feature_maps, layer_names
    from gesture_models.runtime.bundle import MODEL_FILE
    from gesture_models.runtime.recognizer import Recognizer
    from gesture_models.vision.drawing import save_picture

    loaded = Recognizer.load(model).model
    model_file = loaded.bundle.folder / MODEL_FILE
    if layer is None:
        click.echo("\n".join(layer_names(model_file)))
        return
    inputs = loaded.classifier.inputs(loaded.footage(file, mirrored=mirrored))
    if inputs is None:
        raise GestureError(f"{file}: no hand was found, and this model reads one")
    save_picture(out, draw_feature_maps(model_file, layer, loaded.classifier.for_graph(inputs)[0]))
    click.echo(out)


@click.command()
@click.argument("model")
@click.argument("file", type=click.Path(exists=True))
@mirrored_option
def explain(model: str, file: str, mirrored: bool) -> None:
    """Show each finger's curl and direction in FILE, as finger_rules reads them, beside MODEL's scores."""
    from gesture_models.hands.fingers import read_fingers
    from gesture_models.runtime.recognizer import Recognizer

    loaded = Recognizer.load(model).model
    spec = loaded.bundle.spec
    if spec.input.reads_clips or not spec.input.needs_hands:
        raise GestureError(f"{model} does not read one hand at a time. Try `gestures feature-maps`.")
    answers = loaded.answers(loaded.footage(file, mirrored=mirrored))
    if not answers:
        click.echo("none: no hand was found")
    for answer, hand in ((one, hand) for one in answers for hand in one.hands):
        rows = [
            (one.finger, one.curl, f"{one.angle:.0f}", one.direction) for one in read_fingers(hand.landmarks)
        ]
        best = sorted(zip(answer.scores, spec.labels, strict=True), reverse=True)[:3]
        scores = ", ".join(f"{label} {score:.2f}" for score, label in best)
        print_table(
            f"{hand.handedness} hand{', of a pair' * bool(answer.partner)}: {answer.label}",
            ("Finger", "Curl", "Angle", "Direction"),
            rows,
            scores,
        )


COMMANDS = (predict, feature_maps, explain)
