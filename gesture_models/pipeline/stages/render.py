"""Renders one set of starter data."""

import shutil

from gesture_models.files import write_atomically
from gesture_models.forgotten import Forgotten
from gesture_models.sources.listing import SYNTHETIC_MARKER
from gesture_models.workspace.project import Project


def run(project: Project, name: str) -> None:
    if name == "poses":
        from gesture_models.synthetic.render.poses import render_poses as render
    else:
        from gesture_models.synthetic.render.motions import render_motions as render

    settings, folder = project.params.starter[name], project.workspace.starter / name
    write_atomically(
        folder / SYNTHETIC_MARKER, "Everything in this folder is rendered, and is reported as synthetic.\n"
    )
    render(folder, settings.people, settings.takes, settings.seed)
    forgotten = Forgotten.load(project.workspace.forgotten)
    for person in folder.iterdir():
        if forgotten.has("", person.name):
            shutil.rmtree(person)
