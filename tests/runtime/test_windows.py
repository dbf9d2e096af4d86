"""What can be known on Linux of the app install on Windows."""

import re
import sys

from PIL import Image
from runtime.filming import frame
from workspaces import REPOSITORY, run

from gesture_models.runtime.bundle import Bundle

# What the standard library's type stubs cannot tell.
POSIX_WORDS = re.compile(r'"fork"|preexec_fn|start_new_session|add_signal_handler|"/(proc|dev|tmp)\b')
APP = """
import importlib, pkgutil, sys
import gesture_models.cli.main, gesture_models.serve.app
for name in ("hands", "runtime", "vision"):
    package = importlib.import_module(f"gesture_models.{name}")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
print(*sys.modules)
"""


def test_only_training_needs_posix():
    alone = ("--no-site-packages", "--follow-imports=skip", "--config-file=", "--cache-dir=/dev/null")
    report = run(REPOSITORY, "mypy", "--platform=win32", *alone, "gesture_models", status=1).stdout
    files = set(re.findall(r'^(\S+\.py):\d+: error: Module (?:"\w+" )?has no attribute', report, re.M))
    assert "gesture_models/serve/retraining.py" in files, "the check no longer finds os.killpg"
    sources = (file.relative_to(REPOSITORY) for file in REPOSITORY.glob("gesture_models/**/*.py"))
    files |= {str(file) for file in sources if POSIX_WORDS.search((REPOSITORY / file).read_text())}
    modules = {file.removesuffix(".py").replace("/", ".") for file in files}
    assert {one for one in modules if ".pipeline." not in one} == {"gesture_models.serve.retraining"}
    assert not modules & set(run(REPOSITORY, sys.executable, "-c", APP).stdout.split())


def test_a_label_outside_windows_code_page_reaches_a_pipe(folders, tmp_path):
    bundle = Bundle.open(folders["pose"]).copy_to(tmp_path / "bundle")
    bundle.amended(labels=[label.replace("rock", "角") for label in bundle.spec.labels])
    Image.fromarray(frame("rock")).save(tmp_path / "hand.png")
    assert (
        "\t角\t"
        in run(tmp_path, "gestures", "predict", "bundle", "hand.png", PYTHONIOENCODING="cp1252").stdout
    )
