import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from gesture_models.errors import GestureError
from gesture_models.hands.networks.download import NETWORK_FILES, hand_networks

FETCH = """
from gesture_models import GestureError
from gesture_models.hands.networks.download import hand_networks
try:
    print(hand_networks())
except GestureError as error:
    raise SystemExit(str(error))
"""

needs_xdg_cache = pytest.mark.skipif(sys.platform != "linux", reason="moves the cache with XDG_CACHE_HOME")


def fetch_from_local_index(tmp_path):
    environment = os.environ | {
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(tmp_path),
    }
    return subprocess.run([sys.executable, "-c", FETCH], env=environment, capture_output=True, text=True)


def write_wheel(folder, networks):
    with zipfile.ZipFile(folder / "mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl", "w") as wheel:
        info = "mediapipe-0.10.21.dist-info"
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\n")
        for name, content in networks.items():
            wheel.writestr(f"mediapipe/modules/hands/{name}", content)


def test_a_users_own_copy_is_checked(tmp_path):
    copy = shutil.copytree(hand_networks(), tmp_path / "networks")
    assert hand_networks(copy) == copy

    (copy / NETWORK_FILES[1]).write_bytes(b"cut short")
    with pytest.raises(GestureError, match=f"{NETWORK_FILES[1]} is damaged"):
        hand_networks(copy)
    with pytest.raises(GestureError, match=f"cannot read {NETWORK_FILES[0]}"):
        hand_networks(tmp_path / "absent")


@needs_xdg_cache
def test_fetching_keeps_only_the_networks_and_mends_a_damaged_cache(tmp_path):
    networks = {name: (hand_networks() / name).read_bytes() for name in NETWORK_FILES}
    write_wheel(tmp_path, networks | {"face.tflite": b"unused"})
    cache = tmp_path / "cache/gesture-models/mediapipe-0.10.21"
    cache.mkdir(parents=True)
    (cache / NETWORK_FILES[0]).write_bytes(b"cut short")

    assert fetch_from_local_index(tmp_path).stdout.strip() == str(cache)
    assert {path.name: path.read_bytes() for path in cache.iterdir()} == networks
    assert fetch_from_local_index(tmp_path).stderr == ""


@needs_xdg_cache
def test_a_wheel_with_other_contents_is_refused(tmp_path):
    write_wheel(tmp_path, dict.fromkeys(NETWORK_FILES, b"something else"))
    assert "is not Google's" in fetch_from_local_index(tmp_path).stderr
    assert not list((tmp_path / "cache").rglob("*.tflite"))


@needs_xdg_cache
def test_an_index_without_the_wheel_says_how_to_work_offline(tmp_path):
    message = fetch_from_local_index(tmp_path).stderr
    assert "Cannot download mediapipe==0.10.21" in message
    assert "To work offline" in message
