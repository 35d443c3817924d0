"""Training has the same bytes on every layout, and its checkpoints hold the weights once."""

import shutil

import pytest

from support.program import HYPERCOL, snapshot
from support.training import Network, lay_out, logged, regression

BLOCKS = """ParamsFile: net.params
NumThreads: 1
NumRows: 2
BatchWidth: 2
CheckpointCellNumRows: 1
CheckpointCellBatchDimension: 1
"""


def results(folder):
    """The first I/O block has them all."""
    files = snapshot(folder / "output", ["*.csv", "*.npy"])
    files |= snapshot(folder / "last", ["*_W*.pvp", "*_bias*.pvp"])
    return {name.removeprefix("block_col0row0elem0/"): data for name, data in files.items()}


def run(program, network, place, flags="", ranks=1):
    folder = lay_out(program, network, place)
    program.succeed(f"-p net.params -t 1 {flags}", ranks=ranks, folder=folder)
    return folder


def tiny(steps):
    """The rate is high enough for one other last bit to spread to all weights."""
    network = Network((4, 4, 6), batch=2, steps=steps)
    network.samples("input", 2, 1, 401, 3, shuffle=True)
    network.samples("target", 3, None, 401, 3, sameSamplesAs="input")
    network.layer("block", 5, activation="leakyRelu", dropoutRate=0.1)
    network.layer("pooled", 6, 2, activation="tanh")
    network.layer("output", 3, None)
    network.conv("input", "block")
    network.conv("block", "pooled", maxPoolSize=2)
    network.dense("pooled", "output")
    network.dense("block", "output")
    network.train(optimizer="adamw", learningRate=0.01, weightDecay=0.01, maxGradientNorm=1)
    network["trainer"].update(schedule="cosine", scheduleSteps=2000, keepBest=True)
    network["column"]["progressInterval"] = steps
    return network


def test_two_thousand_steps_have_the_same_bytes_on_layout_after_layout(program):
    expected = results(run(program, tiny(2000), "serial"))
    assert {"block_output_W_adamSquare.pvp", "best/input_block_W.npy"} < set(expected)
    program.assert_same_files(results(run(program, tiny(2000), "planes", "-planes 2", 2)), expected)
    run(program, tiny(100), "moved", "-rows 3", 3)
    run(program, tiny(150), "moved", "-r -columns 4", 4)
    run(program, tiny(200), "moved", "-r -batchwidth 2 -planes 3", 6)
    program.assert_same_files(results(run(program, tiny(2000), "moved", "-r")), expected)


def test_accumulation_resumes_in_its_middle_on_another_layout(program):
    def network(steps):
        return regression(steps, optimizer="adam", accumulationSteps=3, maxGradientNorm=0.1)

    expected = results(run(program, network(7), "whole"))
    run(program, network(4), "parts", "-batchwidth 2", 2)
    run(program, network(5), "parts", "-r -planes 3", 3)
    program.assert_same_files(results(run(program, network(7), "parts", "-r")), expected)


def single_pixels():
    """From a layer of one pixel to a broadcast one and back, and against a broadcast target."""
    network, pixel = Network((2, 4, 4), batch=2, steps=3), (1, 1, 1)
    network.samples("input", 2)
    network.samples("target", 3, None)
    network.layer("pixel", 2, pixel)
    network.layer("whole", 3, None, activation="tanh")
    network.layer("next", 3, None)
    network.layer("output", 3, pixel)
    network.conv("input", "pixel", stride=4)
    network.connect("IdentConn", "pixel", "whole", featureOffset=1)
    network.dense("whole", "next")
    network.connect("RescaleConn", "next", "output", scale=2)
    network.train(learningRate=0.1)
    return network


def test_single_pixels_join_broadcast_layers(program):
    network = single_pixels()
    expected = results(run(program, network, "serial"))
    program.assert_same_files(results(run(program, network, "rows", "-rows 2", 2)), expected)
    network.layer("clone", 2, None, "CloneVLayer", originalLayerName="pixel")
    folder = lay_out(program, network, "refused")
    program.refuse("-p net.params -rows 2", "clone needs it on all", ranks=2, folder=folder)


def wide(steps):
    """Most of its state is weights, which take several bands."""
    network = Network((4, 8, 8), batch=2, steps=steps)
    network.samples("input", 3)
    network.samples("target", 201, None)
    network.layer("output", 201, None)
    network.connect("DenseConn", "input", "output", writeStep=-1)
    network.train(optimizer="adam")
    return network


@pytest.fixture
def in_blocks(program):
    folder = lay_out(program, wide(2), "blocks")
    program.write("blocks/run.cfg", BLOCKS)
    program.succeed("run.cfg", ranks=4, folder=folder)
    return folder


def test_four_blocks_store_the_weights_once_and_resume_in_one(program, in_blocks):
    one = run(program, wide(2), "one")
    sizes = [sum(map(len, snapshot(folder / "last").values())) for folder in (one, in_blocks)]
    assert sizes[1] < 1.05 * sizes[0]
    assert "input_output_W_adamMean.pvp" in program.succeed("info blocks/last")
    program.assert_same_files(results(in_blocks), results(one))
    run(program, wide(3), "one", "-r")
    resumed = run(program, wide(3), "resumed", "-c ../blocks/last")
    assert logged(resumed, "loss") == logged(one, "loss")[2:]
    for name in ("input_output_W.pvp", "input_output_W_adamMean.pvp"):
        assert (resumed / "last" / name).read_bytes() == (one / "last" / name).read_bytes()


def test_roots_on_disks_of_their_own_get_the_weights_from_the_first(program, in_blocks):
    lay_out(program, wide(3), "blocks")
    program.write("blocks/run.cfg", BLOCKS + "Restart: true\n")
    names = [f"block_col0row{row}elem{element}" for element in (0, 1) for row in (0, 1)]
    for name in names:
        others = shutil.ignore_patterns(*(set(names) - {name}))
        shutil.copytree(in_blocks, program.folder / name, ignore=others)
    script = f"disks=({' '.join(names)}); cd ${{disks[${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}}]}}"
    program.succeed(f"-c '{script}; exec {HYPERCOL} run.cfg'", ranks=4, program="bash")
    expected = results(run(program, wide(3), "one"))
    program.assert_same_files(results(program.folder / names[0]), expected)
