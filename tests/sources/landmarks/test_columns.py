import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import trees
from click.testing import CliRunner
from landmark_tables import COORDINATES, hands, read, saved, shown, stills

from gesture_models.cli.main import main
from gesture_models.dataset.manifest import landmarks_of
from gesture_models.errors import GestureError
from gesture_models.sources.landmarks.shape import are_hands
from gesture_models.synthetic.catalogue import POSES, pose_skeletons
from gesture_models.workspace.params import load_params
from gesture_models.workspace.scaffold import init_workspace

CASES = Path(__file__).parents[2] / "cases/tables"
MEDIAPIPE = ["WRIST", "THUMB_CMC", "THUMB_MCP", "THUMB_IP", "THUMB_TIP"] + [
    f"{finger}_{joint}"
    for finger in ("INDEX_FINGER", "MIDDLE_FINGER", "RING_FINGER", "PINKY")
    for joint in ("MCP", "PIP", "DIP", "TIP")
]


def expected():
    return [(label, tuple(hand.ravel()), ()) for label, hand in zip(*hands(), strict=True)]


@pytest.mark.parametrize("case", sorted(CASES.iterdir()), ids=lambda path: path.stem)
def test_each_case_gives_the_clean_hands(case, tmp_path, monkeypatch):
    clean = pd.read_csv(CASES / "clean.csv")
    labels, points = clean["label"].tolist(), clean[COORDINATES].to_numpy()
    is_numbered = case.stem == "numbered_label_last"
    if is_numbered:
        labels = [str(number) for number in pd.factorize(clean["label"])[0]]
    close = {"atol": 0.55 if is_numbered else 1e-4}
    init_workspace(tmp_path / "ws")
    monkeypatch.chdir(tmp_path / "ws")
    table = Path(shutil.copy(case, tmp_path))

    samples = read(table)
    assert [sample.label for sample in samples] == labels
    np.testing.assert_allclose([sample.landmarks for sample in samples], points, **close)

    result = CliRunner().invoke(
        main, ["sources", "add", "mine", str(table), "--kind=keypoints", "--task=own"]
    )
    assert result.exit_code == 0, result.output
    task_labels = load_params(Path("params.yaml")).tasks["own"].labels
    assert set(task_labels) == {"none", *labels}

    rows = trees.ingested(table, task_labels, kind="keypoints").rows
    assert rows["label"].tolist() == labels
    np.testing.assert_allclose(landmarks_of(rows).reshape(-1, 42), points, **close)


@pytest.mark.parametrize(
    "name",
    [
        lambda point, axis: f"{MEDIAPIPE[point]}_{axis}",
        lambda point, axis: f"{axis}_{MEDIAPIPE[point].lower()}",
        lambda point, axis: f"HandLandmark.{MEDIAPIPE[point]}.{axis}",
        lambda point, axis: MEDIAPIPE[point].title().replace("_", "").replace("Finger", "") + axis.upper(),
        lambda point, axis: f"{point} {MEDIAPIPE[point].replace('PINKY', 'little finger')} ({axis})",
        lambda point, axis: f"{axis.upper()}{point + 1}",
        lambda point, axis: f"landmark_{point:02}_{axis}",
        lambda point, axis: f"hand0_lm{point}{axis}",
        lambda point, axis: f"landmarks[{point}].{axis}",
    ],
)
@pytest.mark.parametrize("label", ["Target", "gesture name", "meaning"])
def test_named_columns_are_read_in_any_order_among_others(tmp_path, name, label):
    table = stills().rename(
        columns={f"{a}{n}": name(n, a) for n in range(21) for a in "xy"} | {"label": label}
    )
    others = {name(point, axis): 0.5 for point in range(21) for axis in ("z", "visibility")}
    table = pd.concat(
        [table, pd.DataFrame(others | {"Handedness": "Left", "score": 0.9}, table.index)], axis=1
    )
    assert (
        shown(read(saved(tmp_path, table.sample(frac=1, axis=1, random_state=0), index=True))) == expected()
    )


def test_world_landmarks_give_way_to_those_in_the_picture(tmp_path):
    table = pd.concat([(stills()[COORDINATES] / 1000).add_prefix("world_"), stills()], axis=1)
    assert shown(read(saved(tmp_path, table))) == expected()


@pytest.mark.parametrize(
    ("axes", "by_axis", "label_last", "is_numbered", "header"),
    [one for one in product((2, 3, 4), *[(False, True)] * 4) if one[:2] != (4, True)],
)
def test_unnamed_columns_are_told_by_the_hands_they_make(
    tmp_path, axes, by_axis, label_last, is_numbered, header
):
    labels, points = hands()
    # Measured from the wrist in whole pixels, so that either end could be a label's number.
    points = (points - points[:, :1]).round()
    depth = (points @ (0.3, -0.2)).round()
    values = np.dstack([points, depth, np.ones_like(depth)])[..., :axes]
    table = pd.DataFrame((values.transpose(0, 2, 1) if by_axis else values).reshape(len(values), -1))
    labels = [str(number) for number in pd.factorize(pd.Series(labels))[0]] if is_numbered else labels
    table.insert(table.shape[1] * label_last, "label", labels)
    table.columns = range(table.shape[1])
    samples = read(saved(tmp_path, table, header=header))
    assert shown(samples) == [
        (one, tuple(hand.ravel()), ()) for one, hand in zip(labels, points, strict=True)
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "My hands\n\n" + text.replace(",", ";").replace(".", ","),
        lambda text: text.split("\n", 1)[1].replace(",", " "),
        lambda text: text + text.split("\n", 1)[0] + "\nExported on Monday\n",
        lambda text: text.replace(",".join(COORDINATES), ",".join(f"feature_{n}" for n in range(42))),
        lambda text: text.replace(",".join(COORDINATES), ",".join(f"x{n + 1}" for n in range(42))),
        lambda text: text.replace(",".join(COORDINATES), ",".join(["x", "y"] * 21)),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, change):
    assert shown(read(saved(tmp_path, change(stills().to_csv(index=False))))) == expected()


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("label_first", [True, False])
@pytest.mark.parametrize("word", ["Total", "Grand Total", "SUM", "Mean", "Average:"])
def test_a_row_that_sums_up_is_no_sample(tmp_path, word, label_first, header):
    table = stills()[["label", *COORDINATES]] if label_first else stills()
    summary = ",".join([word, *map(str, table[COORDINATES].mean())][: 43 if label_first else 42])
    assert shown(read(saved(tmp_path, table.to_csv(index=False, header=header) + summary))) == expected()


def test_a_gesture_may_be_called_sum_and_a_person_max(tmp_path):
    table = stills().replace({"label": {"ok": "sum"}})
    table.insert(0, "person", ["Max"] + ["Ann"] * (len(table) - 1))
    assert [sample.label for sample in read(saved(tmp_path, table))] == table["label"].tolist()


def test_a_bad_row_is_quarantined_and_the_rest_read(tmp_path):
    table = stills().astype(object)
    table.loc[0, "y3"] = "n/a"
    table.loc[1, COORDINATES], table.loc[2, COORDINATES] = 0, None
    table.loc[3, COORDINATES] = trees.hand("scattered", 0).ravel()
    table.loc[4, "x0"] = 0
    samples = read(saved(tmp_path, table))
    assert [sample.problem for sample in samples[:5]] == [
        "line 2 has 'n/a' where a number belongs",
        "line 3 has all its landmarks at one point",
        "line 4 has no hand",
        "line 5 has points that make no hand",
        "line 6 has points that make no hand",
    ]
    assert shown(samples[5:]) == expected()[5:]


def with_values(values):
    table = stills()
    table[COORDINATES] = np.reshape(values, (-1, 42))
    return table


def bare(table):
    return table.to_csv(index=False, header=False)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (lambda: bare(with_values(np.random.default_rng(0).random((36, 42)))), "43 columns make no hand"),
        (lambda: bare(with_values(hands()[1][:, ::-1])), "make no hand"),
        (lambda: bare(with_values(np.arange(36 * 42) / 4)), "make no hand"),
        (lambda: bare(stills().assign(who="ann")), "any of columns 43, 44 could be the label"),
        (lambda: bare(stills()[COORDINATES]), "no column is left for a label"),
        (lambda: bare(stills()[COORDINATES].reset_index()), "column 1 numbers the rows"),
        (lambda: bare(pd.concat([stills()[COORDINATES], stills()], axis=1)), "could hold a second"),
        (
            lambda: with_values(hands()[1].transpose(0, 2, 1)),
            "as they are named, but do as all x, then all y",
        ),
        (lambda: stills().drop(columns="y7"), r"no column for y of landmark 7 \(index_dip\)"),
        (lambda: stills().assign(X3=1), "two columns are named x3"),
        (lambda: stills().assign(x21=1, y21=1), "names 22 points"),
        (lambda: stills().assign(gesture="wave"), "label and gesture could each be the label"),
        (
            lambda: stills().rename(columns={"label": "a"}).assign(b="c"),
            "no column is named label.*one of a, b",
        ),
        (lambda: stills().join(stills()[COORDINATES].add_prefix("left_")), "x0 and left_x0 are of two hands"),
        (lambda: stills().to_csv() + stills().iloc[:, ::-1].to_csv(), "line 38: a second header"),
        (lambda: stills()[:0], "no row holds a hand"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(tmp_path, table, cause):
    with pytest.raises(GestureError, match=rf"hands\.csv.*{cause}"):
        read(saved(tmp_path, table()))


def test_numbers_that_fit_two_arrangements_name_both(tmp_path):
    points = hands()[1].round()
    # Read one column later, y and z make the hand, and x is out by a point, which a straight x hides.
    values = np.dstack([np.tile(np.arange(21.0), (36, 1)), points[..., ::-1]]).reshape(36, -1)
    with pytest.raises(
        GestureError, match=r"a hand could be x, y, z of each point in columns \d to 6\d, or x"
    ):
        read(saved(tmp_path, bare(pd.DataFrame(values).assign(label=21))))


def test_named_points_that_make_no_hand_are_doubted_aloud(tmp_path, capsys):
    trees.keypoints(tmp_path / "hands.csv", ["a", "b"], ["ann"])
    assert all("most rows make no hand" in sample.doubt for sample in read(tmp_path))
    assert "hands.csv: most rows make no hand" in capsys.readouterr().err


@pytest.mark.parametrize("stretch", [1, 9 / 16, 16 / 9])
def test_every_pose_of_the_catalogue_is_a_hand(stretch):
    points = np.concatenate([pose_skeletons(name, 4, "any") for name in POSES])
    assert are_hands(points * (stretch, 1)).all()
