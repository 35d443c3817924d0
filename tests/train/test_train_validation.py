"""What validation measures, and what follows from it: the best weights, and the end of the run."""

import csv
import math
import re

import numpy as np
import pytest

from support.program import snapshot
from support.training import CHECKPOINTS, Network, lay_out, logged, regression

SAMPLES = 5  # in batches of 2, so that the last is filled up


def run(program, network, place=".", flags="", ranks=1):
    folder = lay_out(program, network, place)
    program.said = program.succeed(f"-p net.params -t 2 {flags}", ranks=ranks, folder=folder)
    return folder


def validated(folder, column):
    return logged(folder, column, "validation.csv")


def scored(size, classes, loss, targets, **trainer):
    """A network whose output is its input's softmax or sigmoid, and that input."""
    network, shrink = Network(size or (1, 1, 1), batch=2, steps=2), 1 if size else None
    activation = "sigmoid" if loss == "binaryCrossEntropy" else "softmax"
    network.samples("input", classes, shrink, 2, SAMPLES)
    network.samples("target", targets.shape[-1], shrink, 2, SAMPLES)
    network.arrays["target"] = (targets[:2].shape, targets[:2].ravel().tolist())
    network.arrays["targetValidation"] = (targets.shape, targets.ravel().tolist())
    network.layer("output", classes, shrink, activation=activation)
    network.connect("IdentConn", "input", "output")
    network.train(loss=loss, **trainer)
    shape, values = network.arrays["inputValidation"]
    return network, np.reshape(values, shape)


def confusion(folder, classes):
    matrix = np.zeros((classes, classes), int)
    for row in csv.DictReader((folder / "output/confusion.csv").read_text().splitlines()):
        if row["epoch"] == "2":
            matrix[int(row["truth"]), int(row["prediction"])] = int(row["count"])
    return matrix


def counted(truth, prediction, classes):
    pairs = (truth * classes + prediction)[(truth >= 0) & (truth < classes)]
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


def dice(truth, prediction):
    return 2 * (truth & prediction).sum() / (truth.sum() + prediction.sum())


def report(program):
    assert "warning" not in program.succeed("report output")
    return (program.folder / "output/report.html").read_text()


@pytest.mark.parametrize("flags, ranks", [("", 1), ("-planes 3 -batchwidth 2", 6)])
def test_a_segmentation_has_the_dice_of_each_class_and_slices(program, flags, ranks):
    labels = np.random.default_rng(1).choice([0, 1, 2, 9], (SAMPLES, 4, 3, 5, 1))
    network, logits = scored((4, 3, 5), 4, "diceCrossEntropy", labels, ignoreLabel=9)
    folder = run(program, network, ".", flags, ranks)
    truth, prediction = labels[..., 0], logits.argmax(-1)
    kept = truth != 9
    header = (folder / "output/validation.csv").read_text().splitlines()[0]
    assert header == "epoch,step,loss,mae,accuracy,meanDice,dice0,dice1,dice2,dice3"
    matrix = counted(truth, prediction, 4)
    assert confusion(folder, 4).tolist() == matrix.tolist()
    scores = [dice(truth[kept] == c, prediction[kept] == c) for c in range(4)]
    expected = [(truth == prediction)[kept].mean(), np.mean(scores), *scores]
    assert [validated(folder, name)[-1] for name in header.split(",")[4:]] == pytest.approx(
        expected
    )
    pairs = np.stack([prediction, np.where(kept, truth, -1)], 2)
    assert np.load(folder / "output/slices.npy").tolist() == pairs[:2, 1:].tolist()

    page = report(program)
    assert re.findall(r"\)'>(\d+)</td>", page) == [str(count) for count in matrix.ravel()]
    assert f"dice2 {scores[2]:.4g}" in page and "sample 1, slice 3 of 3" in page


def test_a_classifier_has_an_accuracy_in_which_each_sample_counts_once(program):
    labels = np.array([3, 29, 3, 0, 17])
    network, logits = scored(None, 30, "crossEntropy", np.eye(30)[labels])
    logits[[0, 4], labels[[0, 4]]] = 2
    network.arrays["inputValidation"] = (logits.shape, logits.ravel().tolist())
    folder = run(program, network, ".", "-rows 2", 2)
    assert validated(folder, "accuracy") == pytest.approx([(logits.argmax(1) == labels).mean()] * 2)
    assert confusion(folder, 30).tolist() == counted(labels, logits.argmax(1), 30).tolist()
    assert not (folder / "output/slices.npy").exists()
    page = report(program)
    assert "Classes 0 to 29" in page and "Dice" not in page


def test_with_a_binary_loss_each_feature_says_yes_or_no(program):
    truth = np.random.default_rng(2).integers(0, 2, (SAMPLES, 1, 3, 5, 2))
    network, logits = scored((1, 3, 5), 2, "binaryCrossEntropy", truth)
    folder, yes = run(program, network), logits > 0
    assert confusion(folder, 2).tolist() == counted(truth, yes, 2).tolist()
    assert validated(folder, "accuracy")[-1] == pytest.approx((truth == yes).mean())
    assert validated(folder, "dice1")[-1] == pytest.approx(dice(truth[..., 1] == 1, yes[..., 1]))


def overfitting(steps, **trainer):
    """On its way to the training targets it passes those of validation. An epoch is 3 steps."""
    network = regression(steps, optimizer="adam", learningRate=0.0005, **trainer)
    for name, value in (("target", 1.1), ("targetValidation", 0.5)):
        shape, values = network.arrays[name]
        network.arrays[name] = (shape, [value] * len(values))
    network["column"].update(CHECKPOINTS)
    return network


def weights(folder, name):
    return snapshot(folder / "output" / name)


def test_patience_ends_the_run_and_the_best_weights_are_those_of_their_epoch(program):
    folder = run(program, overfitting(300, patience=3, keepBest=True))
    losses = validated(folder, "loss")
    best = 1 + np.argmin(losses)
    assert best > 1 and len(losses) == best + 3 and "out of patience" in program.said, program.said
    expected = weights(run(program, overfitting(3 * int(best)), "until_best"), "weights")
    assert weights(folder, "best") == expected != weights(folder, "weights")

    whole = snapshot(folder / "output", ["*.csv", "*.npy"])
    assert "out of patience" in program.succeed("-p net.params -r")
    (after,) = (p for p in folder.glob("checkpoints/C*") if int(p.name[10:]) == 3 * best + 3)
    program.succeed(f"-p net.params -c {after}")
    program.assert_same_files(snapshot(folder / "output", ["*.csv", "*.npy"]), whole)
    program.succeed(f"-p net.params -t 1 -c {after} -o moved -planes 2", ranks=2)
    assert snapshot(folder / "moved/best") == expected


def test_a_fresh_run_leaves_no_best_weights_of_an_earlier_one_and_does_not_start_from_them(program):
    assert weights(run(program, overfitting(3, keepBest=True)), "best")
    start = "--set hidden_output.initWeightsFile=output/best/hidden_output_W.npy"
    program.refuse(f"-p net.params {start}", "would be overwritten")
    assert not weights(run(program, overfitting(2, keepBest=True)), "best")


def test_a_smooth_decay_follows_the_warm_up_and_ends_with_the_run(program):
    network = regression(99, schedule="cosine", warmupEpochs=1, maxEpochs=3, finalRate=0.002)
    decay = [0.002 + 0.004 * (1 + math.cos(math.pi * step / 6)) for step in range(6)]
    expected = [0.01 / 3, 0.02 / 3, 0.01, *decay]
    assert logged(run(program, network), "learningRate") == pytest.approx(expected)
    network = regression(5, schedule="polynomial", scheduleEpochs=1, decayPower=2)
    expected = [0.01, 0.04 / 9, 0.01 / 9, 0, 0]
    assert logged(run(program, network), "learningRate") == pytest.approx(expected)


@pytest.mark.parametrize(
    "settings, words",
    [
        ({"patience": 2, "validation": 0}, "patience needs a validationPath"),
        ({"keepBest": True, "validation": 0}, "keepBest needs a validationPath"),
        ({"keepBest": True, "bestWeightsDir": "./weights"}, "other than exportWeightsDir"),
        ({"finalRate": 0.1}, 'finalRate needs schedule = "cosine"'),
        ({"schedule": "cosine", "decaySteps": [1], "decayFactors": [1]}, "decayFactors needs"),
        ({"schedule": "cosine", "scheduleSteps": 1, "scheduleEpochs": 1}, "not both"),
    ],
)
def test_what_cannot_work_is_refused(program, settings, words):
    lay_out(program, regression(1, **settings))
    program.refuse("-p net.params", words)


def test_a_smooth_decay_needs_an_end(program):
    lay_out(program, regression(1, schedule="cosine"))
    program.refuse("-p net.params --set column.stopTime=infinity", "needs an end")
