"""The model that a task gains when it is given a two-handed pose."""

from typing import Any

from gesture_models.workspace.params import Params
from gesture_models.workspace.params_draft import ParamsDraft

ARCHITECTURE = "hand_pair"
# A few dozen validation photos cannot tell one epoch from the next, so the rate decays and the last stands.
TRAINING = {
    "epochs": 30,
    "batch_size": 64,
    "learning_rate": 0.003,
    "epoch_factor": 0.9,
    "patience": 30,
    "plateau_patience": 30,
    "weight_decay": 0.1,
    "keep": "last",
}
SAMPLES_PER_EPOCH = 4000


def may_need_pair_model(params: Params, task: str) -> bool:
    """`two_handed: []` is how a task says that it wants none."""
    settings = params.tasks[task]
    has_one = any(model.spec.kind.pairs for model in params.models_of(task).values())
    return not (has_one or settings.clips or settings.two_handed == [] or params.tracker.max_hands < 2)


def add_pair_model(draft: ParamsDraft, task: str) -> str:
    """Returns its name."""
    entry: dict[str, Any] = {"task": task, "architecture": ARCHITECTURE}
    entry |= {"samples_per_epoch": SAMPLES_PER_EPOCH, "training": dict(TRAINING)}
    draft.add("models", name := f"{task}_{ARCHITECTURE}", entry)
    return name
