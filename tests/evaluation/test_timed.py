"""A timed video is played as one stream, and each event is put down to the right sample."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import trees
from runtime.conftest import folders, motion, pose  # noqa: F401
from runtime.filming import frame, held, swipe_left

from gesture_models.dataset.loading import video_steps
from gesture_models.dataset.loading.items import items_of
from gesture_models.dataset.validation.screening import screen
from gesture_models.evaluation.company import Company
from gesture_models.evaluation.events import as_it_fires
from gesture_models.evaluation.scoring import latencies, score, timing_files
from gesture_models.evaluation.streams import films_among, steps_of
from gesture_models.evaluation.timed import shared_out
from gesture_models.sources.timed.spans import span_path, tiled
from gesture_models.vision.feeds import video_feed

SCENES = 4
"""Seconds each: a swipe, a pose, a swipe that the table does not list, and an empty room."""


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    """For each task, its rows and cache. Both have the same video, each with its own gestures."""
    base, data = tmp_path_factory.mktemp("timed"), {}
    scenes = swipe_left(), held("peace", 1.5), swipe_left(), []
    frames = [one for scene in scenes for one in [*scene, *[frame()] * 12 * SCENES][: 12 * SCENES]]
    trees.video(base / "raw/a.mp4", frames)
    tables = {"motion": "0.8,1.7,swipe_left\n13,14,swipe_left", "pose": "4.8,6.3,peace"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(video_steps, "PART_SECONDS", 5)
        patch.setattr("gesture_models.dataset.loading.cache.FRAMES_WORTH_WORKERS", 10_000)
        for task, table in tables.items():
            (base / "raw/times.csv").write_text(f"start,end,label\n{table}")
            clips, labels = task == "motion", ["swipe_left", "peace"]
            rows = trees.ingested(base / "raw", labels, kind="timed", clips=clips, track_hands=True).rows
            placed = screen(rows).assign(side="test", group="a", basis="recording")
            data[task] = placed, trees.cache_beside(base / "raw", clips)
        yield data


def live(recognizer, file):
    stream = recognizer.stream()
    return [(one.label, time) for rgb, time in video_feed(file) for one in stream.push(rgb, time).events]


def test_samples_are_slices_of_one_tracking(filmed):
    rows, cache = filmed["motion"]
    times = [step.time for item in items_of(rows, cache.roots) for step in cache.steps(item)]
    assert times == pytest.approx(np.arange(4 * 12 * SCENES) / 12)
    assert rows["hand_found"].tolist() == [True, True, True, False, False, False]


def test_hits_misses_delays_and_false_commands_are_those_of_a_live_stream(filmed, motion):  # noqa: F811
    rows, cache = filmed["motion"]
    fired = [time for label, time in live(motion, cache.roots["mine"] / "a.mp4") if label == "swipe_left"]
    played = as_it_fires(score(motion.model, rows, cache), motion.model.bundle.spec)
    swipes = played[played["label"] == "swipe_left"]
    assert len(fired) == 2 and swipes["missed"].tolist() == [False, True]
    assert swipes["delay"].iloc[0] == pytest.approx(fired[0] - 1.7, abs=0.01)
    assert played["path"].repeat(played["false_commands"]).tolist() == ["a.mp4#t=6,12"]
    assert played["seconds"].sum() == pytest.approx(4 * SCENES)
    assert latencies([motion.model], timing_files(rows[1:2], cache.roots))[0] > 0


def test_a_task_of_stills_plays_its_video_too_alone_and_in_company(filmed, pose, motion):  # noqa: F811
    rows, cache = filmed["pose"]
    (fired,) = [time for label, time in live(pose, cache.roots["mine"] / "a.mp4") if label == "peace"]
    played = as_it_fires(score(pose.model, rows, cache), pose.model.bundle.spec)
    (peace,) = played[played["label"] == "peace"].itertuples()
    assert (peace.predicted, peace.missed, played["false_commands"].sum()) == ("peace", False, 0)
    assert peace.delay == pytest.approx(fired - 4.8, abs=0.01)
    assert played["seconds"].sum() == pytest.approx(4 * SCENES)

    (together,) = Company({"pose": pose.model, "motion": motion.model}, {"pose": (rows, cache)}).events()
    assert (together["missed"].sum(), together["false_commands"].sum()) == (0, 2)


def test_a_model_of_pixels_gets_the_frames_that_were_tracked(filmed, motion):  # noqa: F811
    rows, cache = filmed["motion"]
    of_pixels = SimpleNamespace(input=SimpleNamespace(needs_hands=False, reads_pixels=True))
    pixel_model = SimpleNamespace(bundle=SimpleNamespace(spec=of_pixels), finder=None)
    part = items_of(rows, cache.roots)[0].spanning(8.7, 9.6)
    frames = {round(time, 2): rgb for rgb, time in video_feed(part.file)}
    for models in ([pixel_model], [motion.model, pixel_model]):
        shown = list(steps_of(part, models, cache))
        assert len(shown) == 11
        for (step, footage), time in zip(shown, np.arange(105, 116) / 12, strict=True):
            assert step.time == pytest.approx(time, abs=1 / 12)
            assert np.array_equal(footage.media.middle, frames[round(time, 2)])


def test_an_event_is_its_gestures_until_a_second_after_the_labelled_end():
    spans, labels = zip(*tiled([(2, 3, "x"), (3.3, 4, "x"), (8, 9, "y")], 12), strict=True)
    events = [("x", 1.4), ("x", 3.5), ("x", 3.9), ("y", 4.5), ("x", 5.1), ("y", 9.9), ("y", 10.1)]
    assert list(zip(labels, shared_out(events, spans, labels), strict=True)) == [
        ("none", [("x", -0.1)]),
        ("x", [("x", 0.5)]),
        ("x", [("x", -0.1)]),
        ("none", [("y", -1.5), ("x", -0.9)]),
        ("none", []),
        ("y", [("y", 0.9)]),
        ("none", [("y", -1.9)]),
    ]


def test_the_cap_takes_whole_videos(tmp_path):
    rows = pd.DataFrame(
        {"source": "a", "form": "span", "side": "test", "path": span_path(video, span), "span": span}
        for video in "abc"
        for span, _ in tiled([], 60)
    ).sample(frac=1, random_state=0)
    films = films_among(rows.assign(digest=list(map(str, range(30)))), trees.cache_beside(tmp_path), 12)
    assert films["path"].str[0].value_counts().tolist() == [10, 10]
