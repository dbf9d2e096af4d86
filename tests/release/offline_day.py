"""A day's work in the current workspace, for test_offline.py to watch. It never imports the package."""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from websockets.sync.client import connect

SET_INTERFACE_FLAGS, UP = 0x8914, 1
SERVICE = "127.0.0.1:8000"


def shell(command):
    subprocess.run(command, shell=True, check=True)


def answer(url, data=None):
    for _ in range(600):
        try:
            with urllib.request.urlopen(url, data) as response:
                return response.read()
        except OSError:
            time.sleep(0.5)
    sys.exit(f"{url} gave no answer")


with socket.socket() as any_socket:
    fcntl.ioctl(any_socket, SET_INTERFACE_FLAGS, struct.pack("16sH14x", b"lo", UP))
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]

shell("dvc repro")
shell("sed -i 's/takes: 2, seed: 0/takes: 2, seed: 1/' params.yaml && python flows/retrain.py")
shell("gestures models && gestures export pose bundle --litert")
clip, picture = (next(Path("data/starter").rglob(pattern)) for pattern in ("*.mp4", "*.jpg"))
shell(f"gestures predict pose {picture} && gestures watch pose motion --video {clip}")

programs = [subprocess.Popen(["gestures", name]) for name in ("serve", "schedule")]
try:
    answer(f"http://{SERVICE}/readyz")
    assert json.loads(answer(f"http://{SERVICE}/v1/predict/pose", picture.read_bytes()))["version"]
    with connect(f"ws://{SERVICE}/v1/stream") as stream:
        stream.send(picture.read_bytes())
        assert json.loads(stream.recv())["predictions"]
    answer("http://127.0.0.1:4200/api/health")
    # Long enough for the servers' start-up and first periodic jobs, which is when they would report.
    time.sleep(20)
finally:
    for program in programs:
        program.terminate()
        program.wait()
