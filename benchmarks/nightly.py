"""A scheduled run after 50 clips of a new gesture join 20,000 Jester-layout clips and a small own source."""

import re
import sys
import tempfile
import time
from pathlib import Path

import cv2
import trees
from servers import running, wait_until
from workspaces import edit_params, landmark_workspace, run

from benchmarks import generated
from gesture_models.files import read_json

BUDGET_MINUTES = 4
APP = """
import mlflow, sys
model = mlflow.pyfunc.load_model("models:/gesture-motion@champion")
print(model.predict([open(sys.argv[1], "rb").read()])["label"][0])
"""


def record(root: Path, labels: list[str], takes: int, seed: int) -> None:
    clips = [(person, label, take) for person in range(10) for label in labels for take in range(takes)]
    for number, (person, label, take) in enumerate(clips):
        generated.write_clip(root / f"data/raw/mine/person{person}/{label}/{take}", label, seed + number)


def classify_elsewhere(root: Path, folder: Path) -> str:
    """With plain MLflow, in an environment that has only the model's own requirements."""
    generated.write_clip(folder / "frames", "shake", 10**8)
    frames = [cv2.imread(str(file), cv2.IMREAD_COLOR_RGB) for file in sorted((folder / "frames").iterdir())]
    clip = trees.video(folder / "shake.mp4", frames)
    model = max(
        root.glob("registry/artifacts/motion/*/artifacts/model"), key=lambda path: path.stat().st_mtime
    )
    run(folder, "uv", "venv", "--python", sys.executable, "app")
    run(model, "uv", "pip", "install", "--python", str(folder / "app"), "-r", "requirements.txt")
    uri = f"sqlite:///{root}/registry/mlflow.db"
    return str(
        run(folder, "app/bin/python", "-c", APP, clip, MLFLOW_TRACKING_URI=uri, PYTHONPATH="").stdout.strip()
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = landmark_workspace(Path(folder) / "work", **generated.motion_params(generated.jester(20_000)))
        mine = {"kind": "folder", "path": "data/raw/mine", "task": "motion", "track_hands": False}
        edit_params(
            root, lambda params: params["sources"].update(mine=mine | {"pattern": "{person}/{label}/*"})
        )
        edit_params(root, lambda params: params["sources"]["jester"].update(immutable=True))
        record(root, list(generated.JESTER_LABELS), 2, 10**6)
        run(root, "dvc", "repro")
        before = read_json(root / "reports/verdicts/motion.json")["champion"]

        record(root, ["shake"], 5, 10**7)
        schedule = {"cron": "* * * * *", "budget_minutes": BUDGET_MINUTES, "warm_start": True}
        edit_params(root, lambda params: params.update(schedule=schedule))
        with running(root, "gestures", "schedule") as served:
            wait_until(lambda: "Beginning flow run" in served.log.read_text(), 300, "the schedule to fire")
            started = time.monotonic()
            wait_until(
                lambda: "Task run 'summary-" in served.log.read_text(), 1800, f"the run; see {served.log}"
            )
            minutes = (time.monotonic() - started) / 60
        (verdict,) = read_json(root / "reports/verdicts/motion.json")["verdicts"]
        print("| Scheduled run | |\n|---|---|")
        print(f"| Clips decoded | {sum(map(int, re.findall(r'([0-9]+) decoded', served.log.read_text())))} |")
        print(f"| Time | {minutes:.1f} of {BUDGET_MINUTES} minutes |")
        print(f"| Champion | version {before}, then {verdict['version']} |")
        print(f"| Verdict | {verdict['outcome']}: {verdict['reasons'][0]} |")
        print(f"| A new `shake` clip, through plain MLflow | {classify_elsewhere(root, Path(folder))} |")


if __name__ == "__main__":
    main()
