from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import skeletons
import trees
from click.testing import CliRunner
from landmark_tables import COORDINATES, SWIPES, read, saved, shown, stills, swipes
from workspaces import edit_params, lower_gates

from gesture_models.cli.main import main
from gesture_models.dataset.manifest import readable_by
from gesture_models.errors import GestureError
from gesture_models.features.spec import InputSpec
from gesture_models.hands.tracking.blobs import AREA, X
from gesture_models.hands.tracking.normalised import NormalisedTrack
from gesture_models.sources.keypoints import holds_clips
from gesture_models.sources.landmarks.record import write_table
from gesture_models.sources.listing import Listing
from gesture_models.workspace.scaffold import init_workspace


def clips(folder, table):
    return read(saved(folder, table), clips=True)


def ingested(tmp_path, table, **settings):
    return trees.ingested(
        saved(tmp_path / "raw", table), SWIPES, kind="keypoints", clips=True, **settings
    ).rows


def first_track(tmp_path, table, **settings):
    return NormalisedTrack.from_bytes(ingested(tmp_path, table, **settings)["landmarks"][0])


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.sample(frac=1, random_state=0),
        lambda table: table.rename(columns={"clip": "Sequence ID", "frame": "frameIndex"}),
        lambda table: table.rename(columns={"clip": "sample_id"}),
        lambda table: table.assign(clip=table["clip"] // 4).sample(frac=1, random_state=0),
        lambda table: table.assign(frame=table.index + 100, clip="one long video"),
        lambda table: table.assign(frame=[f"img_{frame + 5}.jpg" for frame in table["frame"]]),
        lambda table: table.rename(columns={"frame": "t"}),
        lambda table: table.drop(columns="frame"),
        lambda table: table.drop(columns="clip"),
    ],
)
def test_a_long_table_gives_the_same_clips_however_it_names_them(tmp_path, change):
    wanted = [
        (rows["label"].iloc[0], tuple(rows[COORDINATES].to_numpy().ravel()), tuple(range(8)))
        for _, rows in swipes().groupby("clip")
    ]
    assert sorted(shown(clips(tmp_path, change(swipes())))) == sorted(wanted)


@pytest.mark.parametrize(
    "clock",
    [
        lambda frame: {"time": frame / 20},
        lambda frame: {"timestamp": 1_700_000_000_000 + 50 * frame},
        lambda frame: {"Time (ms)": 50 * frame},
        lambda frame: {"timestamp": 50_000 * frame, "frame": frame},
        lambda frame: {"time": pd.Timestamp("2026-03-01 09:00") + pd.to_timedelta(50 * frame, "ms")},
        lambda frame: {"time": [f"0:00:{one / 20:06.3f}" for one in frame]},
        lambda frame: {"frame": frame, "fps": 20},
    ],
)
def test_times_are_in_seconds(tmp_path, clock):
    table = swipes()
    for clip in clips(tmp_path, table.drop(columns="frame").assign(**clock(table["frame"]))):
        assert clip.is_timed and clip.times == pytest.approx(np.arange(8) / 20, abs=1e-3)


def test_numbered_frames_play_at_the_sources_rate(tmp_path):
    table = swipes(frames=25)
    assert [len(first_track(tmp_path, table, fps=fps).read) for fps in (None, 24)] == [25, 13]
    assert len(first_track(tmp_path, table.assign(time=table["frame"] / 48), fps=24).read) == 7


def test_a_frame_with_no_hand_is_a_gap(tmp_path):
    table = swipes()
    table.loc[0, COORDINATES], table.loc[3, COORDINATES] = np.nan, 0
    track = first_track(tmp_path, table.drop(index=5))
    assert np.flatnonzero(~track.read).tolist() == [0, 3, 5] and np.isfinite(track.packed()).all()


def test_movement_follows_the_hand_and_a_still_hand_has_none(tmp_path):
    track, mirrored = (first_track(tmp_path, swipes(), mirrored=flag) for flag in (False, True))
    assert (track.movement[1:, AREA] > 1).all() and (np.diff(track.movement[1:, X]) > 0).all()
    np.testing.assert_allclose(mirrored.packed(), track.flipped().packed(), atol=1e-4)
    still = swipes()
    still.loc[:7, COORDINATES] = still.loc[0, COORDINATES].to_numpy(float)
    assert not first_track(tmp_path, still).movement[:, AREA].any()


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda table: pd.concat([table[:8], table]), "lines 2 and 10 are one frame"),
        (lambda table: table.drop(index=range(1, 8)), "a hand in fewer than two frames"),
        (
            lambda table: table.assign(frame=table["frame"].mask(table.index == 7, 10**12)),
            "over the limit of 600",
        ),
        (
            lambda table: table.assign(time=(table["frame"] / 20).mask(table.index == 3, 0)),
            "line 5 has an earlier",
        ),
    ],
)
def test_a_bad_clip_is_quarantined_and_the_rest_read(tmp_path, change, problem):
    first, *rest = ingested(tmp_path, change(swipes()))["problem"]
    assert problem in first and rest == [""] * 7


def from_each_wrist():
    table = swipes()
    table[COORDINATES] -= np.tile(table[["x0", "y0"]], 21)
    return table


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (stills, "the task takes clips, and nothing here joins rows"),
        (from_each_wrist, "measured from its own wrist"),
        (lambda: swipes().assign(time=["soon", *range(63)]), "line 2: expected a time, got 'soon'"),
    ],
)
def test_a_table_that_holds_no_motion_is_refused(tmp_path, table, cause):
    with pytest.raises(GestureError, match=cause):
        clips(tmp_path, table())


def test_for_a_task_of_stills_each_frame_is_a_sample_and_its_clip_a_recording(tmp_path):
    samples = read(saved(tmp_path, swipes()))
    assert len(samples) == 64 and len({sample.recording for sample in samples}) == 8


def test_only_a_long_table_is_guessed_to_hold_clips(tmp_path):
    tables = (swipes(), stills(), stills().assign(id=range(36), time=range(36)))
    assert [holds_clips(Listing.glance(saved(tmp_path, one))) for one in tables] == [True, False, False]


@pytest.mark.parametrize("columns", [{}, {"fps": 30}])
def test_written_clips_read_as_they_did(tmp_path, columns):
    samples = clips(tmp_path, swipes().assign(**columns))[2:]
    write_table(tmp_path / "hands.csv", samples)
    assert [replace(one, path="") for one in read(tmp_path, clips=True)] == [
        replace(one, path="") for one in samples
    ]


def test_pixel_models_skip_them(tmp_path):
    rows = ingested(tmp_path, swipes())
    assert [len(readable_by(rows, InputSpec(reads=kind))) for kind in ("trail", "clip")] == [8, 0]


@pytest.mark.slow
def test_a_long_table_becomes_a_task_and_its_champion(tmp_path, monkeypatch):
    init_workspace(tmp_path)
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "data/raw/swipes", swipes(takes=20))
    result = CliRunner().invoke(
        main, ["sources", "add", "swipes", "data/raw/swipes", "--kind=keypoints", "--task=own"]
    )
    assert result.exit_code == 0, result.output

    def alone(params):
        params["tasks"], params["starter"] = {"pose": params["tasks"]["own"]}, {}
        params["tasks"]["pose"]["split"] = {"folds": 0}
        params["sources"] = {"swipes": dict(params["sources"]["swipes"], task="pose")}
        training = {"epochs": 4, "learning_rate": 0.003}
        params["models"] = {"net": dict(params["models"]["own_track_net"], task="pose", training=training)}

    edit_params(tmp_path, alone)
    lower_gates(tmp_path, 0.6)
    assert skeletons.run_stages(tmp_path)["outcome"] == "champion"
    rows = pd.read_parquet(tmp_path / "data/ledgers/pose.parquet")
    assert len(rows) == 80 and set(rows["side"]) == {"train", "val", "test"}
