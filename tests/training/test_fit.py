import signal
import subprocess
import sys

import numpy as np
import pytest

from gesture_models import GestureError
from gesture_models.export.keras_model import to_onnx
from gesture_models.training.fit import fit, label_weights
from gesture_models.training.recipe import TrainingSettings

RNG = np.random.default_rng(0)
TARGETS = np.arange(90) % 3
INPUTS = (np.eye(4)[TARGETS] + RNG.normal(0, 0.4, (90, 4))).astype(np.float32)


def build():
    import keras

    from gesture_models.architectures.layers import BatchNormalization

    hidden = [keras.layers.Dense(16, "relu"), BatchNormalization(), keras.layers.Dropout(0.3)]
    return keras.Sequential([keras.Input((4,)), *hidden, keras.layers.Dense(3, "softmax")])


def build_linear():
    import keras

    return keras.Sequential([keras.Input((4,)), keras.layers.Dense(3, "softmax")])


def shuffled(epoch):
    for picks in np.array_split(np.random.default_rng(epoch).permutation(60), [16, 32, 48]):
        yield INPUTS[picks], TARGETS[picks]


def held_out():
    return [(INPUTS[60:], TARGETS[60:])]


def train(folder, batches=shuffled, validation=held_out, build=build, counts=(20, 20, 20), **settings):
    settings = TrainingSettings(**{"epochs": 6, "learning_rate": 0.02} | settings)
    return fit(build, batches, validation, np.array(counts), settings, folder, "toy")


def outcome(run):
    model, history = run
    return to_onnx(model).SerializeToString(), history


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    return outcome(train(tmp_path_factory.mktemp("whole")))


def test_learns_and_reports_each_epoch(uninterrupted):
    _, history = uninterrupted
    assert [row["epoch"] for row in history] == [1, 2, 3, 4, 5, 6]
    assert set(history[0]) == {"epoch", "loss", "accuracy", "val_loss", "val_accuracy", "learning_rate"}
    assert history[-1]["val_accuracy"] > 0.8


def test_the_seed_decides_the_result(tmp_path, uninterrupted):
    assert outcome(train(tmp_path)) == uninterrupted
    assert outcome(train(tmp_path, seed=1))[0] != uninterrupted[0]


def test_a_killed_run_resumes_to_the_same_result(tmp_path, uninterrupted):
    script = f"""
import os, pathlib, runpy, signal
tests = runpy.run_path({__file__!r})
def batches(epoch):
    for batch in tests["shuffled"](epoch):
        yield batch
        if epoch == 3:
            os.kill(os.getpid(), signal.SIGKILL)
tests["train"](pathlib.Path({str(tmp_path)!r}), batches, checkpoint_seconds=0)
"""
    killed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (killed.returncode, killed.stdout, killed.stderr) == (-signal.SIGKILL, "", "")

    epochs = []
    assert outcome(train(tmp_path, lambda epoch: epochs.append(epoch) or shuffled(epoch))) == uninterrupted
    assert epochs == [3, 4, 5]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("damage", ["truncated", "other model"])
def test_an_unusable_checkpoint_is_ignored(tmp_path, uninterrupted, capsys, damage):
    with pytest.raises(GestureError, match="no training samples"):
        train(tmp_path, lambda epoch: [] if epoch else shuffled(0), build=build_linear, checkpoint_seconds=0)
    (file,) = tmp_path.iterdir()
    if damage == "truncated":
        file.write_bytes(file.read_bytes()[:500])
    assert outcome(train(tmp_path)) == uninterrupted
    assert "ignoring this checkpoint" in capsys.readouterr().err


def test_lowers_the_rate_stops_early_and_keeps_the_best_weights(tmp_path):
    wrong = (TARGETS + 1) % 3
    model, history = train(
        tmp_path,
        validation=lambda: [(INPUTS, wrong)],
        build=build_linear,
        epochs=50,
        learning_rate=0.1,
        patience=5,
        plateau_patience=2,
        plateau_factor=0.5,
    )
    assert [row["learning_rate"] for row in history] == [0.1, 0.1, 0.1, 0.05, 0.05, 0.025]
    loss = -np.log(model(INPUTS).numpy()[np.arange(90), wrong]).mean()
    assert loss == pytest.approx(history[0]["val_loss"], rel=1e-4)


@pytest.mark.parametrize("decay", [0, 0.5])
def test_steps_equal_those_of_keras(tmp_path, decay):
    model, _ = train(tmp_path, validation=list, build=build_linear, epochs=2, weight_decay=decay)
    import keras

    keras.utils.set_random_seed(0)
    plain, optimizer = build_linear(), keras.optimizers.AdamW(0.02, weight_decay=decay)
    optimizer.exclude_from_weight_decay(var_names=["bias"])
    plain.compile(optimizer, "sparse_categorical_crossentropy", run_eagerly=True)
    for batch in (*shuffled(0), *shuffled(1)):
        plain.train_on_batch(*batch)
    for ours, theirs in zip(model.get_weights(), plain.get_weights(), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


@pytest.mark.parametrize(("balance", "share"), [(1, 0.5), (0, 0.1)])
def test_a_rare_label_counts_as_much_as_a_common_one(tmp_path, balance, share):
    blank, targets = np.zeros((20, 4), np.float32), np.array([0] * 18 + [1] * 2)
    model, history = train(
        tmp_path,
        lambda epoch: [(blank, targets)] * 40,
        list,
        build_linear,
        (18, 2, 0),
        learning_rate=0.1,
        class_balance=balance,
    )
    np.testing.assert_allclose(model(blank)[0], [1 - share, share, 0], atol=0.03)
    assert "val_loss" not in history[0]


def test_a_deadline_ends_the_run_after_the_batch_under_way(tmp_path):
    batches = shuffled(0)
    settings = TrainingSettings()
    _, history = fit(build_linear, lambda epoch: batches, held_out, np.ones(3), settings, tmp_path, "toy", 0)
    assert (len(history), len(list(batches))) == (1, 3)


def test_label_weights_average_one_and_are_bounded():
    counts = np.array([100_000, 1, 0])
    weights = label_weights(counts, 1)
    assert weights @ counts == pytest.approx(counts.sum())
    assert (weights[1] / weights[0], weights[2]) == (pytest.approx(50), 0)


def test_a_loss_that_is_not_finite_is_explained(tmp_path):
    with pytest.raises(GestureError, match=r"toy: the loss is not finite in epoch 1\. Lower learning_rate"):
        train(tmp_path, lambda epoch: [(INPUTS * np.nan, TARGETS)])
