"""Weights that are not shared, those of broadcast layers, and stochastic release."""

import numpy as np

from support.program import ProgramTest, snapshot
from support.pvp_files import WEIGHT_HEADER_SIZE, read_layer, read_weights

RANDOM = 'weightInitType = "UniformRandomWeight"; wMinInit = -0.1; wMaxInit = 0.1;'
LEARNS = "dWMax = 0.005; weightUpdatePeriod = 1;"
FIXED = 'plasticityFlag = false; normalizeMethod = "none";'
OWN = f"sharedWeights = false; {RANDOM} {LEARNS}"
UNIT = 'normalizeMethod = "normalizeL2"; strength = 0.3;'
PLAIN = 'normalizeMethod = "none";'
MOMENTUM = 'momentumMethod = "simple"; weightL2Decay = 0.05;'


def layer(name, settings):
    return (
        f'HyPerLCALayer "{name}" = {{ {settings} timeConstantTau = 3; selfInteract = false;'
        ' InitVType = "UniformRandomV"; VThresh = 0.3; AMin = 0; AMax = 1; };\n'
    )


def conn(kind, name, pre, post, settings):
    return (
        f'{kind} "{name}" = {{ preLayerName = "{pre}"; postLayerName = "{post}"; channelCode = 0;'
        f" {settings} }};\n"
    )


def column(settings):
    return (
        f'HyPerCol "column" = {{ nx = 12; ny = 8; nbatch = 2; stopTime = 4; {settings}'
        ' randomSeed = 31000001; outputPath = "output"; };\n'
    )


def network(volume=False):
    """Every kind of patch, learning. Tiles of a 3 x 2 grid are narrower than some halos."""
    depth, nzp = ("nz = 2;", "nzp = 3;") if volume else ("", "")
    up = f"nxp = 3; nyp = 4; {nzp}"
    down = f"nxp = 6; nyp = 4; {nzp} numAxonalArbors = 2; delay = [0, 1];"
    chance = f'pvpatchAccumulateType = "stochastic"; {RANDOM} {FIXED}'
    listening = f"{chance} updateGSynFromPostPerspective = true;"
    point = "nxp = 1; nyp = 1;"
    return (
        column(
            f'{depth} checkpointWrite = true; checkpointWriteDir = "saved";'
            " checkpointWriteStepInterval = 2;"
        )
        + layer("Fine", "nf = 3; mirrorBCflag = true;")
        + layer("Twin", "nf = 3; valueBC = 0.5;")
        + layer("Coarse", "nxScale = 0.5; nyScale = 0.5; nf = 5; phase = 1;")
        + layer("Wide", "broadcastFlag = true; nf = 37; phase = 2;")
        + layer("Narrow", "broadcastFlag = true; nf = 4; phase = 2;")
        # Release from layers that never change, so that rounding cannot tip a draw.
        + 'ConstantLayer "Still" = { nf = 2; mirrorBCflag = true; InitVType = "UniformRandomV"; };'
        + 'ConstantLayer "Dot" = { nf = 3; broadcastFlag = true; InitVType = "UniformRandomV"; };'
        + conn("CopyConn", "Copy", "Coarse", "Twin", f'originalConnName = "Back"; {UNIT}')
        + conn("HyPerConn", "Up", "Fine", "Coarse", f"{up} {OWN} {UNIT}")
        + conn("PlasticCloneConn", "UpToo", "Twin", "Coarse", 'originalConnName = "Up";')
        + 'FeedbackConn "Back" = { channelCode = 1; originalConnName = "Up"; };\n'
        + conn(
            "MomentumConn",
            "Down",
            "Coarse",
            "Fine",
            f"{down} {OWN} {UNIT} {MOMENTUM} immediateWeightUpdate = false;",
        )
        + conn("HyPerConn", "In", "Fine", "Wide", f"{point} {OWN} {PLAIN}")
        + conn("TransposeConn", "InBack", "Wide", "Twin", 'originalConnName = "In";')
        + conn("HyPerConn", "Out", "Wide", "Coarse", f"{OWN} {PLAIN}")
        + conn("TransposeConn", "OutBack", "Coarse", "Wide", 'originalConnName = "Out";')
        + conn("HyPerConn", "Across", "Wide", "Narrow", f"{OWN} {PLAIN}")
        + conn("HyPerConn", "SharedIn", "Coarse", "Narrow", f"{point} {RANDOM} {LEARNS} {PLAIN}")
        + conn("HyPerConn", "SharedOut", "Narrow", "Fine", f"{RANDOM} {LEARNS} {PLAIN}")
        + conn("HyPerConn", "SharedAcross", "Narrow", "Wide", f"{RANDOM} {LEARNS} {PLAIN}")
        + conn("HyPerConn", "Sends", "Still", "Twin", f"nxp = 3; nyp = 3; {nzp} {chance}")
        + conn("HyPerConn", "Hears", "Still", "Coarse", f"{up} sharedWeights = false; {listening}")
        + conn("HyPerConn", "SendsOut", "Dot", "Twin", f"sharedWeights = false; {chance}")
        + conn("HyPerConn", "HearsIn", "Still", "Narrow", f"{point} {listening}")
    )


def blocks(columns, rows, batch, cell):
    return (
        f"ParamsFile:net.params\nNumThreads:1\nNumColumns:{columns}\nNumRows:{rows}\n"
        f"BatchWidth:{batch}\nCheckpointCellNumColumns:{cell[0]}\nCheckpointCellNumRows:{cell[1]}\n"
    )


def frames(path):
    """For each frame: the header without its extremes, then the extremes and the values."""
    start = path.read_bytes()[:68]
    if start[0] == WEIGHT_HEADER_SIZE:
        return [(it.header, np.append(it.extremes, it.values)) for it in read_weights(path)]
    return [(start, frame) for frame in read_layer(path)]


class PatchTest(ProgramTest):
    def assert_same_frames(self, folder, expected, count=None):
        """Compares all frames of all files, or the last `count` of them."""
        paths = sorted((self.folder / expected).glob("*.pvp"))
        assert paths
        for path in paths:
            found, wanted = frames(self.folder / folder / path.name), frames(path)
            wanted = wanted[-count:] if count else wanted
            found = found[-count:] if count else found
            assert [h for h, _ in found] == [h for h, _ in wanted], path.name
            for (_, these), (_, those) in zip(found, wanted, strict=True):
                assert these.tobytes() == those.tobytes(), path.name

    def check_blocks(self, volume):
        self.write("net.params", network(volume))
        self.succeed("-p net.params -t 1 -o serial")
        resume = "CheckpointReadDirectory:saved/Checkpoint2\n"
        self.write("grid.txt", blocks(3, 2, 1, (3, 1)))
        self.succeed("grid.txt", ranks=6)
        self.succeed("merge output merged")
        self.assert_same_frames("merged", "serial")

        whole = snapshot(self.folder / "output", ["*.pvp"])
        self.write("again.txt", blocks(3, 2, 1, (3, 1)) + resume)
        self.succeed("again.txt", ranks=6)
        self.assert_same_files(snapshot(self.folder / "output", ["*.pvp"]), whole)

        self.write("other.txt", blocks(2, 1, 2, (1, 1)) + resume + "OutputPath:moved\n")
        self.succeed("other.txt", ranks=4)
        self.succeed("merge moved moved-merged")
        self.assert_same_frames("moved-merged", "serial", count=2)

    def test_blocks_merge_and_resume_on_any_layout(self):
        self.check_blocks(volume=False)

    def test_so_do_volumes(self):
        self.check_blocks(volume=True)

    def test_threads_change_no_byte(self):
        self.write("net.params", network())
        self.succeed("-p net.params -t 1 -o one")
        self.succeed("-p net.params -t 5 -o five")
        found, expected = (snapshot(self.folder / name, ["*.pvp"]) for name in ("five", "one"))
        self.assert_same_files(found, expected)

    def test_copies_of_a_kernel_deliver_as_the_kernel_does(self):
        def pair(weights):
            return (
                column("nz = 4;")
                + layer("Pre", "nyScale = 0.5; nf = 70; mirrorBCflag = true;")
                + layer("Post", "nxScale = 0.5; nzScale = 0.5; nf = 19; phase = 1;")
                + conn("HyPerConn", "W", "Pre", "Post", f"nxp = 4; nyp = 6; nzp = 2; {weights}")
            )

        from_file = 'weightInitType = "FileWeight"; initWeightsFile = "kernels.pvp";'
        self.write("shared.params", pair(f"{RANDOM} {FIXED} writeStep = 100;"))
        self.write(
            "own.params", pair(f"sharedWeights = false; {from_file} {FIXED} writeStep = -1;")
        )
        self.succeed("-p shared.params -o shared")
        (self.folder / "shared/W.pvp").rename(self.folder / "kernels.pvp")
        self.succeed("-p own.params -o own")
        self.succeed("diff own/Post.pvp shared/Post.pvp --tolerance 1e-5")  # they round differently

    def test_a_patch_out_of_a_broadcast_layer_covers_the_post_layer(self):
        self.write("net.params", network())
        self.refuse("-p net.params --set Out.nxp=3", "Out", "nxp is 3", "must be 6")
        self.refuse("-p net.params --set In.nyp=2", "In", "nyp is 2", "must be 1")

    def test_a_plastic_clone_needs_an_original_that_can_learn(self):
        late = conn("PlasticCloneConn", "Late", "Coarse", "Fine", 'originalConnName = "Back";')
        self.write("net.params", network() + late)
        self.refuse("-p net.params", "Late", "FeedbackConn", "must name a HyPerConn")


def test_a_change_into_a_broadcast_layer_is_divided_by_its_active_pre_neurons(program):
    settings = f"nxp = 1; nyp = 1; {RANDOM} {LEARNS} {PLAIN}"
    program.write(
        "net.params",
        column("")
        + layer("Pre", "nf = 5;")
        + layer("Post", "broadcastFlag = true; nf = 4; phase = 1;")
        + conn("HyPerConn", "In", "Pre", "Post", settings),
    )
    program.succeed("-p net.params -t 1")
    output = program.folder / "output"
    pre, post = (
        np.reshape(read_layer(output / f"{name}.pvp")[2:4], (2, -1)) for name in ("Pre", "Post")
    )
    before, after = (np.ravel(it.values) for it in read_weights(output / "In.pvp")[:2])
    active = np.count_nonzero(pre, axis=0)
    assert set(active) == {0, 1, 2}
    assert post.any()
    expected = 0.005 * pre.T @ post / np.maximum(1, active)[:, None]
    assert np.abs(after - before - expected.ravel()).max() < 1e-7
