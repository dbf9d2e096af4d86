"""The workspace's champions as one app runs them."""

from contextlib import suppress
from typing import TYPE_CHECKING

from gesture_models.console import print_table, say
from gesture_models.errors import GestureError
from gesture_models.files import write_json
from gesture_models.workspace.project import Project

if TYPE_CHECKING:
    from gesture_models.evaluation.company import Company

CAUTIONS = (1 / 64, 1 / 16, 1 / 4, 1, 4, 16, 64)


def company(project: Project, beside: str | None = None) -> "Company | None":
    """The tasks that have a champion and a split here. None if no other does but `beside`."""
    from gesture_models.dataset.manifest import read_manifest
    from gesture_models.evaluation.company import Company
    from gesture_models.runtime.bundle import Bundle
    from gesture_models.runtime.model import Model
    from gesture_models.runtime.store.lookup import locate

    workspace, champions, data = project.workspace, {}, {}
    for task in project.params.tasks:
        # A run of one task alone must not depend on another's data or champion.
        with suppress(GestureError):
            rows, cache = read_manifest(workspace.split(task)), project.cache(task)
            if task != beside:
                champions[task] = Model(Bundle.open(locate(task)[0]))
            data[task] = (
                rows[rows["source"].isin([one for one, root in cache.roots.items() if root.exists()])],
                cache,
            )
    return Company(champions, data) if champions else None


def report_together(project: Project) -> None:
    from gesture_models.evaluation.events import events_in, figures_of
    from gesture_models.evaluation.plots import plot_events

    file, found = project.workspace.report("all.tasks") / "events.json", company(project)
    try:
        played = found.events(CAUTIONS) if found and len(found.champions) > 1 else []
    except GestureError as error:
        say(f"The champions could not be played together: {error}")
        played = []
    if not (found and played):
        file.unlink(missing_ok=True)
        return
    rows = played[0]
    events = events_in(rows, list(map(figures_of, played)), CAUTIONS.index(1))
    write_json(file, {"tasks": list(found.champions), "cautions": CAUTIONS, "events": events})
    plot_events({"test": events}, file.with_suffix(".png"))
    table = [
        (
            f"x{factor:.3g}" if factor != 1 else "as set",
            f"{point.missed:.1%}",
            f"{point.false_an_hour:.0f}",
            point.delay or "",
        )
        for factor, point in zip(CAUTIONS, events.curve, strict=True)
    ]
    real = int((~rows["synthetic"]).sum())
    print_table(
        f"{' and '.join(found.champions)} together",
        ("Caution", "Missed", "False commands an hour", "Delay, s"),
        table,
        f"{events.minutes:.1f} minutes of test clips: {real:,} real and {len(rows) - real:,} rendered.",
    )
