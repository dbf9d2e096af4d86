"""How a network is trained. Importing this loads no numerical library."""

from pydantic import Field

from gesture_models.settings import Settings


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
    weight_decay: float = Field(default=0, ge=0)
    """Decoupled, as in AdamW, and applied to kernels only."""
    class_balance: float = Field(default=1, ge=0, le=1)
    """At 1 every label weighs the same in the loss; at 0 every sample does."""
    checkpoint_seconds: float = Field(default=20, ge=0)
    """The least time between checkpoints, which are written at the end of an epoch."""
    seed: int = Field(default=0, ge=0, lt=2**31)
