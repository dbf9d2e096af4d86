"""What 1% more files cost, against a cold ingest with hand tracking."""

import shutil
import tempfile
import time
from pathlib import Path

from workspaces import landmark_workspace, run

from gesture_models.synthetic.render.poses import POSE_LABELS, render_poses

PEOPLE, TAKES = 45, 5


def timed_ingest(root: Path) -> float:
    started = time.perf_counter()
    run(root, "dvc", "repro", "ingest")
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = landmark_workspace(
            Path(folder),
            tasks={"pose": {"input": "stills", "labels": list(POSE_LABELS)}},
            sources={"photos": {"kind": "folder", "path": "photos", "task": "pose"}},
            models={"deep_cnn": {"task": "pose", "architecture": "deep_cnn"}},
        )
        render_poses(root / "photos", PEOPLE, TAKES, seed=7)
        files = sorted((root / "photos").rglob("*.jpg"))
        later = {file: shutil.move(file, root / f"{number}.jpg") for number, file in enumerate(files[::101])}
        cold = timed_ingest(root)
        for file, aside in later.items():
            shutil.move(aside, file)
        warm = timed_ingest(root)
    print("| Ingest through `dvc repro` | Files | Time |\n|---|---|---|")
    print(f"| Cold | {len(files) - len(later):,} | {cold:.1f} s |")
    print(f"| Added | {len(later)} | {warm:.1f} s ({warm / cold:.1%}) |")


if __name__ == "__main__":
    main()
