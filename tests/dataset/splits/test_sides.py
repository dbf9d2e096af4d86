import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gesture_models.dataset.manifest import usable
from gesture_models.dataset.settings import Source, Split
from gesture_models.dataset.splits.folds import folds, scarce_folds
from gesture_models.dataset.splits.grouping import split_note
from gesture_models.dataset.splits.sides import split
from gesture_models.labels import composed
from gesture_models.sources.sample import origin_of

PLAIN = {
    "form": "file",
    "source": "a",
    "label": "fist",
    "person": "",
    "recording": "",
    "origin": "",
    "official_side": "",
}


def run(samples, ledger=None, **settings):
    """Contents are numbers here, and 2n is a near copy of 2n + 1."""
    rows = pd.DataFrame(
        [PLAIN | {"path": f"{index}.jpg", "content": 2 * index} | one for index, one in enumerate(samples)]
    )
    present = set(rows["content"])
    near = [str(content ^ 1) if content ^ 1 in present else "" for content in rows["content"]]
    rows = rows.assign(digest=rows["content"].astype(str), near=near, problem="", frames=1, synthetic=False)
    sources = {name: Source(kind="folder", path=".", task="t", **settings.get(name, {})) for name in "ab"}
    return split(rows, sources, Split(), ledger)


samples = st.lists(
    st.fixed_dictionaries(
        {
            "source": st.sampled_from("ab"),
            "label": st.sampled_from(["fist", "ok"]),
            "person": st.sampled_from(["", "", *"pqrstu"]),
            "recording": st.sampled_from(["", *"wxyz"]),
            "origin": st.sampled_from(["", "", "", "o1", "o2"]),
            "official_side": st.sampled_from(["", "", "", "train", "val", "test"]),
            "content": st.integers(0, 120),
        }
    ),
    min_size=8,
    max_size=50,
)
pins = st.sampled_from([{}, {"b": {"side": "test"}}, {"a": {"people": {"p": "val"}}}])


@given(samples, samples, pins)
def test_no_group_or_copy_crosses_the_split(first, more, pins):
    before, ledger = run(first, **pins)
    after, _ = run(first + more, ledger, **pins)
    for rows in (usable(before), usable(after)):
        assert set(rows["side"]) <= {"train", "val", "test"}
        for key in (rows["group"], rows["content"] // 2, rows["origin"].replace("", None)):
            assert (rows.groupby(key)["side"].nunique() == 1).all()


@given(samples, samples, pins)
def test_adding_data_moves_nothing(first, more, pins):
    before, ledger = run(first, **pins)
    after, _ = run(first + more, ledger, **pins)
    kept = usable(before)
    assert after.loc[kept.index, "side"].tolist() == kept["side"].tolist()


@given(samples, pins)
def test_splitting_again_changes_nothing(first, pins):
    rows, ledger = run(first, **pins)
    again, same_ledger = run(first, ledger, **pins)
    assert again["side"].equals(rows["side"]) and same_ledger.equals(ledger)


def people(count, each=4, **fields):
    return [{"person": f"p{index // each}", **fields} for index in range(count * each)]


def test_people_are_held_out_in_proportion():
    rows, _ = run(people(20))
    assert rows.groupby("side")["person"].nunique().to_dict() == {"train": 14, "val": 3, "test": 3}
    assert split_note(rows) == "unseen people"


def test_three_people_get_a_side_each():
    assert set(run(people(3))[0]["side"]) == {"train", "val", "test"}


def test_one_person_falls_back_to_recordings_then_blocks_and_says_so():
    recorded, _ = run([{"person": "p", "recording": f"r{index // 5}"} for index in range(25)])
    assert recorded["group"].nunique() == 5 and "split by recordings" in split_note(recorded)
    numbered, _ = run(people(1, each=100))
    assert (numbered["group"] != numbered["group"].shift()).sum() == 10
    assert "blocks of consecutive samples" in split_note(numbered)


def test_with_no_test_part_validation_is_the_test():
    rows, _ = run([{"official_side": "train"}] * 40 + [{"official_side": "val"}] * 10)
    assert set(rows["side"][:40]) == {"train", "val"} and set(rows["side"][40:]) == {"test"}


def test_a_new_copy_that_would_join_two_sides_is_quarantined_in_an_official_split():
    first = [{"official_side": "train"}] * 20 + [{"official_side": "test"}] * 5
    rows, _ = run([*first, {"official_side": "test", "content": 1}], run(first)[1])
    assert rows["crossing"].tolist() == [False] * 25 + [True]
    assert "a copy of it is in" in rows["problem"].iloc[-1]


def test_crops_follow_their_photo_out_of_training():
    photos = [{"source": "b", "origin": f"o{index}"} for index in range(10)]
    crops = [{"origin": f"o{index}"} for index in range(40)]
    rows, _ = run(photos + crops, b={"side": "test"})
    assert set(rows["side"][:20]) == {"test"} and "train" in set(rows["side"][20:])


def test_a_pin_moves_a_placed_person():
    rows, ledger = run(people(10))
    person = rows["person"][rows["side"] == "train"].iloc[0]
    moved, _ = run(people(10), ledger, a={"people": {person: "test"}})
    assert set(moved["side"][moved["person"] == person]) == {"test"}


def test_leaving_one_person_out_keeps_their_copies_out_too():
    rows, _ = run([*people(4), {"person": "p0", "content": 9}], a={"side": "train"})
    by_person = dict(folds(rows, None))
    assert list(by_person) == ["p0", "p1", "p2", "p3"]
    learned = by_person["p0"][by_person["p0"]["side"] != "test"]
    assert "p0" not in set(learned["person"]) and 8 not in set(learned["content"])


@given(st.lists(st.integers(1, 9), min_size=3, max_size=20).filter(lambda sizes: sum(sizes) >= 20))
def test_one_persons_chains_of_near_copies_stay_whole_and_most_of_them_train(sizes):
    chains = [[f"{chain}-{step}" for step in range(size)] for chain, size in enumerate(sizes)]
    rows = pd.DataFrame(
        PLAIN
        | {"path": digest, "digest": digest, "near": " ".join({*chain[max(at - 2, 0) : at + 3]} - {digest})}
        for chain in chains
        for at, digest in enumerate(chain)
    ).assign(person="p", problem="", frames=1)
    source = Source(kind="folder", path=".", task="t", group_by="likeness")
    rows, _ = split(rows, {"a": source}, Split(), None)
    assert not rows["crossing"].any() and rows["group"].nunique() == len(sizes)
    assert rows["side"].value_counts()["train"] >= max(Split().min_train_per_label, *sizes)


@given(st.lists(st.integers(0, 79), min_size=20, unique=True), st.booleans())
def test_sorting_or_shortening_a_table_moves_nobody(order, is_named):
    table = [
        {"form": "landmarks", "content": 2 * row, "person": f"p{row // 8}" * is_named} for row in range(80)
    ]
    before, ledger = run(table)
    after, _ = run([table[row] for row in order], ledger)
    assert after["side"].tolist() == before["side"][order].tolist()


def test_a_ledger_of_the_first_format_keeps_every_side():
    before, ledger = run(people(10) + [{}] * 20)
    after, _ = run(people(10) + [{}] * 20, ledger.drop(columns=["person", "refused"]))
    assert after[["group", "side"]].equals(before[["group", "side"]])


def test_a_renamed_person_stays_and_a_sample_given_to_someone_on_another_side_is_quarantined():
    before, ledger = run(people(10))
    tested, trained = (before["person"][before["side"] == side].iloc[0] for side in ("test", "train"))
    samples = [one | {"person": "anna"} if one["person"] == tested else one for one in people(10)]
    moved = samples.index({"person": trained})
    samples[moved] = {"person": "anna"}
    after, _ = run(samples + [{"person": "anna"}] * 9, ledger)
    assert after.index[after["crossing"]].tolist() == [moved]
    assert set(usable(after).query("person == 'anna'")["side"]) == {"test"}


def test_a_person_who_is_held_out_whole_is_so_in_every_source():
    rows, _ = run(people(10) + [{"source": "b", "person": "p1"}] * 20, b={"group_by": "likeness"})
    assert rows.groupby("person")["side"].nunique().max() == 1


@given(samples, pins)
def test_no_fold_learns_from_what_it_is_tested_on(given, pins):
    rows, _ = run(given, **pins)
    tested = []
    for fold in scarce_folds(rows, 3):
        test, learned = fold[fold["side"] == "test"], fold[fold["side"] != "test"]
        assert set(test["content"] // 2).isdisjoint(learned["content"] // 2) and "test" not in set(
            learned["pin"]
        )
        assert set(test["person"][test["basis"] == "person"]).isdisjoint(learned["person"])
        tested += test.index.tolist()
    assert len(tested) == len(set(tested)) and "test" not in set(rows["side"][tested])


def test_a_quarantined_copy_is_not_placed_afresh_by_the_next_run():
    given = [
        {"source": "b", "person": "p", "content": 4},
        {"source": "b", "person": "p", "official_side": "val", "content": 1},
        {"source": "b", "origin": "o1", "content": 4},
        {"content": 0},
        {"source": "b", "official_side": "test", "content": 1},
    ]
    rows, ledger = run(given)
    assert rows["crossing"].any() and run(given, ledger)[0]["side"].equals(rows["side"])


@pytest.mark.parametrize("group_by", ["auto", "file", "block", "likeness"])
@pytest.mark.parametrize("official_side", ["", "train"])
def test_augmented_copies_of_a_photo_are_one_group(group_by, official_side):
    paths = [
        f"frame{photo}_jpg.rf.{photo * 7 + copy * 31:032x}.jpg" for photo in range(30) for copy in range(3)
    ]
    copies = [{"path": path, "origin": origin_of(path), "official_side": official_side} for path in paths]
    rows, _ = run(copies, a={"group_by": group_by})
    assert set(rows["side"]) == {"train", "val", "test"}
    assert set(rows.groupby("origin")["group"].nunique()) == {1}


def test_a_person_keeps_their_side_when_their_name_changes_its_unicode_form():
    people = [f"jose\u0301 {number}" for number in range(8)]
    before, ledger = run([{"person": person} for person in people * 3])
    after, _ = run([{"person": composed(person)} for person in people * 4], ledger)
    assert after["side"].tolist() == before["side"].tolist()[:8] * 4
