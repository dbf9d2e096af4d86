"""A part of a video, found by seeking, is that part of the whole."""

import numpy as np
import pytest
from vision.test_videos import CODECS, store

from gesture_models.vision import videos
from gesture_models.vision.decoding import read_span, shots_of, video_seconds

WAYS = [(suffix, codec) for suffix, codecs in CODECS.items() for codec in codecs if "vp9" not in codec]


def frames_of(shots):
    return [(round(shot.seconds, 2), shot.decode(96)[0]) for shot in shots]


@pytest.mark.parametrize(("suffix", "codec"), [*WAYS, ("h264", "libx264")])
def test_a_span_has_the_frames_that_playing_from_the_start_gives(tmp_path, suffix, codec):
    path = store(tmp_path / f"long.{suffix}", codec, range(0, 4000, 40))
    whole = frames_of(shots_of(path))
    assert video_seconds(path) == pytest.approx(4, abs=0.09)
    for start, end in ((0, 0.5), (0.96, 1.2), (1.93, 2.6), (3.5, 4)):
        wanted = [(time, frame) for time, frame in whole if start <= time < end]
        found = frames_of(read_span(path, start, end).shots())
        assert [time for time, _ in found] == [round(time - wanted[0][0], 2) for time, _ in wanted]
        assert all(np.array_equal(one, other) for (_, one), (_, other) in zip(found, wanted, strict=True))
    for moment, shown in ((2.02, 50), (5, -1)):
        still = read_span(path, moment, moment)
        assert not still.is_clip and np.array_equal(still.middle, whole[shown][1])


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_a_late_span_decodes_little_of_a_video_too_long_for_a_clip(tmp_path, suffix, monkeypatch):
    path, decoded = (
        store(
            tmp_path / f"long.{suffix}", "mpeg2video" if suffix == "ts" else "mpeg4", range(0, 150_000, 40)
        ),
        [],
    )
    frames = videos.Video._frames

    def counted(video, packets):
        return frames(video, (decoded.append(packet) or packet for packet in packets))

    monkeypatch.setattr(videos.Video, "_frames", counted)
    assert video_seconds(path) == pytest.approx(150, abs=0.09)
    assert len(list(read_span(path, 140, 141).shots())) == 25
    assert len(decoded) < 70
