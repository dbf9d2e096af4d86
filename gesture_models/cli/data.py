"""Bringing data in, and measuring on it."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gesture_models.cli.layouts import given_settings, label_choices, layout_options
from gesture_models.cli.options import FILE, OUTPUT, mirrored_option
from gesture_models.console import duration, print_table, say
from gesture_models.files import write_atomically
from gesture_models.paths import Workspace

if TYPE_CHECKING:
    from gesture_models.workspace.add_source import Survey


@click.group()
def sources() -> None:
    """Add datasets to params.yaml."""


@sources.command()
@click.argument("name")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--kind",
    default="folder",
    help="folder (default), timed, jester, smart-tv, leap, senz3d, hagrid or keypoints.",
)
@click.option("--task", default="pose", show_default=True, help="An unknown task is created.")
@layout_options
@click.option("--new", "meant", multiple=True, metavar="LABEL", help="A doubted label is a gesture.")
@click.option("--clips/--stills", default=None, help="What a new task takes, if the guess is wrong.")
@click.option("--person", help="Who is in every sample.")
@click.option("--side", type=click.Choice(["train", "val", "test"]), help="Pin the whole source to one side.")
@click.option("--licence")
@click.option("--weight", type=float, help="Multiplies the source's share of each epoch.")
@click.option("--cap", type=int, help="The most samples to take of each label.")
@click.option("--track-hands/--no-track-hands", default=None)
@click.option("--immutable", is_flag=True, default=None, help="List the files once, and never again.")
@click.option("--dry-run", is_flag=True, help="Show what was found, and change nothing.")
def add(
    name: str,
    path: Path,
    kind: str,
    task: str,
    maps: tuple[str, ...],
    skip: tuple[str, ...],
    meant: tuple[str, ...],
    clips: bool | None,
    dry_run: bool,
    **settings: Any,
) -> None:
    """Look at the dataset in PATH, and add it to params.yaml as NAME, or change that entry."""
    from gesture_models.sources.kinds import KINDS
    from gesture_models.workspace.add_source import Request, survey_source
    from gesture_models.workspace.project import Project

    if kind not in KINDS:
        raise click.BadParameter(f"{kind!r} is not one of {', '.join(KINDS)}", param_hint="--kind")
    labels, given = label_choices(maps, skip), given_settings(settings)
    project = Project.of(Workspace.find())
    survey = survey_source(project, Request(name, path, kind, task, clips, labels, given, meant))
    _show(name, survey)
    if not dry_run:
        write_atomically(project.workspace.params, survey.params_text)
        say(f"Added sources.{name} to params.yaml.")
        say(f"Next: dvc repro, or for this task alone: dvc repro register@{survey.entry['task']}")


def _show(name: str, survey: "Survey") -> None:
    from gesture_models.sources.passed_over import in_words

    samples, cost = survey.samples, survey.estimate
    people = {(sample.label, sample.person) for sample in samples if sample.person}
    people_by_label = Counter(label for label, _ in people)
    rows = []
    for label, count in Counter(sample.label for sample in samples).items():
        target = survey.labels[label]
        meaning = f"{target} (unmapped, so added to the task)" if target in survey.new_labels else target
        rows.append((label, f"{count:,}", people_by_label[label] or "", meaning or "(skipped)"))
    notes = [f"Paths are read as {survey.entry['pattern']}"] if "pattern" in survey.entry else []
    if "table" in survey.entry:
        notes.append(f"Labels are read from {survey.entry['table']}")
    if faulty := [sample for sample in samples if sample.problem]:
        notes.append(f"{len(faulty):,} will be quarantined, such as {faulty[0].path}: {faulty[0].problem}")
    notes += [f"{count:,} {why}" for why, count in in_words(survey.unused).items()]
    if cost.cache_bytes:
        megabytes = max(cost.cache_bytes / 1e6, 1)
        notes.append(f"Ingest will take about {duration(cost.seconds)} and {megabytes:,.0f} MB of cache")
    title = f"{name}: {len(samples):,} samples, {len({person for _, person in people}) or 'no'} named people"
    print_table(title, ("Label", "Samples", "People", "Becomes"), rows, "\n".join(notes + survey.remarks))


@click.command("cross-validate")
@click.argument("model")
@click.option(
    "--folds", type=click.IntRange(2), help="Folds of groups. Without it, one person is left out at a time."
)
@click.option("--json", "as_json", is_flag=True)
def cross_validate(model: str, folds: int | None, as_json: bool) -> None:
    """Train an entry of `models` once per held-out person. Nothing is registered."""
    import json

    from gesture_models.evaluation.cross_validation import cross_validate as run
    from gesture_models.workspace.project import Project

    project = Project.of(Workspace.find())
    project.require("models", model)
    recipe = project.params.models[model]
    by_fold, whole = run(model, recipe, project.task_data(recipe.task), folds)
    if as_json:
        click.echo(json.dumps({"folds": by_fold, "all": whole}, default=vars))
        return
    rows = [
        (name, f"{own.samples:,}", f"{own.accuracy:.1%}", f"{own.macro_f1:.1%}")
        for name, own in [*by_fold.items(), ("all", whole)]
    ]
    print_table(model, ("Held out", "Samples", "Accuracy", "Macro-F1"), rows, f"Tested on: {whole.note}.")


@click.command()
@click.argument("video", type=FILE)
@click.argument("label")
@click.option("--to", "table", type=OUTPUT, help="The table to write.")
@click.option("--person", default="", help="Who is in the video.")
@mirrored_option
def harvest(video: Path, label: str, table: Path | None, person: str, mirrored: bool) -> None:
    """Save the landmarks of the frames of VIDEO where the finger rules see LABEL."""
    from gesture_models.recording.harvest import harvest as run
    from gesture_models.workspace.project import Project

    table, kept, frames = run(Project.of(Workspace.find()), video, label, table, person, mirrored)
    click.echo(table)
    say(f"Kept {kept} of {frames} frames. Next: gestures sources add NAME {table.parent} --kind keypoints")


COMMANDS = (sources, cross_validate, harvest)
