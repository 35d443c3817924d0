"""Grids that do not divide the layers, and planes: the files are those of one rank."""

import math
import shutil

import pytest

from support import all_types
from support.groups import conn, group

FIXED = {**all_types.FIXED, **all_types.RANDOM}
OWN = {**all_types.LEARNING, "sharedWeights": False}


def layer(name, phase, shrink=1, **settings):
    scales = {f"n{axis}Scale": 1 / shrink for axis in "xyz"} if shrink > 1 else {}
    settings = {"nf": 2, "phase": phase, "InitVType": "UniformRandomV", **scales, **settings}
    return group(settings.pop("keyword", "HyPerLayer"), name, **settings)


def patch(side):
    return {"nxp": side, "nyp": side, "nzp": side}


def pool(pre, post, kind, side, **settings):
    return conn("PoolingConn", pre, post, pvpatchAccumulateType=kind, **patch(side), **settings)


def pyramid():
    """Pools and shared weights, whose parts need not line up, from 16 pixels a side down to 1."""
    yield layer("In", 0, keyword="ConstantLayer", periodicBCflag=True)
    yield layer("Half", 1, 2, mirrorBCflag=True)
    yield layer("Quarter", 2, 4, valueBC=0.5, sparseLayer=True)
    yield layer("Eighth", 3, 8)
    yield layer("Point", 4, 16)
    yield layer("Up", 5)
    yield pool("In", "Half", "maxpooling", 3)
    yield pool("Half", "Quarter", "avgpooling", 3)
    yield pool("Quarter", "Eighth", "sumpooling", 3)
    yield pool("Eighth", "Point", "maxpooling", 1)
    yield layer("Spread", 5, 4)
    yield conn("TransposePoolingConn", "Eighth", "Spread", originalConnName="Quarter_Eighth")
    yield conn("HyPerConn", "Half", "Up", numAxonalArbors=2, delay=1, **patch(4), **FIXED)
    yield layer("Code", 2, 4, keyword="HyPerLCALayer", nf=16, VThresh=0.1, timeConstantTau=20)
    yield conn("HyPerConn", "Code", "Half", **patch(6), **all_types.LEARNING)
    yield conn("TransposeConn", "Half", "Code", originalConnName="Code_Half")
    yield group("LIFGap", "Coupled", nf=2, phase=3, nxScale=0.25, nyScale=0.25, nzScale=0.25)
    yield conn("HyPerConn", "Half", "Coupled", channelCode=3, **patch(1), **FIXED)


def patches():
    """Weights that are not shared, between layers of different sizes and from a broadcast one."""
    yield layer("In", 0, 2, keyword="ConstantLayer", periodicBCflag=True)
    yield layer("Small", 1, 8)
    yield layer("Whole", 2, broadcastFlag=True)
    yield layer("Back", 3, 2, keyword="RotateLayer", angleMin=0, angleMax=1, angleUnits="radians")
    yield layer("Out", 4, 2)
    yield conn("HyPerConn", "In", "Small", **patch(3), **OWN)
    yield conn("TransposeConn", "Small", "Back", originalConnName="In_Small")
    yield conn("CopyConn", "Small", "Out", originalConnName="Small_Back", normalizeMethod="none")
    yield conn("HyPerConn", "Small", "Whole", **patch(1), **OWN)
    yield conn("HyPerConn", "Whole", "Back", **OWN)
    yield conn("HyPerConn", "Back", "Out", pvpatchAccumulateType="stochastic", **patch(3), **FIXED)


def write_params(program, network):
    saving = {"checkpointWrite": True, "checkpointWriteDir": "saved"}
    run = {"stopTime": 6, "randomSeed": 12345678, "checkpointWriteStepInterval": 3}
    column = group("HyPerCol", "column", nx=16, ny=16, nz=16, nbatch=2, **saving, **run)
    program.write("all.params", column + "".join(network()))


def run(program, name, grid, cell=(0, 0, 0), more=""):
    """A grid and a cell are columns, rows and planes."""
    keys = []
    for axis, ranks, in_block in zip(("Columns", "Rows", "Planes"), grid, cell, strict=True):
        keys += [f"Num{axis}:{ranks}", f"CheckpointCellNum{axis}:{in_block}"]
    program.write("run.cfg", "\n".join(["ParamsFile:all.params", *keys]))
    places = f"-o {name} --set column.checkpointWriteDir={name}-saved"
    program.succeed(f"run.cfg -t 1 {places} {more}", ranks=math.prod(grid))


def assert_same_output(program, found, expected):
    program.succeed(f"diff {expected} {found}")


@pytest.mark.parametrize(
    ("network", "grid", "cell", "other_grid"),
    [
        (pyramid, (1, 1, 3), (1, 1, 1), (2, 3, 1)),
        (pyramid, (5, 1, 1), (1, 1, 1), (1, 2, 2)),
        (patches, (1, 3, 2), (1, 1, 1), (1, 1, 3)),
        (patches, (1, 1, 6), (1, 1, 2), (3, 1, 1)),
    ],
)
def test_blocks_merge_and_resume_elsewhere(program, network, grid, cell, other_grid):
    write_params(program, network)
    run(program, "serial", (1, 1, 1))
    run(program, "blocks", grid, cell)
    program.succeed("merge blocks merged")
    assert_same_output(program, "merged", "serial")
    run(program, "resumed", other_grid, more="-c blocks-saved/Checkpoint3")
    for path in program.folder.glob("*-saved/Checkpoint6/*"):
        if path.is_file() and path.suffix != ".pvp":  # positions in output that was begun afresh
            path.unlink()
    assert_same_output(program, "resumed-saved/Checkpoint6", "serial-saved/Checkpoint6")


def test_uneven_blocks_go_on_with_their_files_on_other_ranks(program):
    write_params(program, patches)
    run(program, "serial", (1, 1, 1))
    run(program, "blocks", (1, 1, 3), (1, 1, 1))
    folders = sorted(path.name for path in (program.folder / "blocks").iterdir())
    assert folders == [f"block_col0row0{plane}elem0" for plane in ("", "plane1", "plane2")]
    program.refuse(f"info blocks/{folders[2]}/Small.pvp", "has no part of its layer")
    assert "verified" in program.succeed("info blocks-saved/Checkpoint6")
    shutil.move(program.folder / "blocks-saved/Checkpoint6", program.folder / "first")
    run(program, "blocks", (1, 1, 6), (1, 1, 2), "-r")
    assert_same_output(program, "blocks-saved/Checkpoint6", "first")
    assert_same_output(program, "blocks", "serial")
