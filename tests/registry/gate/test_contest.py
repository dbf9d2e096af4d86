from dataclasses import replace

import pandas as pd
import pytest

from gesture_models.dataset.settings import Task
from gesture_models.errors import GestureError
from gesture_models.registry.gate.contest import Entrant, contest, pick
from gesture_models.registry.gate.floors import Gate, load_gates

SAMPLES = 400
POSE = Task(input="stills", labels=["a", "b"])


def entrant(wrong=(), seen=(), labels=("a", "b"), leans=False, latency=20, side="test"):
    """Samples 0-39 are the source `mine`, and every sample is a group of its own."""
    names = [str(index) for index in range(SAMPLES)]
    answers = pd.DataFrame(
        {
            **dict.fromkeys(("path", "digest", "group"), names),
            "source": ["mine" if index < 40 else "public" for index in range(SAMPLES)],
            "label": ["ab"[index % 2] for index in range(SAMPLES)],
            "predicted": ["none" if index in wrong else "ab"[index % 2] for index in range(SAMPLES)],
            **{"near": "", "origin": "", "side": side, "score": 0.9},
            **{"synthetic": False, "by_folds": False, "hand_found": True, "tracked": True},
        }
    )
    answers = answers.assign(seconds=5.0, missed=answers["predicted"] == "none", false_commands=0, delay=0.5)
    saw = pd.DataFrame({"digest": [str(index) for index in seen], "origin": "", "group": ""}, dtype=str)
    return Entrant(answers, saw, list(labels), leans, latency, 10)


def test_what_either_model_trained_on_is_left_out():
    champion = entrant(wrong=range(100, 140))
    assert contest(entrant(), champion, Gate()).wins
    result = contest(entrant(seen=range(100, 140)), champion, Gate())
    assert not result.wins and result.numbers.overall.samples == 360


def test_better_on_the_target_source_and_no_worse_elsewhere_wins():
    challenger, champion = entrant(wrong=range(100, 130)), entrant(wrong=[*range(8), *range(200, 226)])
    assert contest(challenger, champion, Gate(target_source="mine")).reasons[0].startswith("better on mine")
    assert not contest(challenger, champion, Gate(target_source="public")).wins


def test_no_worse_and_clearly_cheaper_wins():
    assert contest(entrant(latency=9), entrant(), Gate()).wins
    assert not contest(entrant(latency=15), entrant(), Gate()).wins
    assert not contest(entrant(latency=9, wrong=[50]), entrant(), Gate()).wins


def test_a_better_model_that_loses_a_class_is_refused():
    result = contest(entrant(wrong=range(100, 140, 2)), entrant(wrong=range(101, 301, 2)), Gate())
    assert not result.wins and "regresses on the label a: 90% against 100%" in result.reasons


@pytest.mark.parametrize(("passed_over", "wins"), [(100, True), (40, False)])
def test_a_champion_that_hardly_fires_is_not_kept_for_its_few_false_fires(passed_over, wins):
    challenger, champion = (
        entrant(labels=["a", "none"]),
        entrant(range(2 * passed_over), labels=["a", "none"]),
    )
    for one in (challenger, champion):
        one.answers.loc[1::2, ["label", "predicted"]] = "none"
    challenger.answers.loc[101:130:2, "predicted"] = "a"
    assert contest(challenger, champion, Gate()).wins == wins


def test_a_new_label_wins_a_tie_and_a_dropped_one_needs_a_persons_say():
    assert contest(entrant(labels="abc"), entrant(), Gate()).wins
    champion = entrant(wrong=range(100, 140), labels="abc")
    assert "drops c" in contest(entrant(), champion, Gate()).reasons[0]
    assert contest(entrant(), champion, Gate(allow_dropping=["c"])).wins


@pytest.mark.parametrize(
    ("labels", "agreed", "words"),
    [("abc", {"allow_dropping": ["c"]}, "drops c"), ("ac", {"renamed": {"c": "b"}}, "renames c to b")],
)
def test_an_agreed_change_of_labels_is_worth_a_slight_loss_but_no_regression(labels, agreed, words):
    champion, gate = entrant(labels=labels), Gate(**agreed)
    slightly_worse = entrant(wrong=range(100, 110))
    assert not contest(slightly_worse, entrant(), gate).wins
    result = contest(slightly_worse, champion, gate)
    assert result.wins and result.reasons[0].startswith(f"{words}, as agreed")
    assert "regresses on the label b" in contest(entrant(wrong=range(101, 161, 2)), champion, gate).reasons[1]


def test_a_former_name_that_is_in_use_again_is_not_translated(tmp_path):
    (path := tmp_path / "gates.yaml").write_text("pose: {renamed: {a: b, c: b}}")
    assert load_gates(path, {"pose": POSE})["pose"].renamed == {"c": "b"}


@pytest.mark.parametrize(("leans", "winner"), [(True, "landmarks"), (False, "pixels")])
def test_a_close_pixel_model_wins_only_if_it_learned_from_real_hands(leans, winner):
    def both(side):
        return {
            "pixels": entrant(leans=leans, side=side),
            "landmarks": entrant(wrong=range(100, 160), side=side),
        }

    assert pick(both("val"), Gate())[0] == winner
    assert contest(*both("test").values(), Gate()).wins == (winner == "pixels")


def test_a_new_label_hides_no_loss_on_the_others():
    challenger, champion = entrant(wrong=range(100, 120), labels="abc"), entrant()
    challenger.answers.loc[300:, ["label", "predicted"]] = "c"
    assert not contest(challenger, champion, Gate(regression_margin=0.1)).wins


def test_a_label_that_cannot_be_compared_is_for_a_person_to_decide():
    result = contest(entrant(), entrant(wrong=range(0, 80, 2), seen=range(1, SAMPLES, 2)), Gate())
    assert not result.wins and "no test sample of b is new to both" in result.reasons[0]


def in_streams(missed=(), false=(), **given):
    one = entrant(**given)
    one.answers.loc[list(missed), "missed"] = True
    one.answers.loc[list(false), "false_commands"] = 1
    return one


@pytest.mark.parametrize("fault", ["missed", "false"])
def test_better_on_samples_and_significantly_worse_in_streams_is_refused(fault):
    champion = entrant(wrong=range(100, 106))
    assert contest(entrant(), champion, Gate()).wins
    result = contest(in_streams(**{fault: range(200, 220)}), champion, Gate())
    assert result.numbers.overall.p_better < 0.05 and result.numbers.events.p_worse < 0.05
    assert not result.wins and result.reasons[1].startswith("worse in streams")


def test_a_clear_loss_in_streams_is_refused_though_one_group_holds_all_of_it():
    def outcome(missed):
        challenger, champion = in_streams(missed, latency=9), entrant()
        for one in (challenger, champion):
            one.answers.loc[200:260, "group"] = "one person"
        return contest(challenger, champion, Gate())

    clear, slight = outcome(range(200, 230)), outcome(range(200, 210))
    assert clear.numbers.events.p_worse > 0.05 and clear.reasons[1].startswith("worse in streams")
    assert slight.wins and not clear.wins


def test_better_in_streams_wins_a_tie_on_samples_but_not_a_loss():
    champion = in_streams(false=range(200, 230))
    assert contest(entrant(), champion, Gate()).reasons[0].startswith("better in streams")
    assert contest(entrant(wrong=range(100, 110)), champion, Gate()).reasons[0].startswith("worse: ")
    assert contest(entrant(), in_streams(false=[200, 201]), Gate()).reasons[0].startswith("a tie")


def test_caution_weighs_false_commands_against_misses():
    bold, shy = in_streams(false=range(100, 120)), in_streams(missed=range(200, 230))
    assert contest(shy, bold, Gate(), caution=10).wins and not contest(bold, shy, Gate(), caution=10).wins
    assert contest(bold, shy, Gate(), caution=0.1).wins and not contest(shy, bold, Gate(), caution=0.1).wins


def test_false_commands_on_another_tasks_clips_count():
    def beside_others(false_commands):
        one, names = entrant(), [f"other {index}" for index in range(30)]
        clips = one.answers[:30].assign(digest=names, group=names, false_commands=false_commands)
        return replace(one, elsewhere=clips)

    assert contest(beside_others(1), beside_others(0), Gate()).reasons[1].startswith("worse in streams")


def test_a_tasks_gate_lies_over_the_default_and_errors_name_the_key(tmp_path):
    path = tmp_path / "gates.yaml"
    path.write_text("default: {min_recall: 0.5, max_size_mb: 9}\npose: {min_recall: 0.7}")
    assert load_gates(path, {"pose": POSE})["pose"] == Gate(min_recall=0.7, max_size_mb=9)
    path.write_text("pose: {min_recall: 70}")
    with pytest.raises(GestureError, match=r"gates.yaml: pose.min_recall: .* \(got 70\)"):
        load_gates(path, {"pose": POSE})


def test_a_model_that_reads_both_hands_has_the_benefit_of_a_small_doubt():
    def of_pairs(**how):
        return replace(entrant(**how), read_in_pairs=["a"])

    assert contest(of_pairs(), entrant(), Gate()).reasons[0].startswith("reads both hands of a")
    assert not contest(of_pairs(wrong=range(60)), entrant(), Gate()).wins
    assert not contest(entrant(latency=5), of_pairs(wrong=range(12)), Gate()).wins
    assert contest(entrant(), of_pairs(wrong=range(60)), Gate()).wins
    for wrong, first in ((4, "pair"), (80, "one")):
        models = {"one": entrant(side="val"), "pair": of_pairs(wrong=range(wrong), side="val")}
        assert pick(models, Gate())[0] == first
