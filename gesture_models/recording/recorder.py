"""Keeping a workspace's recordings, and params.yaml in step with them."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from gesture_models.dataset.two_handed import Tally
from gesture_models.errors import GestureError
from gesture_models.files import write_atomically
from gesture_models.forgotten import Forgotten
from gesture_models.labels import NONE, plain
from gesture_models.paths import Workspace
from gesture_models.recording import layout, sources
from gesture_models.recording.advice import advise
from gesture_models.recording.hands_in_takes import HandsInTakes
from gesture_models.vision.encoding import suffix_for, write_media
from gesture_models.vision.media import Media
from gesture_models.workspace.pair_model import add_pair_model, may_need_pair_model
from gesture_models.workspace.params_draft import ParamsDraft
from gesture_models.workspace.project import Project

LONGEST_CLIP_SECONDS = 15


class Recorder:
    """Safe between threads and processes. It reads params.yaml at each call, so edits there take effect."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._hands = HandsInTakes()

    def tasks(self) -> list[layout.RecordedTask]:
        with sources.locked(self.workspace):
            project = Project.of(self.workspace)
            return [self._describe(project, task) for task in project.params.tasks]

    def task(self, task: str) -> layout.RecordedTask:
        with sources.locked(self.workspace):
            return self._describe(self._project(task), task)

    def add(self, task: str, label: str, person: str, media: Media, mirrored: bool) -> layout.Recording:
        """Keeps the frames as the camera gave them: the source's `mirrored` says how to read them."""
        label, person = layout.checked_text(label, "label"), layout.checked_text(person, "person's name")
        if Forgotten.load(self.workspace.forgotten).has(layout.source_name(task, mirrored), person):
            raise GestureError(
                f"{person} was forgotten, so nothing was kept. "
                "Use another name, or run `gestures forget --undo` with this one"
            )
        project = self._project(task)
        clips = project.params.tasks[task].clips
        _check_form(media, task, clips)
        showing = None
        if not clips and plain(label) != NONE and _tracks_hands(project, task, mirrored):
            showing = self._hands.look_at(project, media.middle)
            if not showing.hands:
                raise layout.NoHandError("No hand was found in this picture, so it was not kept")
        with sources.locked(self.workspace):
            project = self._project(task)
            labels = {plain(one): one for one in project.params.tasks[task].labels}
            label = labels.get(plain(label)) or _label_of(project, task, label, mirrored) or label
            with _registering(project, task, label, mirrored) as label_folder:
                folder = self._folder(task, mirrored) / layout.folder_name(person) / label_folder
                write_media(file := folder / f"{layout.new_id()}{suffix_for(media)}", media)
            recording = replace(layout.recording_at(file, mirrored), label=label)
            if showing:
                self._hands.note(recording, showing)
                self._note_hands(self._project(task), task, label)
        return recording

    def file(self, task: str, recording: str) -> Path:
        return self._find(task, recording, self.workspace.raw)[0]

    def remove(self, task: str, recording: str) -> None:
        """Moves it to data/trash, from where `restore` brings it back."""
        with sources.locked(self.workspace):
            file, mirrored = self._find(task, recording, self.workspace.raw)
            _move(file, self.workspace.raw, self.workspace.trash)
            if not self._folder(task, mirrored).exists():
                self._unregister(task, mirrored)

    def restore(self, task: str, recording: str) -> layout.Recording:
        with sources.locked(self.workspace):
            file, mirrored = self._find(task, recording, self.workspace.trash)
            project = self._project(task)
            if not (restored := _as_it_counts(project, task, file, mirrored)):
                raise GestureError(f"The label of {recording} is no longer part of {task}")
            with _registering(project, task, restored.label, mirrored):
                _move(file, self.workspace.trash, self.workspace.raw)
        return restored

    def _folder(self, task: str, mirrored: bool) -> Path:
        return self.workspace.raw / layout.source_name(task, mirrored)

    def _project(self, task: str) -> Project:
        project = Project.of(self.workspace)
        if task not in project.params.tasks:
            raise layout.NotRecordedError(
                f"There is no task {task!r}, only {', '.join(project.params.tasks)}"
            )
        return project

    def _find(self, task: str, recording: str, place: Path) -> tuple[Path, bool]:
        # Compared with what is there, so that no path is ever built from a caller's text.
        for file, mirrored in _files(place, task):
            if file.stem == recording:
                return file, mirrored
        raise layout.NotRecordedError(f"{task} has no recording {recording!r} in data/{place.name}")

    def _describe(self, project: Project, task: str) -> layout.RecordedTask:
        settings = project.params.tasks[task]
        recordings, models = list(self._recordings(project, task)), list(project.params.models_of(task))
        advice = advise(project, task, recordings, self._hands.by_label(recordings))
        return layout.RecordedTask(task, settings.input, settings.labels, models, recordings, advice)

    def _recordings(self, project: Project, task: str) -> dict[layout.Recording, Path]:
        """The oldest first."""
        files = sorted(_files(self.workspace.raw, task), key=lambda found: found[0].stem)
        return {
            one: file for file, mirrored in files if (one := _as_it_counts(project, task, file, mirrored))
        }

    def _note_hands(self, project: Project, task: str, label: str) -> None:
        """Gives the task a model that reads both hands, once a label's takes turn out to show two."""
        own = {one: file for one, file in self._recordings(project, task).items() if one.label == label}
        self._hands.catch_up(project, own)
        is_shown = Tally.of_showings(self._hands.by_label(list(own))[label]).is_two_handed
        stated = project.params.tasks[task].two_handed
        if (is_shown if stated is None else label in stated) and may_need_pair_model(project.params, task):
            add_pair_model(draft := ParamsDraft(self.workspace), task)
            write_atomically(self.workspace.params, draft.checked()[0])

    def _unregister(self, task: str, mirrored: bool) -> None:
        """An empty source would stop the next run. One with the user's own settings is theirs to remove."""
        draft, name = ParamsDraft(self.workspace), layout.source_name(task, mirrored)
        stated = dict(draft.document["sources"].get(name, {}))
        stated.pop("supplement", None)
        former = sources.former_folders(self._project(task), task).items()
        own_labels = {
            folder: label
            for folder, label in stated.pop("labels", {}).items()
            if folder != layout.folder_name(str(label)) and (folder, label) not in former
        }
        if stated == _entry(self._project(task), task, mirrored) and not own_labels:
            del draft.document["sources"][name]
            # A task's only source has to stay.
            with suppress(GestureError):
                write_atomically(self.workspace.params, draft.checked()[0])


def _files(place: Path, task: str) -> Iterator[tuple[Path, bool]]:
    for folder in place.glob("*"):
        for mirrored in (False, True):
            if folder.name == layout.source_name(task, mirrored):
                yield from ((file, mirrored) for file in layout.recorded_files(folder))


def _entry(project: Project, task: str, mirrored: bool) -> dict[str, Any]:
    return sources.source_entry(project, layout.source_name(task, mirrored), task, layout.PATTERN, mirrored)


def _tracks_hands(project: Project, task: str, mirrored: bool) -> bool:
    source = project.params.sources.get(layout.source_name(task, mirrored))
    return source.tracks_hands if source else sources.tracks_hands(project, task)


def _label_of(project: Project, task: str, named_for: str, mirrored: bool) -> str | None:
    return sources.label_of(project, layout.source_name(task, mirrored), task, named_for)


def _as_it_counts(project: Project, task: str, file: Path, mirrored: bool) -> layout.Recording | None:
    """Its folder keeps its name when its label is renamed or dropped."""
    recording = layout.recording_at(file, mirrored)
    label = _label_of(project, task, recording.label, mirrored)
    return replace(recording, label=label) if label else None


def _registering(project: Project, task: str, label: str, mirrored: bool) -> AbstractContextManager[str]:
    name = layout.source_name(task, mirrored)
    return sources.registering(project, name, _entry(project, task, mirrored), label)


def _check_form(media: Media, task: str, clips: bool) -> None:
    if clips != media.is_clip:
        raise GestureError(f"{task} takes {'clips, not one picture' if clips else 'stills, not a clip'}")
    if media.seconds > LONGEST_CLIP_SECONDS:
        raise GestureError(
            f"The clip lasts {media.seconds:.0f} s, and the limit is {LONGEST_CLIP_SECONDS} s. "
            "`gestures record --seconds` cuts a video into a clip for each gesture."
        )


def _move(file: Path, origin: Path, destination: Path) -> None:
    relative = file.relative_to(origin)
    (destination / relative).parent.mkdir(parents=True, exist_ok=True)
    file.rename(destination / relative)
    with suppress(OSError):
        for folder in relative.parents[:-1]:
            (origin / folder).rmdir()
