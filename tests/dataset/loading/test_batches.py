import numpy as np
import pandas as pd
import pytest
import trees
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gesture_models.dataset.loading.batches import Batches
from gesture_models.dataset.loading.items import items_of
from gesture_models.dataset.loading.stored import load_inputs
from gesture_models.features.augment.frames import vary_frames
from gesture_models.features.augment.settings import Augmentation
from gesture_models.features.pixels import Pixels
from gesture_models.features.spec import InputSpec
from gesture_models.labels import mirror_map

LABELS = ["swipe_left", "swipe_right", "none"]
CLIP = InputSpec(reads="clip", size=32, frames=4, channels="gray")


@pytest.fixture(scope="module")
def left_swipes(tmp_path_factory):
    """A bright bar that travels to the picture's right, which is the performer's left."""
    root = tmp_path_factory.mktemp("swipes") / "raw"
    for clip in range(8):
        (root / f"swipe_left/{clip}").mkdir(parents=True)
        for step in range(4):
            frame = np.full((32, 32), clip, np.uint8)
            frame[:, 4 + 6 * step : 10 + 6 * step] = 250
            Image.fromarray(frame).save(root / f"swipe_left/{clip}/{step}.png")

    def inputs(**settings):
        rows = trees.ingested(root, LABELS, clips=True, **settings).rows
        return load_inputs(rows, CLIP, trees.cache_beside(root, clips=True))

    return inputs(), inputs(mirrored=True)


def goes_right(clips):
    columns = (clips > clips.mean(axis=(2, 3), keepdims=True)).sum(axis=(2, 4))
    centres = columns @ np.arange(32) / columns.sum(axis=2)
    return centres[:, -1] > centres[:, 0]


@given(seed=st.integers(0, 10_000))
def test_a_mirrored_swipe_changes_its_label(left_swipes, seed):
    batches = Batches(
        left_swipes[0],
        LABELS,
        8,
        Augmentation(),
        mirror_map(LABELS, [], clips=True),
        seed,
        samples_per_epoch=24,
    )
    clips, targets = map(np.concatenate, zip(*batches.epoch(0), strict=True))
    assert set(targets) == {0, 1}
    assert (goes_right(clips) == (targets == 0)).all()


def test_a_label_whose_opposite_is_not_in_the_task_is_never_mirrored(left_swipes):
    labels = ["swipe_left", "none"]
    ((clips, targets),) = Batches(
        left_swipes[0], labels, 8, Augmentation(), mirror_map(labels, [], clips=True)
    ).epoch(0)
    assert goes_right(clips).all() and not targets.any()


def test_a_mirrored_source_is_turned_back(left_swipes):
    assert not goes_right(left_swipes[1].samples.plain(np.arange(8))).any()


def test_mirror_pairs():
    labels = [
        "Turning Hand Clockwise",
        "Turning Hand Counterclockwise",
        "LeftSwipe",
        "RightSwipe",
        "a",
        "b",
        "upright",
    ]
    assert list(mirror_map(labels, [("a", "b")], clips=False).values()) == [
        labels[index] for index in (1, 0, 3, 2, 5, 4, 6)
    ]


def test_a_motion_is_mirrored_only_when_its_mirror_image_is_known():
    labels = ["next", "previous", "Swiping Up", "Zooming In With Two Fingers", "none"]
    assert list(mirror_map(labels, [], clips=True).values()) == [None, None, *labels[2:4], None]
    paired = mirror_map(labels, [("next", "previous")], clips=True)
    assert list(paired.values()) == ["previous", "next", *labels[2:]]


@given(st.integers(0, 10_000))
def test_every_frame_of_a_clip_gets_the_same_change(seed):
    varied = vary_frames(
        np.stack([trees.pixels(1, (32, 32))] * 3), True, Augmentation(), np.random.default_rng(seed)
    )
    assert (varied == varied[0]).all() and (varied[0] != trees.pixels(1, (32, 32))).any()


def test_epochs_repeat_by_seed_and_validation_is_never_varied(left_swipes):
    batches = Batches(left_swipes[0], LABELS, 3, Augmentation(), mirror_map(LABELS, [], clips=True))
    first, again, second = (np.concatenate([x for x, _ in batches.epoch(number)]) for number in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, second)
    assert np.array_equal(
        np.concatenate([x for x, _ in batches.in_order()]), left_swipes[0].samples.plain(np.arange(8))
    )


def test_a_large_source_cannot_drown_a_small_one(tmp_path):
    parts = []
    for name, label, takes, weight in (("big", "swipe_left", 900, 1), ("small", "none", 9, 2)):
        trees.keypoints(tmp_path / name / "a.csv", [label], ["p"], takes)
        parts.append(trees.ingested(tmp_path / name, LABELS, kind="keypoints", name=name, weight=weight).rows)
    batches = Batches(
        load_inputs(pd.concat(parts), InputSpec(reads="landmarks"), trees.cache_beside(tmp_path)), LABELS, 64
    )
    counts = np.bincount(np.concatenate([y for _, y in batches.epoch(0)]))
    assert counts.tolist() == batches.class_counts.tolist() == [758, 0, 152]


def test_depth_and_confidence_are_a_models_input(tmp_path):
    root = tmp_path / "raw"
    rows = trees.ingested(root, trees.senz3d(root), kind="senz3d").rows
    spec = InputSpec(reads="picture", size=32, channels="depth_confidence")
    batch = load_inputs(rows, spec, trees.cache_beside(root)).samples.plain(np.arange(2))
    assert np.allclose(batch[:, 16, 8], (1, 0.5), atol=0.01)


def test_only_new_content_is_decoded_and_training_needs_no_raw_file(tmp_path):
    root, spec = tmp_path / "raw", InputSpec(reads="picture", size=16)
    trees.frames(root / "fist", [f"{number}.jpg" for number in range(70)])
    assert trees.ingested(root, ["fist"], crops=[Pixels(spec).crop]).decoded == 70
    (root / "fist/0.jpg").rename(root / "fist/renamed.jpg")
    trees.picture(root / "fist/1.jpg", "edited")
    result = trees.ingested(root, ["fist"], crops=[Pixels(spec).crop])
    assert result.decoded == 1
    root.rename(tmp_path / "gone")
    assert (
        load_inputs(result.rows, spec, trees.cache_beside(root))
        .samples.plain(np.arange(70))
        .all(axis=0)
        .any()
    )


def test_a_file_changed_after_its_listing_never_enters_the_cache(tmp_path):
    root, view = tmp_path / "raw", Pixels(InputSpec(reads="picture", size=16)).crop
    trees.picture(root / "fist/1.jpg")
    items = items_of(trees.ingested(root, ["fist"]).rows, {"mine": root})
    trees.picture(root / "fist/1.jpg", "edited")
    _, unopened = trees.cache_beside(root).fill(items, False, [view], "")
    assert list(unopened.values()) == ["changed since it was listed"]
    assert not list((tmp_path / "cache").rglob("*.crop"))
