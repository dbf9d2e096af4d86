"""Videos give what FFmpeg's own program shows."""

import io
import random
import re
import subprocess
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from gesture_models.errors import MediaError
from gesture_models.vision.decoding import read_media
from gesture_models.vision.feeds import video_feed

WIDTH, HEIGHT = 96, 64
CODECS = {
    "mp4": ("libx264", "mpeg4", "libvpx-vp9"),
    "mov": ("libx264", "mjpeg"),
    "3gp": ("libx264",),
    "mkv": ("libx264", "ffv1"),
    "webm": ("libvpx", "libvpx-vp9"),
    "avi": ("mpeg4", "mjpeg", "libx264"),
    "ts": ("libx264", "mpeg2video"),
    "mpg": ("mpeg2video",),
    "flv": ("libx264", "flv"),
    "wmv": ("wmv2",),
}


def picture(index):
    """No two are alike, and none is like itself turned or flipped."""
    frame = np.full((HEIGHT, WIDTH, 3), 90, np.uint8)
    frame[:24, :40] = (230, 40, 40)
    for bit in range(6):
        frame[32:, 16 * bit : 16 * bit + 16] = 20 + 210 * (index >> bit & 1)
    return frame


def store(path, codec, milliseconds=range(0, 1600, 40), rate=25, turn=None, stretch=None, **options):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate=rate, width=WIDTH, height=HEIGHT, bit_rate=900_000)
        stream.cctx.pix_fmt, stream.cctx.gop_size = "yuvj420p" if codec == "mjpeg" else "yuv420p", 12
        if path.suffix not in (".avi", ".mpg", ".ts"):
            stream.cctx.time_base = Fraction(1, 1000)
        if turn:
            stream.set_display_rotation(*turn)
        if stretch:
            stream.cctx.sample_aspect_ratio = stretch
        for index, time in enumerate(milliseconds):
            frame = av.VideoFrame.from_ndarray(picture(index))
            frame.pts, frame.time_base = time, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def ffmpeg(*arguments):
    return subprocess.run(["ffmpeg", "-nostdin", *map(str, arguments)], capture_output=True, check=True)


def as_ffmpeg_shows(path):
    raw = ("-fps_mode", "passthrough", "-pix_fmt", "rgb24", "-f", "rawvideo", "-")
    shown = ffmpeg("-i", path, "-vf", "showinfo", *raw)
    stated = re.findall(r"pts_time:(\S+).*? s:(\d+)x(\d+)", shown.stderr.decode())
    times = np.array([float(time) for time, *_ in stated])
    width, height = map(int, stated[0][1:])
    frames = np.frombuffer(shown.stdout, np.uint8).reshape(-1, height, width, 3)
    # FFmpeg 5 lets a Motion JPEG frame from before the edit slip through.
    return frames[times >= 0], times[times >= 0] - times[times >= 0][0]


@pytest.mark.parametrize("seed", [*range(40), 77])
def test_any_way_to_store_a_clip_gives_ffmpegs_frames_and_times(tmp_path, seed):
    draw = random.Random(seed)
    suffix = draw.choice([*CODECS, "mp4", "mp4", "mp4", "mov", "mov"])
    rate = draw.choice([24, 25, 30, 50] if suffix in ("mpg", "ts") else [8, 12, 15, 25, 30, 60])
    is_uneven = suffix in ("mp4", "mov", "mkv", "webm") and draw.random() < 0.5
    steps = [draw.choice([1, 1, 1, 2, 5]) if is_uneven else 1 for _ in range(40)]
    turn = (draw.choice([0, 90, 180, 270]), draw.random() < 0.5, draw.random() < 0.3)
    path = store(
        tmp_path / f"clip.{suffix}",
        draw.choice(CODECS[suffix]),
        [round(1000 * step / rate) for step in np.cumsum(steps) - steps[0]],
        rate,
        turn if suffix in ("mp4", "mov", "3gp") else None,
    )
    if suffix in ("mp4", "mov", "mkv", "webm") and draw.random() < 0.6:
        whole, path = path, path.with_stem("trimmed")
        ffmpeg("-ss", draw.uniform(3, 20) / rate, "-i", whole, "-t", 15 / rate, "-c", "copy", path)

    expected_frames, expected_times = as_ffmpeg_shows(path)
    frames, times = map(np.array, zip(*video_feed(path), strict=True))
    assert frames.shape == expected_frames.shape
    assert np.abs(frames.astype(int) - expected_frames).mean(axis=(1, 2, 3)).max() < 4
    assert times == pytest.approx(expected_times, abs=0.002)

    clip = read_media(path.read_bytes())
    assert clip.seconds == pytest.approx(times[-1], abs=0.002)
    assert clip.original_size == frames.shape[2:0:-1]
    middle = clip.middle
    for frame, time in clip:
        assert np.array_equal(frame, frames[times == time][0])
    assert np.array_equal(middle, next(clip.at([clip.seconds / 2])))


def test_a_repeated_timestamp_does_not_stretch_a_recording(tmp_path):
    even = store(tmp_path / "even.webm", "libvpx")
    with av.open(str(even)) as source, av.open(str(path := tmp_path / "repeats.webm"), "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in list(source.demux())[:-1]:
            packet.pts = packet.dts = 80 if packet.pts == 120 else packet.pts
            packet.stream = stream
            target.mux(packet)
    times = [time for _, time in video_feed(path)]
    assert times == pytest.approx([step / 25 for step in range(40) if step != 3])
    assert read_media(path).seconds == pytest.approx(39 / 25)


def test_recordings_joined_end_to_end_play_one_after_the_other(tmp_path):
    part = store(tmp_path / "part.ts", "libx264").read_bytes()
    (path := tmp_path / "joined.ts").write_bytes(part * 2)
    assert [time for _, time in video_feed(path)] == pytest.approx(np.arange(80) / 25)


def test_wide_pixels_are_shown_wide(tmp_path):
    clip = read_media(store(tmp_path / "camcorder.ts", "libx264", stretch=Fraction(4, 3)))
    assert clip.original_size == (128, 64) and clip.middle.shape == (64, 128, 3)


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP"])
@pytest.mark.parametrize(("delay", "shown"), [(10, 0.1), (70, 0.07)])
def test_an_animation_plays_as_in_a_browser(tmp_path, kind, delay, shown):
    first, *rest = (Image.fromarray(picture(index)) for index in range(9))
    first.save(path := tmp_path / "clip", kind, save_all=True, append_images=rest, duration=delay)
    frames, times = zip(*video_feed(path), strict=True)
    assert times == pytest.approx(np.arange(9) * shown, abs=0.001)
    assert np.abs(frames[5].astype(int) - picture(5)).mean() < 4
    assert read_media(path).seconds == pytest.approx(8 * shown, abs=0.001)
    with pytest.raises(MediaError, match="truncated"):
        read_media(path.read_bytes()[: path.stat().st_size * 2 // 3])


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm", "avi", "flv"])
def test_a_video_that_is_cut_short_is_refused(tmp_path, suffix):
    options = {"movflags": "faststart"} if suffix == "mp4" else {}
    path = store(tmp_path / f"clip.{suffix}", CODECS[suffix][0], **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(MediaError, match=f"clip.{suffix}: (damaged or )?truncated"):
        read_media(path)
    with pytest.raises(MediaError, match=f"clip.{suffix}: (damaged or )?truncated"):
        list(video_feed(path))


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile own.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nown.ts\n#EXT-X-ENDLIST",
    ],
)
def test_a_playlist_cannot_have_another_file_read(tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    store(tmp_path / "own.ts", "libx264")
    (path := tmp_path / "list.m3u8").write_text(playlist)
    for source in (path, playlist.encode()):
        with pytest.raises(MediaError, match="not a picture or video"):
            read_media(source)


def test_a_songs_cover_is_no_video(tmp_path):
    Image.fromarray(picture(0)).save(cover := tmp_path / "cover.png")
    inputs = ("-f", "lavfi", "-i", "sine=d=1", "-i", cover, "-map", "0", "-map", "1")
    ffmpeg(*inputs, "-c:v", "copy", "-disposition:v", "attached_pic", song := tmp_path / "song.m4a")
    with pytest.raises(MediaError, match="not a picture or video"):
        read_media(song)


@pytest.mark.parametrize(
    ("edge", "frames", "cause"),
    [
        (10_000, 12, "over the limit of 27 megapixels"),
        (4000, 600, "limit of 500 frames at 4000x4000"),
    ],
)
def test_a_tiny_animation_that_would_be_much_work_is_refused(edge, frames, cause):
    first, *rest = (Image.new("P", (1, 1), (255 * (index % 2),) * 3) for index in range(frames))
    first.save(content := io.BytesIO(), "GIF", save_all=True, append_images=rest)
    canvas = np.array([edge, edge], "<u2").tobytes()
    with pytest.raises(MediaError, match=cause):
        read_media(content.getvalue()[:6] + canvas + content.getvalue()[10:])
