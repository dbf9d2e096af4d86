"""One entry of `models` in params.yaml. Importing this loads no numerical library."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt, ValidationInfo, field_validator

from gesture_models.architectures import ARCHITECTURES
from gesture_models.features.spec import InputSpec
from gesture_models.settings import Settings, one_of


class TrainingSettings(Settings):
    epochs: int = Field(default=30, ge=1)
    batch_size: int = Field(default=32, ge=1)
    learning_rate: float = Field(default=0.001, gt=0)
    patience: int = Field(default=10, ge=1)
    """Stop after this many epochs without a better validation loss."""
    plateau_patience: int = Field(default=5, ge=1)
    """Lower the rate each time this many epochs pass without a better validation loss."""
    plateau_factor: float = Field(default=0.3, gt=0, le=1)
    epoch_factor: float = Field(default=1, gt=0, le=1)
    """Multiply the rate by this after every epoch."""
    keep: Literal["best", "last"] = "best"
    """The epoch whose weights stand: that with the least validation loss, or the last."""
    weight_decay: float = Field(default=0, ge=0)
    """Decoupled, as in AdamW, and applied to kernels only."""
    class_balance: float = Field(default=1, ge=0, le=1)
    """At 1 every label weighs the same in the loss; at 0 every sample does."""
    checkpoint_seconds: float = Field(default=20, ge=0)
    """The least time between checkpoints, which are written at the end of an epoch."""
    seed: int = Field(default=0, ge=0, lt=2**31)


class Recipe(Settings, validate_default=True):
    task: str
    architecture: Annotated[str, one_of(ARCHITECTURES, "architecture")]
    input: dict[str, Any] = {}
    options: dict[str, Any] = {}
    training: TrainingSettings = TrainingSettings()
    augment: bool = True
    reject_unknown: bool = True
    samples_per_epoch: PositiveInt | None = None

    @field_validator("input")
    @classmethod
    def _valid_input(cls, given: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        if "reads" in given:
            raise ValueError("`reads` belongs to the architecture, and cannot be set")
        if name := info.data.get("architecture"):
            spec = _input_spec(name, given)
            if given and not spec.reads_pixels:
                raise ValueError(f"{name} reads no pixels, so it has no input settings")
            if "box" in given and (spec.region != "box" or 0 in spec.box[2:]):
                raise ValueError("`box` is x, y, width and height above 0, and needs `region: box`")
            if spec.reads_depth and (spec.region == "hand" or spec.filter != "none" or spec.reads_clips):
                raise ValueError(
                    "depth maps are stills that take no filter, in a frame, center or box region"
                )
        return given

    @field_validator("options")
    @classmethod
    def _valid_options(cls, given: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        if name := info.data.get("architecture"):
            ARCHITECTURES[name].options.model_validate(given)
        return given

    @cached_property
    def spec(self) -> InputSpec:
        return _input_spec(self.architecture, self.input)

    @property
    def rejects(self) -> bool:
        """Whether the model learns made-up poses as `none`, and gets thresholds."""
        return self.reject_unknown and self.spec.kind.rejects_unknown

    @cached_property
    def typed_options(self) -> Settings:
        return ARCHITECTURES[self.architecture].options.model_validate(self.options)


def _input_spec(architecture: str, given: dict[str, Any]) -> InputSpec:
    return InputSpec.model_validate(ARCHITECTURES[architecture].input.model_dump() | given)
