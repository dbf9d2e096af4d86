"""Peak memory: of the service under four of the largest uploads at once, and of ever longer clips.

python -m benchmarks.uploads WORKSPACE
"""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
from PIL import Image
from servers import gestures_serve
from workspaces import REPOSITORY, environment

from gesture_models.console import print_table

CASES = REPOSITORY / "tests/cases"
UPLOAD_BYTES = 64 << 20
AT_ONCE = 4
_PREDICT = """
import sys
from gesture_models import Recognizer
Recognizer.load("motion").predict(sys.argv[1], mirrored=True)
print(int(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]) // 1024)
"""


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", *map(str, arguments)], check=True)


def largest(folder: Path) -> dict[str, Path]:
    photo, files = Image.open(CASES / "pictures/clean.jpg"), {}
    for title, name, size, mode, options in (
        ("PNG with alpha, 120 MP", "a.png", (12_000, 10_000), "RGBA", {"compress_level": 1}),
        ("Progressive JPEG, 120 MP", "a.jpg", (12_000, 10_000), "RGB", {"progressive": True}),
        ("WebP, 31 MP", "a.webp", (6400, 4900), "RGB", {"method": 0}),
    ):
        photo.convert(mode).resize(size, Image.Resampling.NEAREST).save(folder / name, **options)
        files[title] = folder / name
    for title, name, encoding in (
        ("H.264, 4K, 16 references", "a.mp4", ("-s", "4096x2160", "-refs", 16)),
        ("HEVC, 4K at 10 bits", "c.mp4", ("-s", "3840x2160", "-pix_fmt", "yuv420p10le", "-c:v", "libx265")),
    ):
        ffmpeg("-i", CASES / "videos/clean.mp4", "-preset", "ultrafast", *encoding, folder / name)
        files[title] = folder / name
    files["Three minutes, 3,600 frames"] = folder / "b.mp4"
    files["Three minutes, 3,600 frames"].write_bytes((CASES / "videos/three_minutes.mp4").read_bytes())
    for file in files.values():
        with file.open("ab") as padded:
            padded.truncate(UPLOAD_BYTES)
    return files


def peak_megabytes(process_id: int) -> str:
    status = Path(f"/proc/{process_id}/status").read_text()
    return f"{int(status.partition('VmHWM:')[2].split()[0]) / 1024:.0f}"


def service(workspace: Path, files: dict[str, Path]) -> None:
    rows = []
    with gestures_serve(workspace) as process:

        def post(file: Path) -> int:
            url = f"{process.url}/v1/predict/{'motion' if file.suffix == '.mp4' else 'pose'}"
            with file.open("rb") as body:
                return httpx.post(url, content=body, timeout=600, trust_env=False).status_code

        post(CASES / "pictures/clean.jpg")
        rows.append(("A photo, first", "", "", peak_megabytes(process.pid)))
        for title, file in files.items():
            started = time.monotonic()
            with ThreadPoolExecutor(AT_ONCE) as pool:
                codes = " ".join(map(str, pool.map(post, [file] * AT_ONCE)))
            rows.append((title, codes, f"{time.monotonic() - started:.1f}", peak_megabytes(process.pid)))
    process.log.unlink()
    print_table(f"{AT_ONCE} uploads of 64 MB at once", ("File", "Answers", "Seconds", "Peak MB so far"), rows)


def lengths(workspace: Path, folder: Path) -> None:
    rows = []
    for loops in (1, 10, 100):
        file = folder / f"{loops}.mp4"
        ffmpeg(
            "-stream_loop",
            loops - 1,
            "-i",
            CASES / "videos/clean.mp4",
            "-vf",
            "scale=640:480",
            "-preset",
            "ultrafast",
            file,
        )
        done = subprocess.run(
            [sys.executable, "-c", _PREDICT, file],
            cwd=workspace,
            env=environment(),
            capture_output=True,
            check=True,
        )
        rows.append((35 * loops, int(done.stdout)))
    print_table("A mirrored clip of a swiping hand, at 640x480", ("Frames", "Peak MB"), rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        service(Path(sys.argv[1]).resolve(), largest(Path(scratch)))
        lengths(Path(sys.argv[1]).resolve(), Path(scratch))
