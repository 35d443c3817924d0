"""Networks in which the gradient does not reach all that should learn, and filtered inputs."""

import numpy as np
import pytest

from support.training import Network, logged


def small(steps=2):
    network = Network((2, 2, 2), 2, steps)
    network.samples("input", 1, 1, 4, 3)
    network.samples("target", 1, None, 4, 3, sameSamplesAs="input")
    network.layer("filter", 1, 1, "RescaleLayer", rescaleMethod="maxmin", originalLayerName="input")
    network.layer("hidden", 1, activation="tanh")
    network.layer("spare", 1)
    network.layer("output", 1, None)
    network.train(learningRate=0.1)
    return network


def write(program, network):
    for name, (shape, values) in network.arrays.items():
        np.save(program.folder / f"{name}.npy", np.reshape(values, shape).astype("f4"))
    program.write("net.params", network.text())


def warnings(program, network):
    write(program, network)
    return {line for line in program.succeed("-p net.params -n").splitlines() if "warning" in line}


@pytest.mark.parametrize("skips", [False, True])
@pytest.mark.parametrize("kind", ["RescaleLayer", "CloneVLayer"])
def test_a_layer_that_follows_another_cuts_the_gradient(program, kind, skips):
    network = small()
    method = {"rescaleMethod": "meanstd"} if kind == "RescaleLayer" else {}
    network.add(kind, "spare", **network["spare"], originalLayerName="hidden", **method)
    network.conv("input", "hidden")
    network.dense("spare", "output")
    if skips:
        network.dense("hidden", "output")
    (warning,) = warnings(program, network)
    assert "input_hidden: the gradient of trainer does not reach it" in warning
    assert f"through spare, a {kind}" in warning
    network["input_hidden"]["plasticityFlag"] = False
    assert not warnings(program, network)


@pytest.mark.parametrize(
    ("post", "channel", "reason"),
    [("spare", 0, "no gradient leads"), ("hidden", -1, "= -1"), ("hidden", 2, "channelCode = 2")],
)
def test_a_connection_that_leads_nowhere_never_learns(program, post, channel, reason):
    network = small()
    network.conv("input", post, channelCode=channel)
    network.dense("hidden", "output")
    (warning,) = warnings(program, network)
    assert f"input_{post}: it never learns" in warning
    assert reason in warning


def test_a_second_trainer_may_train_what_the_first_does_not(program):
    network = small()
    network.layer("other", 1, None)
    network.dense("input", "output")
    network.dense("input", "other")
    layers = {"outputLayerName": "other", "targetLayerName": "target"}
    network.add("BackpropTrainer", "second", **layers, logFile="2", validationLogFile="3")
    assert not warnings(program, network)


def test_a_filter_before_its_input_is_a_step_behind_the_targets(program):
    network = small()
    network.dense("filter", "output")
    network["input"]["phase"] = network["filter"]["phase"] + 1
    (warning,) = warnings(program, network)
    assert "filter: it updates before input" in warning


def test_validation_samples_pass_through_a_filter(program):
    network = small()
    network.dense("filter", "output")
    write(program, network)
    program.succeed("-p net.params")

    def load(name):
        return np.load(program.folder / f"{name}.npy")

    x = load("inputValidation").reshape(3, 8)
    x = 2 * (x - x.min(1, keepdims=True)) / np.ptp(x, 1, keepdims=True) - 1
    guess = x @ load("output/weights/filter_output_W") + load("output/weights/filter_output_bias")
    expected = np.mean((guess - load("targetValidation")) ** 2)
    assert logged(program.folder, "loss", "validation.csv") == pytest.approx([expected], rel=1e-5)


def test_an_input_that_cannot_validate_gets_advice_that_can_be_followed(program):
    network = small()
    network.dense("hidden", "output")
    write(program, network)
    program.refuse("-p net.params", "hidden feeds the network", "remove validationPath")


@pytest.mark.parametrize(
    ("labels", "period", "words"), [(1, 1, "has 1 samples"), (4, 0, "different paces")]
)
def test_a_target_that_stands_still_is_warned_of(program, labels, period, words):
    network = Network((2, 2, 2), 2, 2)
    network.samples("input", 1, 1, 4, 3)
    network.samples("target", 1, None, labels, 3, displayPeriod=period)
    network.layer("output", 1, None)
    network.dense("input", "output")
    network.train(learningRate=0.1)
    del network["input"]["validationPath"], network["target"]["validationPath"]
    write(program, network)
    assert words in program.succeed("check net.params")
