"""Time and memory of listing, ingest and validation, at 2,000 and 20,000 Jester-layout clips."""

import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from workspaces import environment, landmark_workspace

from benchmarks import generated

STAGES = ("scan", "ingest@jester", "validate@motion", "split@motion")


def measured(root: Path, *command: str) -> tuple[float, float]:
    """Seconds, and the peak of the megabytes that the command and all its workers hold together."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, cwd=root, env=environment(), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(True))))
            time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - started, peak / 1e6


def main() -> None:
    lines = [
        f"| Clips | {' | '.join(STAGES)} | Total | Peak memory | Run again |",
        "|---" * (len(STAGES) + 4) + "|",
    ]
    totals = []
    for count in (2_000, 20_000):
        with tempfile.TemporaryDirectory() as folder:
            root = landmark_workspace(Path(folder), **generated.motion_params(generated.jester(count)))
            measured(root, "dvc", "repro", "stamp")
            seconds, peaks = zip(
                *(measured(root, "dvc", "repro", "-s", stage) for stage in STAGES), strict=True
            )
            again, _ = measured(root, "dvc", "repro", STAGES[-1])
        totals.append(sum(seconds))
        times = " | ".join(f"{value:.0f} s" for value in (*seconds, totals[-1]))
        lines.append(f"| {count:,} | {times} | {max(peaks):,.0f} MB | {again:.0f} s |")
    print(*lines, f"\nTen times the clips take {totals[1] / totals[0]:.1f} times as long.", sep="\n")


if __name__ == "__main__":
    main()
