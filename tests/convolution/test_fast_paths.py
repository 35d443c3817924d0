"""The methods that only large networks take give the results of the plain ones, repeatably."""

import csv
import re
import struct

from pytest import approx

from support.program import dense_frames, snapshot
from support.training import Network, TrainingTest, exported

# Its tiles are no multiples of a Winograd tile's four rows.
LCA = """\
HyPerCol "column" = {
    nx = 56; ny = 108; nbatch = 2; stopTime = 6; randomSeed = 31641439;
    outputPath = "output"; lastCheckpointDir = "last";
};
ConstantLayer "Input" = { nf = 3; InitVType = "UniformRandomV"; minV = -1; maxV = 1; };
HyPerLayer "Error" = { nf = 3; phase = 1; InitVType = "ZeroV"; mirrorBCflag = true; };
HyPerLCALayer "Code" = {
    nxScale = 0.5; nyScale = 0.5; nf = 19; phase = 2; InitVType = "ZeroV"; sparseLayer = true;
    VThresh = 0.05; AMin = 0; AShift = 0.05; timeConstantTau = 10; writeStep = -1;
};
HyPerLayer "Recon" = { nf = 3; phase = 3; InitVType = "ZeroV"; };
HyPerLayer "Plain" = { nxScale = 0.5; nyScale = 0.5; nf = 19; phase = 2; InitVType = "ZeroV"; };
CloneVLayer "V" = { nxScale = 0.5; nyScale = 0.5; nf = 19; phase = 3; originalLayerName = "Code"; };
IdentConn "InputToError" = { channelCode = 0; };
IdentConn "ReconToError" = { channelCode = 1; };
HyPerConn "CodeToRecon" = {
    channelCode = 0; nxp = 8; nyp = 8; weightInitType = "UniformRandomWeight"; wMinInit = -1;
    normalizeMethod = "normalizeL2"; weightUpdatePeriod = 2; dWMax = 1; writeStep = -1;
};
TransposeConn "ErrorToCode" = { channelCode = 0; originalConnName = "CodeToRecon"; };
TransposeConn "ErrorToPlain" = { channelCode = 0; originalConnName = "CodeToRecon"; };
"""


class SparseCoding(TrainingTest):
    def run_lca(self, place, flags="-t 1", ranks=1):
        folder = self.write(f"{place}/lca.params", LCA).parent
        self.said = self.succeed(f"-p lca.params {flags}", ranks=ranks, folder=folder)
        return folder / "output"

    def test_1d_winograd_delivers_what_gather_does_as_the_weights_learn(self):
        # With no memory and no feedback, V is the drive.
        output = self.run_lca(".", "--set Code.timeConstantTau=1e-9 --set Code.selfInteract=false")
        found, expected = dense_frames(output / "V.pvp"), dense_frames(output / "Plain.pvp")
        assert found != expected, "both took the same way"
        for one, other in zip(found[2:], expected[2:], strict=True):
            self.assert_close(one, other)

    def test_threads_and_a_resume_change_nothing(self):
        expected = snapshot(self.run_lca("one"), ("*.pvp",))
        self.run_lca("three", "-t 3 --set column.stopTime=3")
        self.assert_same_files(snapshot(self.run_lca("three", "-t 5 -r"), ("*.pvp",)), expected)

    def test_rows_that_are_updated_before_the_halo_arrives_do_not_need_it(self):
        expected = dense_frames(self.run_lca("one") / "V.pvp")[-1]
        for rows in (2, 3):
            output = self.run_lca(f"rows{rows}", f"-t 2 -rows {rows}", rows)
            self.assert_close(dense_frames(output / "V.pvp")[-1], expected)

    def test_the_profile_counts_each_groups_work(self):
        output = self.run_lca(".", "-t 1 -rows 2 --profile", 2)
        text = (output.parent / "last/timers.txt").read_text()
        rows = {row["object"]: row for row in csv.DictReader(text.splitlines())}
        products = 6 * 2 * 28 * 27 * 19 * 8 * 8 * 3
        assert float(rows["ErrorToCode"]["gflop"]) == approx(2 * products / 1e9, abs=5e-6)
        assert float(rows["Code"]["waiting_seconds"]) > 0
        for name in ("Code", "ErrorToCode", "output", "checkpoints"):
            assert float(rows[name]["seconds"]) > 0
        shares = re.findall(r"^\w+ .* ([\d.]+)% ", self.said, re.M)
        assert len(shares) == len(rows)
        assert sum(map(float, shares)) == approx(100, abs=1)

    def test_a_decaying_potential_skips_the_denormals(self):
        self.write(
            "decay.params",
            """HyPerCol "column" = { nx = 4; ny = 8; stopTime = 30; outputPath = "output";
                                     lastCheckpointDir = "last"; };
            LeakyIntegrator "Leak" = { valueV = 1e-30; integrationTime = 1; };""",
        )
        self.succeed("-p decay.params -t 3")
        values = {
            value for frame in dense_frames(self.folder / "output/Leak.pvp") for value in frame
        }
        (smallest_normal,) = struct.unpack("<f", struct.pack("<I", 1 << 23))
        assert 0 in values
        assert smallest_normal <= min(values - {0}) < 3 * smallest_normal


NARROW = """\
HyPerCol "column" = {
    nx = 88; ny = 12; stopTime = 2; randomSeed = 31641439;
    outputPath = "output"; lastCheckpointDir = "last";
};
ConstantLayer "In" = { nf = 2; InitVType = "UniformRandomV"; mirrorBCflag = true; };
HyPerLayer "Out" = { nxScale = 0.5; nf = 2; phase = 1; };
HyPerConn "InToOut" = {
    channelCode = 0; nxp = 3; nyp = 3; numAxonalArbors = 2; plasticityFlag = false;
    weightInitType = "UniformRandomWeight"; normalizeMethod = "none";
};
"""


class FewFeatures(TrainingTest):
    def test_pixels_that_share_a_vector_get_the_same_bits_as_alone(self):
        self.write("narrow.params", NARROW)
        self.succeed("-p narrow.params -o together")
        # Tiles that are 11 wide cannot be cut into groups.
        self.succeed("-p narrow.params -o alone -columns 4", ranks=4)
        together, alone = (
            dense_frames(self.folder / f"{run}/Out.pvp") for run in ("together", "alone")
        )
        assert min(together[-1]) > 0
        assert together == alone


def convolutions(depth):
    """With a depth of 9 the kernels have the same weights between zeros, and are taken directly.

    The first convolution takes Winograd's narrow variant and sets its layer's potential. The second
    takes the wide variant, and must deliver, since it inhibits.
    """
    network = Network((12, 20, 24), batch=2, steps=2)
    network.samples("input", 4)
    network.samples("target", 2, None)
    network.layer("wide", 55, activation="tanh")
    network.layer("block", 18, 2, activation="tanh")
    network.layer("output", 2, None)
    network.conv("input", "wide")
    network.conv("wide", "block", maxPoolSize=2, channelCode=1)
    network.dense("block", "output")
    network.train(learningRate=0.001)
    network.show("block")
    for name in ("input_wide", "wide_block") if depth == 9 else ():
        shape, values = network.arrays[f"{name}_W"]
        zeros = [0.0] * len(values)
        network.arrays[f"{name}_W"] = ((9, *shape[1:]), zeros + values + zeros)
        network[name]["nzp"] = 9
    return network


class Convolution(TrainingTest):
    def test_winograd_and_blocks_train_like_the_direct_method(self):
        runs = []
        for depth in (3, 9):
            network = convolutions(depth)
            network["column"]["stopTime"] = 1
            runs.append(self.run_network(network, str(depth)))
        found, expected = (dense_frames(run / "output/block.pvp")[0] for run in runs)
        assert found != expected, "both took the same way"
        self.assert_close(found, expected)
        found, expected = map(exported, runs)
        for name in ("input_wide", "wide_block"):
            third = len(found[f"{name}_W"][1])
            self.assert_close(found[f"{name}_W"][1], expected[f"{name}_W"][1][third:-third])
            self.assert_close(found[f"{name}_bias"][1], expected[f"{name}_bias"][1])

    def test_winograd_keeps_its_bytes_where_ranks_cut_its_tiles(self):
        """The layers wrap around, and their sizes are no multiples of a tile."""
        network, files = Network((18, 22, 26), batch=1, steps=2), ("*.npy", "*.csv")
        network.samples("input", 4)
        network.samples("target", 8, 2)
        for name, features, shrink in ("fine", 24, 1), ("coarse", 24, 2), ("again", 24, 1):
            network.layer(name, features, shrink, activation="tanh", periodicBCflag=True)
        network.layer("output", 8, 2)
        network.conv("input", "fine")
        network.conv("fine", "coarse", stride=2)
        network.transposed("coarse", "again", stride=2, padding=1)
        network.conv("again", "output", nxp=5, nyp=5, maxPoolSize=2)
        network.train(learningRate=0.01)
        one = snapshot(self.run_network(network, "one", "-t 1") / "output", files)
        for flags, ranks in ("-t 7", 1), ("-t 1 -planes 2 -columns 3", 6):
            other = self.run_network(network, str(ranks), flags, ranks)
            self.assert_same_files(snapshot(other / "output", files), one)
