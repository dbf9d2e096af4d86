"""MediaPipe's gesture recognizer, two hands, in an environment of its own that is made on first use.

PEER names its gesture_recognizer.task file. Each answer is {"cpu_ms", "hands", "label"}.
"""

import json
import os
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from gesture_models.hands.networks.download import WHEEL

# Its full requirements add JAX and a screen-bound OpenCV, which recognition does not use.
REQUIREMENTS = ("absl-py", "attrs", "flatbuffers", "matplotlib", "numpy<2", "protobuf>=4.25.3,<5")
OPENCV = "opencv-python-headless<4.12"


def task_path() -> Path | None:
    path = Path(os.environ.get("PEER", ""))
    return path if path.is_file() else None


def stills(paths: Sequence[Path], task_file: Path | None = None) -> list[dict[str, Any]]:
    """With MediaPipe's own model, unless another is given."""
    return _run(task_file or task_path(), "stills", *paths)


def video(path: Path) -> list[dict[str, Any]]:
    return _run(task_path(), "video", path)


def _run(task_file: Path | None, mode: str, *paths: Path) -> list[dict[str, Any]]:
    if not task_file:
        sys.exit("Set PEER to the path of MediaPipe's gesture_recognizer.task.")
    command = [_python(), "-I", Path(__file__).with_name("peer_worker.py"), task_file, mode, *paths]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    return [json.loads(line) for line in result.stdout.splitlines()]


def _python() -> Path:
    folder = user_cache_path("gesture-models", appauthor=False, ensure_exists=True) / "peer"
    with FileLock(f"{folder}.lock"):
        if not (folder / "ready").exists():
            venv.create(folder, clear=True, with_pip=True)
            install = [folder / "bin/pip", "install", "--quiet", "--disable-pip-version-check"]
            subprocess.run([*install, *REQUIREMENTS, OPENCV], check=True)
            subprocess.run([*install, "--no-deps", WHEEL], check=True)
            (folder / "ready").touch()
    return folder / "bin/python"
