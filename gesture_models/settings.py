"""The base of every typed block of settings: params, gates and bundle specs."""

from pydantic import BaseModel, ConfigDict, ValidationError

from gesture_models.errors import GestureError


class Settings(BaseModel):
    # Labels and people are often plain numbers in YAML (`count` has 0 to 5), and are text to us.
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )


def explain(error: ValidationError, file: object, prefix: tuple[str, ...] = ()) -> GestureError:
    """One line per fault, each naming the file and the dotted key."""
    lines = []
    for fault in error.errors():
        key = ".".join(str(part) for part in (*prefix, *fault["loc"]) if part != "[key]")
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = "unknown key"
        elif fault["type"] not in ("missing", "value_error") and not isinstance(fault["input"], dict | list):
            cause += f" (got {fault['input']!r})"
        lines.append(f"{file}: {key}: {cause}" if key else f"{file}: {cause}")
    return GestureError("\n".join(lines))
