import io
import weakref
from functools import partial

import numpy as np
import pytest
import trees
from PIL import Image, ImageOps

from gesture_models.errors import MediaError
from gesture_models.vision.decoding import from_arrays, read_media
from gesture_models.vision.depth import read_depth
from gesture_models.vision.feeds import video_feed
from gesture_models.vision.limits import MAX_FRAMES
from gesture_models.vision.media import Media, Shot


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_orientation_tag_is_obeyed(tmp_path, kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(trees.pixels(1)).save(path := tmp_path / "picture", kind, exif=exif)
    upright, read = ImageOps.exif_transpose(Image.open(path)), read_media(path)
    assert read.original_size == upright.size and np.array_equal(read.middle, upright)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_large_picture_is_shrunk_evenly(tmp_path, kind):
    image = Image.fromarray(trees.pixels(1)).resize((3900, 2600))
    image.save(path := tmp_path / "picture", kind)
    read = read_media(path)
    assert read.original_size == (3900, 2600) and read.size == pytest.approx((1280, 853), abs=1)
    assert np.abs(read.middle.astype(int) - image.resize(read.size)).mean() < 2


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
        assert np.allclose([time for _, time in clip], np.arange(15) / 15)
        assert clip.middle[0, 0].argmax() == 0


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.mp4"])
def test_a_truncated_file_is_named(tmp_path, name):
    path = tmp_path / name
    trees.video(path, [trees.pixels(step) for step in range(9)]) if name == "a.mp4" else trees.picture(
        path, 1, (200, 200)
    )
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(MediaError, match=f"{name}: (damaged or truncated|not a picture or video)"):
        list(read_media(path))


def test_a_long_clip_is_not_held_and_only_what_is_asked_for_is_decoded():
    decoded = []

    def decode(index, edge):
        decoded.append(index)
        return np.full((480, 640, 3), index, np.uint8), (640, 480)

    clip = Media(lambda: (Shot(index / 10, partial(decode, index)) for index in range(201)), 20)
    assert [frame[0, 0, 0] for frame in clip.at([5, 15])] == [50, 150] and decoded == [0, 50, 150]
    frames = [weakref.ref(frame) for frame, _ in clip]
    assert len(frames) == 201 and not any(frame() is not None for frame in frames)


def test_a_feed_reads_a_picture_and_a_folder_of_frames(tmp_path):
    for number in (10, 9):
        trees.picture(tmp_path / f"{number}.png", number)
    (first, start), (_, end) = video_feed(tmp_path)
    assert np.array_equal(first, trees.pixels(9)) and (start, end) == (0, 1 / 12)
    assert [time for _, time in video_feed(tmp_path / "9.png")] == [0]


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
