"""How much later `gestures watch` gives a video's events over RTSP than the file says they happen.

Usage: python -m benchmarks.cameras VIDEO MODEL... It plays the video twice, and restarts the server between.
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from cameras import LOGIN, as_a_camera_encodes, rtsp_camera
from servers import free_port, wait_until
from workspaces import environment, run

from gesture_models.vision.decoding import video_seconds

SAME_EVENT_SECONDS = 1.5


def playing(video: Path, port: int) -> float:
    """Serves it once through. Gives the time at which the server was asked for its first frame."""
    with rtsp_camera(video, port) as camera:
        started = float(wait_until(camera.log.read_text, 120, "a client").split()[1])
        time.sleep(started + video_seconds(video) - time.time())
    return started


def main(source: Path, models: list[str], scratch: Path) -> None:
    video, port = as_a_camera_encodes(source, scratch / "camera.mp4"), free_port()
    command = ["gestures", "watch", *models, "--json"]
    expected = list(map(json.loads, run(Path.cwd(), *command, "--video", video).stdout.splitlines()))
    arrivals: list[tuple[float, str]] = []
    address = environment(GESTURES_CAMERA=f"rtsp://{LOGIN}@127.0.0.1:{port}/live")
    with subprocess.Popen(command, env=address, stdout=subprocess.PIPE, text=True) as watch:
        lines = ((time.time(), json.loads(line)["label"]) for line in watch.stdout)
        threading.Thread(target=arrivals.extend, args=(lines,), daemon=True).start()
        try:
            starts = {"First": playing(video, port), "After a restart": playing(video, port)}
        finally:
            watch.terminate()
    print("| Playing | Event | In the file at, s | Arrived later by, s |\n|---|---|--:|--:|")
    for name, start in starts.items():
        for event in expected:
            delays = [at - start - event["time"] for at, label in arrivals if label == event["label"]]
            delay = min(delays, key=abs, default=SAME_EVENT_SECONDS)
            shown = f"{delay:.2f}" if abs(delay) < SAME_EVENT_SECONDS else "missed"
            print(f"| {name} | {event['label']} | {event['time']:.2f} | {shown} |")
    print(f"\n{len(arrivals)} events arrived, and the file has {len(expected)} for each playing.")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).resolve(), sys.argv[2:], Path(folder))
