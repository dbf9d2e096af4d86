import io

import cv2
import numpy as np
import pytest
import trees
from PIL import Image

from gesture_models.errors import MediaError
from gesture_models.vision.decoding import MAX_FRAMES, from_arrays, read_media
from gesture_models.vision.depth import read_depth


def test_a_rotation_tag_is_obeyed(tmp_path):
    upright, exif = trees.pixels(1), Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(upright)).save(tmp_path / "a.jpg", exif=exif, quality=98, subsampling=0)
    read = read_media(tmp_path / "a.jpg")
    assert read.original_size == (48, 32)
    assert np.abs(read.middle.astype(int) - upright).mean() < 3


def test_content_decides_not_the_name(tmp_path):
    trees.picture(tmp_path / "a.mp4", 1, format="PNG")
    assert np.array_equal(read_media(tmp_path / "a.mp4").middle, trees.pixels(1))


@pytest.mark.parametrize(
    ("image", "colour"),
    [
        (Image.fromarray(np.full((8, 8), 0x8000, np.uint16)), (128, 128, 128)),
        (Image.new("RGBA", (8, 8), (9, 9, 9, 0)), (255, 255, 255)),
        (Image.new("L", (8, 8), 40), (40, 40, 40)),
    ],
)
def test_every_mode_becomes_rgb(image, colour):
    content = io.BytesIO()
    image.save(content, "PNG")
    assert tuple(read_media(content.getvalue()).middle[0, 0]) == colour


def test_a_fast_video_is_thinned_and_keeps_its_times_and_colours(tmp_path):
    red = np.zeros((32, 48, 3), np.uint8) + np.uint8([250, 0, 0])
    path = trees.video(tmp_path / "clip.mp4", [red] * 30, fps=30).rename(tmp_path / "%d é.mp4")
    for source in (path, path.read_bytes()):
        clip = read_media(source)
        assert np.allclose(clip.times, np.arange(15) / 15)
        assert clip.middle[0, 0].argmax() == 0


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.mp4"])
def test_a_truncated_file_is_named(tmp_path, name):
    path = tmp_path / name
    trees.video(path, [trees.pixels(step) for step in range(9)]) if name == "a.mp4" else trees.picture(
        path, 1, (200, 200)
    )
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(MediaError, match=f"{name}: (damaged or truncated|not a picture or video)"):
        read_media(path)


def test_a_phone_videos_rotation_tag_is_obeyed(tmp_path):
    frame = np.zeros((32, 48, 3), np.uint8)
    frame[:, :16] = 255
    content = trees.video(tmp_path / "clip.mp4", [frame] * 4, fps=10).read_bytes()
    matrix = content.index(b"tkhd") + 44
    quarter_turn_clockwise = np.array([0, 1 << 16, 0, -1 << 16, 0, 0, 0, 0, 1 << 30], ">i4").tobytes()
    clip = read_media(content[:matrix] + quarter_turn_clockwise + content[matrix + 36 :])
    assert clip.original_size == (32, 48) and clip.middle[:12].min() > 200 and clip.middle[20:].max() < 50


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [("avi", "MJPG"), ("mkv", "mp4v"), ("mov", "mp4v"), ("webm", "VP80"), ("ts", "mp4v"), ("mpg", "mpg2")],
)
def test_the_usual_containers_are_read(tmp_path, suffix, codec):
    writer = cv2.VideoWriter(
        str(path := tmp_path / f"clip.{suffix}"), cv2.VideoWriter.fourcc(*codec), 25, (64, 48)
    )
    for frame in np.random.default_rng(0).integers(0, 255, (20, 48, 64, 3), np.uint8):
        writer.write(frame)
    writer.release()
    assert len(read_media(path.read_bytes()).frames) == 10


def test_a_playlist_cannot_have_another_file_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trees.video(tmp_path / "private.mp4", [np.zeros((32, 48, 3), np.uint8)] * 4, fps=10)
    with pytest.raises(MediaError, match="not a picture or video"):
        read_media(b"ffconcat version 1.0\nfile private.mp4\n")


def test_limits(tmp_path):
    Image.new("1", (12_000, 10_001)).save(tmp_path / "huge.png")
    with pytest.raises(MediaError, match="12000x10001 is over the limit"):
        read_media(tmp_path / "huge.png")
    with pytest.raises(MediaError, match="over the limit of 3,600 frames"):
        from_arrays([trees.pixels(1)] * (MAX_FRAMES + 1))


def test_an_array_of_the_wrong_kind_is_explained():
    with pytest.raises(MediaError, match=r"expected uint8 .* got float64"):
        from_arrays(np.zeros((8, 8, 3)))


def test_depth_is_nearness_with_invalid_values_black(tmp_path):
    trees.senz3d(tmp_path)
    picture = read_depth(tmp_path / "acquisitions/S1/G1/1-color.png").middle
    assert [picture[100, x, 0] for x in (100, 200, 5)] == [255, 127, 0]
    assert picture[100, 100, 1] == 127
