"""A bundle as an MLflow model that installs and loads anywhere, with no pickle."""

import os
import re
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

import mlflow.pyfunc
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types.schema import ColSpec, DataType, Map, ParamSchema, ParamSpec, Schema
from wheel.wheelfile import WheelFile

import gesture_models
from gesture_models.extras import DISTRIBUTION
from gesture_models.runtime.bundle import Bundle

SIGNATURE = ModelSignature(
    inputs=Schema([ColSpec("binary")]),
    outputs=Schema(
        [
            ColSpec("string", "label"),
            ColSpec("double", "score"),
            ColSpec(Map(DataType.double), "scores"),
            ColSpec("string", "command"),
        ]
    ),
    params=ParamSchema([ParamSpec("mirrored", "boolean", False)]),
)
_WHEEL_METADATA = "Wheel-Version: 1.0\nGenerator: gesture-models\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def save_model(bundle: Bundle, probes: Path, folder: Path) -> None:
    example = None if bundle.spec.input.reads_depth else min(probes.glob("*-color.*")).read_bytes()
    # Or MLflow would export the requirements of whichever uv project it is run in.
    os.environ["MLFLOW_UV_AUTO_DETECT"] = "false"
    with tempfile.TemporaryDirectory() as staging:
        wheel = build_wheel(Path(staging))
        mlflow.pyfunc.save_model(
            str(folder),
            loader_module="gesture_models.runtime.pyfunc",
            data_path=str(bundle.copy_to(Path(staging) / "bundle").folder),
            signature=SIGNATURE,
            input_example=None if example is None else pd.DataFrame({"media": [example]}),
            # By path: this package is on no index, where its bare name could be anyone's.
            pip_requirements=[f"./{wheel.name}", *_pinned_requirements()],
        )
        (folder / wheel.name).write_bytes(wheel.read_bytes())


def build_wheel(folder: Path) -> Path:
    """The running package as a wheel. It needs no source tree, build tool or network."""
    distribution = metadata.distribution(DISTRIBUTION)
    name = f"gesture_models-{distribution.version}"
    package = Path(gesture_models.__file__).parent
    path = folder / f"{name}-py3-none-any.whl"
    with WheelFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for file in sorted(package.rglob("*")):
            if file.is_file() and "__pycache__" not in file.parts:
                wheel.writestr(file.relative_to(package.parent).as_posix(), file.read_bytes())
        for record in ("METADATA", "entry_points.txt"):
            wheel.writestr(f"{name}.dist-info/{record}", distribution.read_text(record) or "")
        wheel.writestr(f"{name}.dist-info/WHEEL", _WHEEL_METADATA)
    return path


def _pinned_requirements() -> list[str]:
    base = [line for line in metadata.requires(DISTRIBUTION) or [] if "extra ==" not in line]
    names = [re.split(r"[^\w.-]", line)[0] for line in base]
    # `mlflow models serve` needs the full package.
    return [f"{name}=={metadata.version(name)}" for name in ("mlflow", *names) if name != "mlflow-skinny"]
