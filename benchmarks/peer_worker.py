"""Runs inside the peer's own environment: `python peer_worker.py TASK_FILE stills|video FILE...`.

Prints a JSON line for each picture or frame. The CPU time is that of all threads, and leaves out decoding.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import mediapipe
from mediapipe.tasks.python import BaseOptions, vision

LABELS = {
    "Closed_Fist": "fist",
    "Open_Palm": "open_palm",
    "Pointing_Up": "point_up",
    "Thumb_Up": "thumbs_up",
    "Thumb_Down": "thumbs_down",
    "Victory": "peace",
    "ILoveYou": "i_love_you",
}


def report(recognize: Callable[[Any], Any], bgr: Any) -> None:
    image = mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
    before = time.process_time()
    result = recognize(image)
    cpu_ms = (time.process_time() - before) * 1000
    # As with our own answers, the surest gesture counts, so that an idle hand hides nothing.
    gestures = [
        (top.score, LABELS.get(top.category_name, top.category_name))
        for top, *_ in result.gestures
        if top.category_name not in ("None", "")
    ]
    label = max(gestures, default=(0, "none"))[1]
    print(json.dumps({"cpu_ms": cpu_ms, "hands": len(result.hand_landmarks), "label": label}), flush=True)


def frames(path: str) -> Iterator[tuple[Any, int]]:
    capture = cv2.VideoCapture(path)
    while (frame := capture.read()[1]) is not None:
        yield frame, round(capture.get(cv2.CAP_PROP_POS_MSEC))


def main(task_file: str, mode: str, *files: str) -> None:
    running_mode = vision.RunningMode.VIDEO if mode == "video" else vision.RunningMode.IMAGE
    options = vision.GestureRecognizerOptions(BaseOptions(task_file), running_mode, num_hands=2)
    with vision.GestureRecognizer.create_from_options(options) as recognizer:
        if mode == "video":
            for frame, milliseconds in frames(files[0]):
                report(partial(recognizer.recognize_for_video, timestamp_ms=milliseconds), frame)
        else:
            for file in files:
                report(recognizer.recognize, cv2.imread(file))


if __name__ == "__main__":
    main(*sys.argv[1:])
