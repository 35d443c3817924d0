"""Training goes on after a validation file has been mended, or the data set has another size."""

import math

import numpy as np
import pytest

from support.program import snapshot

PARAMS = """
HyPerCol "column" = {
    nx = 1; ny = 1; nbatch = 2; stopTime = 99; randomSeed = 123456789; outputPath = "output";
};
BackpropTrainer "T" = { outputLayerName = "G"; targetLayerName = "Y"; learningRate = 0.01; %s };
NpyLayer "X" = {
    broadcastFlag = true; inputPath = "train.npy"; validationPath = "val.npy"; shuffle = true;
};
NpyLayer "Y" = {
    broadcastFlag = true; inputPath = "train.npy"; validationPath = "val.npy"; sameSamplesAs = "X";
};
ActivationLayer "G" = { broadcastFlag = true; phase = 1; };
DenseConn "XToG" = { channelCode = 0; };
"""
RUN = "-p a.params -t 1"


def prepare(program, settings, samples=4, validation=(0.1, 0.2, 0.3, 0.4, 0.5)):
    program.write("a.params", PARAMS % settings)
    np.save(program.folder / "train.npy", np.linspace(0, 1, samples))
    np.save(program.folder / "val.npy", np.array(validation))


def table(program, name):
    return np.genfromtxt(program.folder / f"output/{name}.csv", delimiter=",", names=True, ndmin=1)


@pytest.mark.parametrize(
    ("settings", "flags", "ranks"),
    [
        ("maxEpochs = 3;", "", 1),
        ("maxEpochs = 3;", "-batchwidth 2", 2),
        ("maxEpochs = 1;", "", 1),
        ("targetError = 99;", "", 1),
        ("", "--set column.stopTime=2", 1),
    ],
)
def test_a_bad_validation_sample_costs_no_step(program, settings, flags, ranks):
    prepare(program, settings)
    program.succeed(f"{RUN} {flags} -o unbroken", ranks=ranks)
    prepare(program, settings, validation=(0.1, 0.2, 0.3, math.nan, 0.5))
    assert "val.npy, sample 3" in program.start("check a.params").stdout
    program.refuse(f"{RUN} {flags}", "val.npy, sample 3", "t = 2", ranks=ranks)
    prepare(program, settings)
    program.succeed(f"{RUN} {flags} -r", ranks=ranks)
    found, expected = (
        snapshot(program.folder / name, ["*.csv", "*.pvp", "T_*"])
        for name in ("output", "unbroken")
    )
    program.assert_same_files(found, expected)


@pytest.mark.parametrize(
    ("before", "after", "ends"),
    [(4, 20, [2, 4, 10, 20]), (20, 4, [10, 20, 26, 28]), (8, 12, [4, 8, 14, 20])],
)
def test_epochs_and_the_rate_count_on_in_a_data_set_of_another_size(program, before, after, ends):
    """The first run stops within its third epoch: at a half, or at a quarter of 8 samples."""
    settings = "maxEpochs = 4; decayEpochs = [1, 3]; decayFactors = [0.5, 0.1];"
    stop = {4: 5, 20: 25, 8: 9}[before]
    prepare(program, settings, before)
    program.succeed(f"{RUN} --set column.stopTime={stop}")
    prepare(program, settings, after)
    said = program.succeed(f"{RUN} -r --set column.stopTime={stop + 1}")
    assert f"has {after} samples, but had {before}" in said
    assert "warning" not in program.succeed(f"{RUN} -r")
    epochs = table(program, "validation")
    assert epochs["epoch"].tolist() == [1, 2, 3, 4]
    assert epochs["step"].tolist() == ends
    rates = np.repeat([0.01, 0.005, 0.001], [ends[0], ends[2] - ends[0], ends[3] - ends[2]])
    assert table(program, "training")["learningRate"] == pytest.approx(rates)


def test_a_warm_up_in_epochs_goes_on_from_the_rate_that_it_has_reached(program):
    prepare(program, "maxEpochs = 2; warmupEpochs = 2;")
    program.succeed(f"{RUN} --set column.stopTime=2")
    prepare(program, "maxEpochs = 2; warmupEpochs = 2;", samples=10)
    program.succeed(f"{RUN} -r")
    expected = [0.0025, 0.005, 0.006, 0.007, 0.008, 0.009, 0.01]
    assert table(program, "training")["learningRate"] == pytest.approx(expected)
