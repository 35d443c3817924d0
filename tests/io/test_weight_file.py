"""Initial weights and potentials from files: those that hypercol wrote, and other people's."""

import numpy as np
import pytest

from support.program import dense_frames
from support.pvp_files import NONSHARED, layer, sparse, weights

COLUMN = """
HyPerCol "c" = {{ nx = 4; ny = 4; stopTime = 2; randomSeed = 12345678; lastCheckpointDir = ""; }};
ConstantLayer "A" = {{ nf = 2; InitVType = "ConstantV"; valueV = 1; {pre} }};
HyPerLayer "B" = {{ nf = 3; phase = 1; InitVType = "ZeroV"; {post} }};
{kind} "AToB" = {{ channelCode = 0; writeStep = 1; {conn} }};
"""
RANDOM = 'weightInitType = "UniformRandomWeight"; normalizeMethod = "none"; '
FIXED = RANDOM + "plasticityFlag = false; "
LEARNING = RANDOM + "nxp = 3; nyp = 3; plasticityFlag = true; dWMax = 1; weightUpdatePeriod = 1; "
LEARNING += "initialWeightUpdateTime = 1; "


def write_column(program, conn, pre="", post="", kind="HyPerConn"):
    program.write("a.params", COLUMN.format(conn=conn, pre=pre, post=post, kind=kind))


def run(program, flags="", ranks=1):
    """The log, and the frames of weights that the run wrote."""
    log = program.succeed(f"-p a.params -t 1 -o out {flags}", ranks=ranks)
    program.succeed("convert out/AToB.pvp out.npy --force")
    return log, np.load(program.folder / "out.npy")


@pytest.mark.parametrize(
    "conn, post",
    [
        ("", ""),
        ("numAxonalArbors = 2;", "nxScale = 0.5; nyScale = 0.5;"),
        ("sharedWeights = false; numAxonalArbors = 2;", ""),
    ],
)
def test_a_runs_own_weights_are_taken_as_pvp_and_as_npy(program, conn, post):
    write_column(program, LEARNING + conn, post=post)
    _, learned = run(program)
    assert len(learned) == 3 and not np.array_equal(learned[0], learned[-1])
    (program.folder / "out/AToB.pvp").rename(program.folder / "w.PVP")
    program.succeed("convert w.PVP w.Npy")
    for name in ("w.PVP", "w.Npy"):
        flags = f"--set c.randomSeed=87654321 --set AToB.initWeightsFile={name}"
        log, found = run(program, flags)
        assert "set frameNumber = -1 for the last" in log
        np.testing.assert_array_equal(found[0], learned[0])
        log, found = run(program, flags + " --set AToB.frameNumber=-1")
        assert "several frames" not in log
        np.testing.assert_array_equal(found[0], learned[-1])
    program.refuse(f"-p a.params {flags} --set AToB.frameNumber=3", "no frame 3")


@pytest.mark.parametrize("kind", ["Conv3DConn", "DenseConn"])
def test_a_trained_connection_takes_its_own_output(program, kind):
    is_dense = kind == "DenseConn"
    conn = "" if is_dense else "nxp = 3; nyp = 3; nzp = 1;"
    write_column(program, conn, post="broadcastFlag = true;" * is_dense, kind=kind)
    _, written = run(program)
    (program.folder / "out/AToB.pvp").rename(program.folder / "w.pvp")
    np.save(program.folder / "w.npy", written[-1:])
    flags = "--set c.randomSeed=87654321 --set AToB.weightInitType=FileWeight"
    for name in ("w.pvp", "w.npy"):
        _, found = run(program, f"{flags} --set AToB.initWeightsFile={name}")
        np.testing.assert_array_equal(found, written)


def test_axes_of_length_one_do_not_matter(program):
    write_column(program, FIXED + 'nxp = 3; nyp = 1; initWeightsFile = "w.npy";')
    mask = np.random.default_rng(2).random((2, 3, 3)) < 0.5
    for array in (mask, mask[None], np.asfortranarray(mask[:, None, None, :, :, None])):
        np.save(program.folder / "w.npy", array)
        log, found = run(program)
        assert "several frames" not in log
        np.testing.assert_array_equal(found[0].squeeze(), mask)
    np.save(program.folder / "w.npy", mask.transpose())
    program.refuse("-p a.params", "w.npy has the shape (3, 3, 2)")


@pytest.mark.parametrize("ranks", [1, 2])
def test_patches_of_a_broadcast_layer_may_be_stored_rank_by_rank(program, ranks):
    conn = FIXED + 'nxp = 4; nyp = 4; sharedWeights = false; initWeightsFile = "w.pvp";'
    write_column(program, conn, pre="broadcastFlag = true;")
    whole = np.arange(2 * 4 * 4 * 3).reshape(2, 4, 4, 3)
    parts = whole.reshape(2, 2, 2, 4, 1, 3).transpose(1, 3, 0, 2, 4, 5).reshape(16, -1)
    program.write("w.pvp", weights((1, 2, 3), parts.tolist(), kind=NONSHARED, cell=(4, 2, 2)))
    _, found = run(program, f"-rows {ranks}", ranks)
    np.testing.assert_array_equal(found[0, 0], whole)


@pytest.mark.parametrize(
    "content",
    [layer((1, 1, 1), [[1]], [[2]]), sparse((1, 1, 1), {0: 1}, {0: 2})],
    ids=["dense", "sparse"],
)
def test_a_file_of_potentials_says_when_it_has_later_frames(program, content):
    program.write("v.PVP", content)
    program.write(
        "a.params",
        """HyPerCol "c" = { nx = 1; ny = 1; stopTime = 0; };
        HyPerLayer "A" = { InitVType = "InitVFromFile"; Vfilename = "v.PVP"; };""",
    )
    for flags, value in (("", 1), ("--set A.frameNumber=-1", 2)):
        log = program.succeed(f"-p a.params -t 1 -o out {flags}")
        assert ("set frameNumber = -1 for the last" in log) == (not flags)
        assert dense_frames(program.folder / "out/A.pvp") == [[value]]
