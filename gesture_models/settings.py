"""The base of every typed block of settings: params, gates and bundle specs."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from gesture_models.errors import GestureError
from gesture_models.files import read_text

MAX_YAML_BYTES = 2**20
FAULTS_SHOWN = 10

Fraction = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    # Labels and people are often plain numbers in YAML (`count` has 0 to 5), and are text to us.
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )


def one_of(table: Collection[str], what: str) -> AfterValidator:
    def checked(name: str) -> str:
        if name not in table:
            raise ValueError(f"unknown {what} {name!r}; the choices are {', '.join(table)}")
        return name

    return AfterValidator(checked)


def explain(error: ValidationError, file: object, prefix: tuple[str, ...] = ()) -> GestureError:
    """One line per fault, each naming the file and the dotted key."""
    lines = []
    for fault in error.errors()[:FAULTS_SHOWN]:
        key = ".".join(str(part) for part in (*prefix, *fault["loc"]) if part != "[key]")
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = "unknown key"
        elif fault["type"] not in ("missing", "value_error") and not isinstance(fault["input"], dict | list):
            cause += f" (got {fault['input']!r})"
        lines.append(f"{file}: {key}: {cause}" if key else f"{file}: {cause}")
    return GestureError("\n".join(lines))


def read_yaml(path: Path) -> dict[Any, Any]:
    """YAML 1.2, as DVC reads it: `no` is a label, and a repeated key is an error."""
    from ruamel.yaml import YAML, YAMLError

    try:
        content = YAML(typ="safe").load(read_text(path, MAX_YAML_BYTES))
    except YAMLError as error:
        line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise GestureError(f"{path}{line}: not valid YAML: {getattr(error, 'problem', error)}") from error
    if not isinstance(content, dict):
        raise GestureError(f"{path}: is empty, or does not hold keys and values")
    return content
