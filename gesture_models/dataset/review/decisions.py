"""decisions/<task>.jsonl: what a person said of single samples. Importing this loads no numerical library.

A sample is known there by its content alone, so the file names nobody and holds when files are moved.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import Field, ValidationError, model_validator

from gesture_models.errors import GestureError
from gesture_models.files import DIGEST_BYTES, file_digest, read_text, write_atomically
from gesture_models.labels import spelt_as
from gesture_models.paths import Workspace
from gesture_models.settings import Settings, explain

if TYPE_CHECKING:
    import pandas as pd

EXCLUDED = "was excluded in review"
MOST_BYTES = 64 * 2**20

Action = Literal["relabel", "exclude", "confirm"]


class Decision(Settings):
    sample: str = Field(pattern=f"^[0-9a-f]{{{2 * DIGEST_BYTES}}}$")
    action: Action
    label: str | None = None
    """The new one, or the one that was confirmed."""

    @model_validator(mode="after")
    def _labelled_unless_excluded(self) -> "Decision":
        if (self.label is None) != (self.action == "exclude"):
            raise ValueError("`relabel` and `confirm` take a label, and `exclude` takes none")
        return self


Decisions = Mapping[str, Decision]
"""By the sample's digest."""


def decisions_file(workspace: Workspace, task: str) -> Path:
    # Beside the raw data, so that a queued experiment has them before they are committed.
    return workspace.home / f"decisions/{task}.jsonl"


def decisions_stamp(workspace: Workspace, task: str) -> str:
    file = decisions_file(workspace, task)
    return file_digest(file).hex() if file.exists() else ""


def load_decisions(workspace: Workspace, task: str, labels: list[str]) -> dict[str, Decision]:
    file, found = decisions_file(workspace, task), dict[str, Decision]()
    for number, line in enumerate(read_text(file, MOST_BYTES).split("\n") if file.exists() else [], 1):
        if not line.strip():
            continue
        try:
            decision = Decision.model_validate_json(line)
        except ValidationError as error:
            raise explain(error, f"{file}, line {number}") from error
        if decision.label:
            decision = decision.model_copy(update={"label": spelt_as(decision.label, labels)})
        if decision.action == "relabel" and decision.label not in labels:
            raise GestureError(
                f"{file}, line {number}: {decision.label!r} is not in tasks.{task}.labels. "
                "Put it back, and use `gestures labels` to rename or drop it."
            )
        if found.setdefault(decision.sample, decision) != decision:
            raise GestureError(f"{file}, line {number}: an earlier line decides this sample otherwise")
    return found


def save_decisions(workspace: Workspace, task: str, decisions: Decisions) -> None:
    """A sorted line for each, so that git can merge two people's."""
    stated = (decisions[sample].model_dump(exclude_none=True) for sample in sorted(decisions))
    lines = (json.dumps(one, ensure_ascii=False) + "\n" for one in stated)
    write_atomically(decisions_file(workspace, task), "".join(lines))


def decided(rows: "pd.DataFrame", decisions: Decisions) -> "pd.DataFrame":
    """With the new labels, and the excluded samples quarantined."""
    new = {sample: one.label for sample, one in decisions.items() if one.action == "relabel"}
    excluded = [sample for sample, one in decisions.items() if one.action == "exclude"]
    return rows.assign(
        label=[new.get(*given) for given in zip(rows["digest"], rows["label"], strict=True)],
        problem=rows["problem"].mask(rows["digest"].isin(excluded) & (rows["problem"] == ""), EXCLUDED),
    )


def is_settled(rows: "pd.DataFrame", decisions: Decisions) -> "pd.Series":
    """Whether a person gave or confirmed the label that each row has now."""
    return rows["digest"].map({sample: one.label for sample, one in decisions.items()}) == rows["label"]
