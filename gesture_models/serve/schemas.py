"""What the service sends, as the OpenAPI page shows it."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from gesture_models.runtime.recognizer import Recognizer

_MEANINGS = {
    400: "The request is malformed.",
    401: "The token is missing or wrong.",
    403: "The request came from another site's page, or needs the admin token.",
    404: "There is no such task or recording.",
    408: "The upload was too slow.",
    409: "A retraining run is under way.",
    413: "The upload is too large.",
    422: "The upload or a parameter cannot be used.",
    503: "Overloaded, or there is no model yet. Try again after `Retry-After` seconds.",
}


class Problem(BaseModel):
    detail: str


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem, "description": _MEANINGS[status]} for status in statuses}


class HandBody(BaseModel):
    label: str | None
    score: float | None
    handedness: Literal["left", "right"] = Field(description="The performer's own.")
    partner: int | None = Field(description="The other hand of a two-handed pose, by its place in `hands`.")
    presence: float
    box: list[float] = Field(description="Left, top, right and bottom, in the upload's pixels.")
    landmarks: list[list[float]] = Field(description="21 x (x, y), in the upload's pixels.")
    world_landmarks: list[list[float]] = Field(description="21 x (x, y, z), in metres.")


class Versioned(BaseModel):
    task: str
    version: str | None = Field(description="The registry's number, or null for a bundle folder.")
    bundle: str = Field(description="A digest that is the same for models that give the same scores.")


class PredictionBody(Versioned):
    label: str
    score: float
    scores: dict[str, float]
    command: str | None
    hands: list[HandBody]
    size: list[int] = Field(description="The upload's width and height, upright.")


class ServedModel(Versioned):
    name: str = Field(description="Its entry under `models` in params.yaml.")
    input: Literal["stills", "clips"]
    labels: list[str]
    commands: dict[str, str]
    repeat: dict[str, float] = Field(
        description="The poses that fire again while held, and every how many seconds."
    )
    release: list[str] = Field(description="The poses that also give an event when they are let go.")
    wake: str | None = Field(description="A gesture without which no other in its stream fires.")
    wake_seconds: float = Field(
        description="How long a stream listens after that gesture, or after a command."
    )
    problem: str | None = Field(description="Why the last look at the registry failed, if it did.")

    @classmethod
    def of(cls, task: str, recognizer: Recognizer) -> "ServedModel":
        model = recognizer.model
        spec = model.bundle.spec
        return cls(
            task=task,
            version=model.version,
            bundle=model.bundle.behaviour,
            name=spec.name,
            input="clips" if spec.input.reads_clips else "stills",
            labels=spec.labels,
            commands=spec.commands,
            repeat=spec.events.repeat,
            release=spec.events.release,
            wake=spec.events.wake,
            wake_seconds=spec.events.wake_seconds,
            problem=recognizer.problem,
        )


class Served(BaseModel):
    models: list[ServedModel]
    waiting: dict[str, str] = Field(description="Each task that has no model yet, and why.")
    workspace: bool = Field(description="Whether recording and retraining are offered to this caller.")
    admin_token: bool = Field(description="Whether they are offered to whoever has the admin token.")
    bones: list[list[int]] = Field(description="The pairs of landmarks to join when drawing a hand.")


class Status(BaseModel):
    status: Literal["ok"] = "ok"
