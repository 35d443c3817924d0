"""An ActivationLayer's normalisation outside of training, its refusals, and where its V is kept."""

import numpy as np
import pytest

from support.program import snapshot
from support.training import Network, exported, lay_out, logged, shown


def normalised(validation=0, batch=2, shrink=1, **settings):
    network = Network((2, 2, 4), batch, steps=2)
    network.samples("input", 4, shrink, count=4, validation=validation)
    network.samples("target", 4, shrink, count=4, validation=validation)
    network.layer("output", 4, shrink, **{"normalization": "batch", **settings})
    network.connect("IdentConn", "input", "output")
    network.train(learningRate=0.5)
    return network


def run(program, network, place=".", flags=""):
    folder = lay_out(program, network, place)
    program.succeed(f"-p net.params -t 1 {flags}", folder=folder)
    return folder


def by_running_statistics(folder, samples):
    scale, shift, mean, variance = (
        np.array(exported(folder)[f"output_{name}"][1])
        for name in ("scale", "shift", "mean", "variance")
    )
    return (
        scale * (np.reshape(samples, (-1, 4)) - mean) / np.sqrt(variance + 1e-5) + shift
    ).ravel()


def test_validation_uses_the_running_statistics_and_leaves_them(program):
    network = normalised(validation=3)
    folder = run(program, network, "validated")
    assert exported(folder) == exported(run(program, normalised(), "plain"))
    guesses = by_running_statistics(folder, network.arrays["inputValidation"][1])
    expected = np.mean((guesses - network.arrays["targetValidation"][1]) ** 2)
    assert logged(folder, "loss", "validation.csv") == [pytest.approx(expected, 1e-5)]


@pytest.mark.parametrize("source", ["files", "checkpoint"])
def test_inference_takes_what_was_learned_at_another_batch_size(program, source):
    trained = run(program, normalised(), "trained")
    network = normalised(batch=1)
    del network.groups["trainer"]
    if source == "checkpoint":
        network["column"]["initializeFromCheckpointDir"] = "../trained/last"
        network["output"]["initializeFromCheckpointFlag"] = True
    else:
        for name in ("scale", "shift", "mean", "variance"):
            path = f"../trained/output/weights/output_{name}.npy"
            network["output"][f"init{name.title()}File"] = path
    network.show("output")
    found = shown(run(program, network, "used"), "output")
    expected = by_running_statistics(trained, network.arrays["input"][1][: len(found)])
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"normalization": "group"}, "numGroups"),
        ({"normalization": "group", "numGroups": 3}, "numGroups = 3 must divide nf = 4"),
        ({"normalization": "instance", "shrink": None}, "a single value"),
        ({"batch": 1, "shrink": None}, "nbatch of 2 or more"),
        ({"initScaleFile": "input.npy"}, "input.npy"),
        ({"initVarianceFile": "signed.npy"}, "a variance cannot be negative"),
    ],
)
def test_a_normalisation_that_cannot_work_is_refused(program, settings, words):
    network = normalised(**settings)
    network.arrays["signed"] = ((4,), [1, 1, -1, 1])
    lay_out(program, network)
    program.refuse("-p net.params", words)


def rectifying(steps=3, **settings):
    network = Network((2, 4, 4), steps=steps)
    network.samples("input", 2)
    network.layer("hidden", 5, activation="leakyRelu", dropoutRate=0.3, outputScale=2, **settings)
    network.layer("output", 2)
    network.conv("input", "hidden")
    network.conv("hidden", "output")
    network.samples("target", 2)
    network.train(learningRate=0.1)
    return network


def test_training_is_the_same_with_and_without_a_kept_potential(program):
    spared, kept = run(program, rectifying(), "a"), run(program, rectifying(writeStep=9), "b")
    assert not (spared / "last/hidden_V.pvp").exists() and (kept / "last/hidden_V.pvp").exists()
    results = ("*.csv", "*.npy", "*_A.pvp")
    program.assert_same_files(snapshot(spared, results), snapshot(kept, results))


def deep(**settings):
    """Layers of several sizes and borders, whose lifetimes overlap, with validation."""
    network = Network((4, 4, 8), steps=3)
    common = {"normalization": "instance", "activation": "relu", "dropoutRate": 0.2, **settings}
    network.samples("input", 2, count=4, validation=3)
    network.layer("skip", 3, **common)
    network.layer("low", 9, 2, periodicBCflag=True, **common)
    network.layer("lower", 5, 2, **common)
    network.layer("side", 4, 2, **common | {"phase": network["lower"]["phase"]})
    network.layer("joined", 3, **common)
    network.layer("output", 2)
    network.conv("input", "skip")
    network.conv("skip", "low", stride=2)
    network.conv("low", "lower")
    network.conv("skip", "side", maxPoolSize=2, plasticityFlag=False)
    for pre in ("side", "lower"):
        network.transposed(pre, "joined", stride=2)
    network.connect("IdentConn", "skip", "joined")
    network.conv("joined", "output")
    network.samples("target", 2, count=4, validation=3)
    network.train(learningRate=0.1)
    return network


def test_training_is_the_same_with_and_without_kept_activities(program):
    spared, kept = run(program, deep(), "a"), run(program, deep(writeStep=9), "b")
    assert not (spared / "last/skip_A.pvp").exists() and (kept / "last/skip_A.pvp").exists()
    results = ("*.csv", "*.npy", "*_V.pvp")
    program.assert_same_files(snapshot(spared, results), snapshot(kept, results))


def test_a_layer_that_something_else_reads_keeps_its_activity(program):
    shows = []
    for place, network in (("a", deep()), ("b", deep(writeStep=9))):
        network.layer("late", 3, kind="HyPerLayer", InitVType="ZeroV", phase=20)
        network.connect("IdentConn", "skip", "late")
        network.show("late")
        shows.append(shown(run(program, network, place), "late"))
    assert shows[0] == shows[1]


def test_a_probe_that_is_added_on_resuming_sees_the_potential(program):
    network = rectifying()
    network.add("StatsProbe", "probe", targetLayer="hidden", buffer="V", probeOutputFile="v.txt")
    whole = run(program, network, "whole")
    run(program, rectifying(steps=2), "resumed")
    resumed = run(program, network, "resumed", "-c last")
    found, expected = (
        (folder / "output/v_batchElement_0.txt").read_text().splitlines()[-1]
        for folder in (resumed, whole)
    )
    assert found == expected
    program.assert_same_files(*(snapshot(folder, ["hidden_V.pvp"]) for folder in (resumed, whole)))
