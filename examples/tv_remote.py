"""A smart-TV remote. Run it in a workspace, or with MLFLOW_TRACKING_URI set.

python examples/tv_remote.py [VIDEO]
"""

import sys

from gesture_models import Recognizer
from gesture_models.vision.feeds import camera_feed, video_feed

# The registry's champions. When another version is promoted, it takes over between two frames.
pose = Recognizer.load("pose", follow=True)
motion = Recognizer.load("motion", follow=True)
stream = pose.stream(motion)

volume, position, is_paused = 5, 60, False
for frame, seconds in video_feed(sys.argv[1]) if len(sys.argv) > 1 else camera_feed(0):
    for event in stream.push(frame, seconds).events:
        match event.command:
            case "volume_up":
                volume = min(volume + 1, 10)
            case "volume_down":
                volume = max(volume - 1, 0)
            case "back_10s":
                position = max(position - 10, 0)
            case "forward_10s":
                position += 10
            # A pose that repeats while it is held suits the volume, but would flick this to and fro.
            case "pause" if event.kind == "start":
                is_paused = not is_paused
            case _:
                continue
        hand = f"{event.hand.handedness} hand, " if event.hand else ""
        state = "paused" if is_paused else "playing"
        print(f"{hand}{event.label}: {state} at {position} s, volume {volume}")
