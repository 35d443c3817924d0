"""What the losses for classes refuse, and how they take extreme and ignored values."""

import math

import numpy as np
import pytest

from support.training import Network, exported, lay_out, logged

LOSSES = ("crossEntropy", "dice", "diceCrossEntropy", "binaryCrossEntropy")


def segmenter(loss="crossEntropy", steps=3, validation=0, **trainer):
    network = Network((1, 2, 4), batch=2, steps=steps)
    network.samples("input", 3, count=6, validation=validation)
    network.labels("target", (0, 1, 2), count=6, validation=validation, sameSamplesAs="input")
    network.layer("output", 3, activation="sigmoid" if loss.startswith("binary") else "softmax")
    network.conv("input", "output", nxp=1, nyp=1, nzp=1)
    network.train(loss=loss, **trainer)
    return network


def put(network, name, sample, value):
    """Sets a sample's last value."""
    shape, values = network.arrays[name]
    values[(sample + 1) * math.prod(shape[1:]) - 1] = value


def run(program, network, place="."):
    folder = lay_out(program, network, place)
    program.succeed("-p net.params -t 1", folder=folder)
    return folder


def refuse(program, network, *words, flags="", ranks=1):
    lay_out(program, network)
    program.refuse(f"-p net.params -t 1 {flags}", *words, ranks=ranks)


@pytest.mark.parametrize("number", [3, -1, 1.5, -100])
def test_a_number_that_is_no_class_names_its_sample(program, number):
    network = segmenter()
    network["input"]["shuffle"] = True
    put(network, "target", 4, number)
    refuse(program, network, f"target.npy, sample 4: it holds {number},", "0 to 2", "ignoreLabel")


def test_the_sample_is_named_whichever_rank_has_the_number(program):
    network = segmenter()
    put(network, "target", 3, 7)
    words = "target.npy, sample 3: it holds 7,"
    refuse(program, network, words, flags="-columns 2 -batchwidth 2", ranks=4)


def test_a_validation_sample_is_named_too(program):
    network = segmenter(steps=4, validation=3)
    shape, values = network.arrays["targetValidation"]
    network.arrays["targetValidation"] = (shape, [1] * len(values))
    put(network, "targetValidation", 2, 9)
    refuse(program, network, "targetValidation.npy, sample 2: it holds 9,")


def test_a_mask_of_bytes_is_no_share(program):
    network = segmenter("binaryCrossEntropy")
    network["output"]["nf"] = 1
    network.shapes["output"] = network.shapes["target"]
    network.conv("input", "output", nxp=1, nyp=1, nzp=1)
    network.labels("target", (0, 255), count=6, sameSamplesAs="input")
    refuse(program, network, "target.npy, sample 0: it holds 255,", "shares from 0 to 1")


@pytest.mark.parametrize(
    ("group", "settings", "words"),
    [
        ("output", {"activation": "relu"}, 'activation = "softmax"'),
        ("output", {"outputScale": 2}, "no outputScale"),
        ("output", {"dropoutRate": 0.5}, "dropoutRate"),
        ("output", {"nf": 1}, "binaryCrossEntropy"),
        ("target", {"nf": 2}, "the same nf or 1"),
        ("target", {"nf": 3}, "ignoreLabel needs a target with one feature"),
        ("target", {"noiseStdDev": 0.1}, "noiseStdDev would change the labels"),
        ("target", {"transform": "divideByMean"}, "transform would change the labels"),
        ("target", {"standardizeFeatures": True}, "standardizeFeatures would change"),
        ("target", {"normalizeLuminanceFlag": True}, "normalizeLuminanceFlag would change"),
        ("trainer", {"classWeights": [1, 2]}, "classWeights has 2 values, but output has nf = 3"),
        ("trainer", {"classWeights": [1, -2, 1]}, "classWeights"),
        ("trainer", {"loss": "mse"}, "is 4 x 2 x 1; class numbers need a loss such as"),
    ],
)
def test_what_does_not_fit_the_loss_is_refused(program, group, settings, words):
    network = segmenter(ignoreLabel=9)
    network[group].update(settings)
    refuse(program, network, words)


@pytest.mark.parametrize("loss", ["crossEntropy", "binaryCrossEntropy"])
def test_the_loss_is_finite_for_the_largest_potentials(program, loss):
    network = segmenter(loss, steps=1)
    network.connect("IdentConn", "input", "output")
    shape, values = network.arrays["input"]
    network.arrays["input"] = (shape, [3e38, -3e38, 0] * (len(values) // 3))
    network.labels("target", (1,), count=6, sameSamplesAs="input")
    (found,) = logged(run(program, network), "loss")
    assert found == pytest.approx(6e38 if loss == "crossEntropy" else 2e38)


@pytest.mark.parametrize("loss", LOSSES)
def test_a_batch_that_is_all_ignored_changes_nothing(program, loss):
    network = segmenter(loss, ignoreLabel=255)
    network.labels("target", (255,), count=6, sameSamplesAs="input")
    folder = run(program, network)
    assert logged(folder, "loss") == logged(folder, "mae") == [0, 0, 0]
    assert exported(folder)["input_output_W"][1] == network.arrays["input_output_W"][1]


def test_the_validation_loss_does_not_depend_on_the_batch(program):
    """Batches with different numbers of pixels that count, and a last one that is not full."""
    losses = []
    for batch in (2, 6):
        options = {"ignoreLabel": 3, "classWeights": [1, 2, 5], "learningRate": 0}
        network = segmenter("diceCrossEntropy", 6 // batch, validation=5, **options)
        network["column"]["nbatch"] = batch
        shape, values = network.arrays["targetValidation"]
        network.arrays["targetValidation"] = (shape, np.floor(4 * np.abs(values)))
        losses += logged(run(program, network, str(batch)), "loss", "validation.csv")
    assert losses[0] == losses[1]
