import cv2
import numpy as np
import pandas as pd
import trees
from skeletons import KNOWN, hands, people, save

from gesture_models.dataset.columns import MEASURED, READ
from gesture_models.dataset.review import suspects
from gesture_models.dataset.review.decisions import Decision
from gesture_models.dataset.review.suspects import SUSPECT_FROM, screened, suspicions
from gesture_models.synthetic.catalogue import motion_skeletons


def ingested(tmp_path, table):
    return trees.ingested(save(tmp_path, "mine", table), set(table["label"]), kind="keypoints").rows


def suspected(tmp_path, rows, clips=False, decisions=None, **options):
    decisions, cache = decisions or {}, trees.cache_beside(tmp_path / "mine", clips)
    judged = suspicions(screened(rows, decisions), cache, decisions, **options)
    return judged["suggested"][judged["doubt"] >= SUSPECT_FROM].to_dict()


def test_a_whole_take_under_the_wrong_label_does_not_vouch_for_itself(tmp_path):
    table = hands(KNOWN, people(8), takes=6)
    wrong = table.index[(table["person"] == "p3") & (table["label"] == "fist")]
    table.loc[wrong, "label"] = "peace"
    rows = ingested(tmp_path, table)
    assert suspected(tmp_path, rows) == dict.fromkeys(wrong, "fist")
    assert not suspected(tmp_path, rows, trusted=["mine"])


def test_a_scarce_gesture_of_one_person_is_not_suspected_for_that(tmp_path):
    parts = [
        hands(KNOWN, people(20)),
        hands({"new": "two_up"}, ["ann"], 12),
        hands({"lone": "ok"}, ["bo"], 1),
    ]
    assert not suspected(tmp_path, ingested(tmp_path, pd.concat(parts)))


def test_a_large_task_is_judged_whole_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(suspects, "STILLS_A_PART", 100)
    table = hands(KNOWN, [""], takes=60)
    table.loc[[0, 1, 2], "label"] = "peace"
    rows = ingested(tmp_path, table)
    assert suspected(tmp_path, rows) == dict.fromkeys([0, 1, 2], "fist")
    cache = trees.cache_beside(tmp_path / "mine")
    assert len(suspicions(screened(rows, {}), cache, {}, most_parts=1)) == 80


def test_wrong_labels_of_clips_are_found(tmp_path):
    names = ["swipe_left", "swipe_right", "thumbs_up"]
    tracks = [track.packed().tobytes() for name in names for track in motion_skeletons(name, 30, "test")]
    rows = pd.DataFrame([READ | MEASURED] * len(tracks)).assign(
        form="landmarks", landmarks=tracks, hand_found=True, label=np.repeat(names, 30)
    )
    rows["digest"] = [f"{number:032x}" for number in rows.index]
    rows.loc[[3, 40, 70], "label"] = ["swipe_right", "thumbs_up", "swipe_left"]
    first = list(suspected(tmp_path, rows, clips=True).items())[:4]
    assert set(first) >= set(zip([3, 40, 70], names, strict=True))


def test_pictures_with_no_hand_are_judged_by_their_edges_and_so_is_one_under_two_labels(tmp_path):
    def save_bar(folder, name, is_upright):
        rng, picture = trees.rng_for(name), np.zeros((64, 64), np.uint8)
        ends = [(int(rng.integers(16, 48)), along) for along in (4, 60)]
        cv2.line(picture, *(end if is_upright else end[::-1] for end in ends), 255, int(rng.integers(4, 14)))
        (tmp_path / "mine" / folder).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(tmp_path / "mine" / folder / f"{name}.png"), picture)

    for number in range(14):
        save_bar("up", f"u{number}", True)
        save_bar("flat", f"f{number}", False)
    save_bar("flat", "stray", True)
    save_bar("flat", "u0", True)
    rows = trees.ingested(tmp_path / "mine", ["up", "flat"]).rows
    found = suspected(tmp_path, rows)
    assert {rows["path"][at]: label for at, label in found.items()} == {
        "flat/stray.png": "up",
        "flat/u0.png": "up",
    }

    mended = {one: Decision(sample=one, action="relabel", label="up") for one in rows["digest"][list(found)]}
    assert not suspected(tmp_path, rows, decisions=mended)
    assert not screened(rows, mended)["two_labels"].any()
