"""A stranger's install: pip, no pins, and nothing of this checkout on the path."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from workspaces import edit_params, lower_gates, shrink_default_params

from gesture_models.synthetic.render.poses import render_pose

REPOSITORY = Path(__file__).parents[2]
OLDEST, NEWEST = "python3.11", "python3.14"


def wheel(folder):
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", folder, REPOSITORY], check=True)
    return str(next(folder.glob("*.whl")))


def git_url(folder):
    return f"git+{REPOSITORY.as_uri()}"


@pytest.mark.parametrize(("route", "python"), [(wheel, OLDEST), (git_url, NEWEST)])
def test_an_install_runs_the_main_job(route, python, tmp_path):
    home = tmp_path / "mes données"
    assert shutil.which(python), f"{python} is not on the PATH"
    subprocess.run([python, "-m", "venv", home / "venv"], check=True)
    clean = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    clean |= {"PATH": f"{home}/venv/bin{os.pathsep}{os.defpath}", "XDG_CACHE_HOME": str(home / "cache")}

    def shell(command, folder=home, status=0):
        result = subprocess.run(command, shell=True, cwd=folder, env=clean, capture_output=True, text=True)
        assert result.returncode == status and "Traceback" not in result.stderr, result.stdout + result.stderr
        return result

    shell(f"pip install {shlex.quote(route(tmp_path))}")
    shell("gestures init 'my gestés'")
    root = home / "my gestés"
    needing_the_platform = ("gestures sources add mine .", "gestures schedule", "python flows/retrain.py")
    (advice,) = {shell(command, root, status=2).stderr for command in needing_the_platform}
    shell(advice.partition("Install it with: ")[2])

    edit_params(root, shrink_default_params)
    lower_gates(root, 0.3)
    run = shell("dvc repro", root)
    assert run.stdout.count("(champion: version 1)") == 2 and "Warning" not in run.stderr, run.stderr
    assert "nothing has changed" in shell("python flows/retrain.py", root).stderr
    Image.fromarray(render_pose("peace", seed=5)).save(root / "hand.png")
    assert "\tpeace\t" in shell("gestures predict pose hand.png", root).stdout


@pytest.mark.parametrize("python", [OLDEST, NEWEST])
def test_the_app_install_has_wheels_for_windows(python):
    target = (
        "--python-platform",
        "x86_64-pc-windows-msvc",
        "--python-version",
        python.removeprefix("python"),
    )
    command = ["uv", "pip", "compile", "pyproject.toml", "--extra", "keys", "--only-binary", ":all:", *target]
    resolved = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)
    assert "ai-edge-litert==" in resolved.stdout, resolved.stderr
