"""Initialisers and normalisers where a rank holds only some patches, or only a part of each."""

import math
import statistics

import numpy as np
from pytest import approx

from support.groups import BROADCAST, column, conn, group, shaped
from support.program import ProgramTest, snapshot
from support.pvp_files import read_weights

LAYERS = "".join(
    group("ConstantLayer", name, InitVType="UniformRandomV", writeStep=-1, **shaped(scale, nf))
    for name, scale, nf in (("Whole", BROADCAST, 3), ("Code", 0.5, 3), ("Image", 1, 2))
)
SIZES = {
    "normalizeL2": lambda unit: math.hypot(*unit),
    "normalizeMax": max,
    "normalizeSum": sum,
    "normalizeContrastZeroMean": lambda unit: statistics.pstdev(unit) + abs(sum(unit)) / len(unit),
}


def weights(name, pre, post, method, **settings):
    start = {"weightInitType": "GaussianRandomWeight", "wGaussMean": 0.5, "wGaussStdev": 1}
    fixed = {"channelCode": -1, "plasticityFlag": False, "sharedWeights": False}
    settings = {**start, **fixed, "numAxonalArbors": 2, "strength": 3, **settings}
    return conn("HyPerConn", pre, post, name, normalizeMethod=method, **settings)


def member(name, pre, post, head, **settings):
    return weights(name, pre, post, "normalizeGroup", normalizeGroupName=head, **settings)


class Normalizers(ProgramTest):
    def units(self, name):
        """Each pre neuron's weights over all arbors, in the last frame."""
        arbors = read_weights(self.folder / f"output/{name}.pvp")[-1].values
        return list(map(tuple, np.hstack(arbors).tolist()))

    def run_on_layouts(self, network, names):
        self.write("p.params", column(randomSeed=12345678) + LAYERS + network)
        found = []
        for flags, ranks in (("-t 1", 1), ("-t 3", 1), ("-t 1 -rows 2 -columns 2", 4)):
            self.succeed(f"-p p.params {flags}", ranks=ranks)
            found.append({name: self.units(name) for name in names})
        assert found[2] == found[1] == found[0]
        return found[0]

    def test_a_broadcast_patch_spans_ranks_and_members(self):
        network = ""
        for method in SIZES:
            network += member(f"{method}Flat", "Whole", "Whole", method)
            network += weights(method, "Whole", "Image", method)
        options = {"rMinX": 2, "rMinY": 1, "normalize_cutoff": 0.2}
        network += weights("Hole", "Whole", "Image", "normalizeSum", **options)
        found = self.run_on_layouts(network, ["Hole", *SIZES, *(f"{m}Flat" for m in SIZES)])
        for method, size in SIZES.items():
            for cut, whole in zip(found[method], found[f"{method}Flat"], strict=True):
                assert size(cut + whole) == approx(3, abs=5e-5), method
        for unit in found["Hole"]:
            centre = [unit[(y * 16 + x) * 2] for y in (3, 4) for x in range(6, 10)]
            assert centre == [0] * 8
            assert sum(unit) == approx(3, abs=5e-5)

    def test_members_with_halos_of_different_widths(self):
        network = member("Wide", "Code", "Code", "Head", nxp=5, nyp=3)
        network += weights("Head", "Code", "Image", "normalizeL2", nxp=2, nyp=2)
        found = self.run_on_layouts(network, ["Wide", "Head"])
        for y, x in ((1, 2), (1, 3), (2, 4), (2, 5)):  # whose patches lie inside the layers
            unit = found["Head"][(y * 8 + x) * 3] + found["Wide"][((y + 1) * 12 + x + 2) * 3]
            assert math.hypot(*unit) == approx(3, abs=5e-6)

    def test_a_fixed_head_follows_a_member_that_learns_also_across_a_resume(self):
        shared = {"sharedWeights": True, "nxp": 2, "nyp": 2}
        learning = {"plasticityFlag": True, "dWMax": 1, "weightUpdatePeriod": 1}
        network = LAYERS + weights("Head", "Code", "Image", "normalizeL2", **shared)
        network += member("Learner", "Code", "Image", "Head", **shared, **learning)
        lean = {"randomSeed": 12345678, "suppressNonplasticCheckpoints": True}
        lean.update(checkpointWrite=True, checkpointWriteDir="saved", checkpointWriteStepInterval=2)
        self.write("p.params", column(4, **lean) + network)
        self.succeed("-p p.params -t 1")
        head, learner = self.units("Head"), self.units("Learner")
        for fixed, learned in zip(head, learner, strict=True):
            assert math.hypot(*fixed, *learned) == approx(3, abs=5e-6)
        self.succeed("-p p.params -t 1 -c saved/Checkpoint2")
        assert (self.units("Head"), self.units("Learner")) == (head, learner)

    def test_fixed_weights_that_a_checkpoint_leaves_out_are_normalised_again(self):
        network = LAYERS + weights("Head", "Code", "Image", "normalizeL2", nxp=2, nyp=2)
        network += member("Member", "Code", "Image", "Head", nxp=2, nyp=2)
        copied = {"originalConnName": "Head", "normalizeMethod": "normalizeMax", "channelCode": -1}
        network += conn("CopyConn", "Code", "Image", "Copy", **copied)
        lean = {"randomSeed": 12345678, "suppressNonplasticCheckpoints": True}
        lean.update(checkpointWrite=True, checkpointWriteDir="saved", checkpointWriteStepInterval=2)
        self.write("p.params", column(4, **lean) + network)
        self.succeed("-p p.params -t 1")
        unbroken = snapshot(self.folder / "output", ["*.pvp"])
        log = self.succeed("-p p.params -t 1 -c saved/Checkpoint2")
        assert "resumes with raw weights" in log
        self.assert_same_files(snapshot(self.folder / "output", ["*.pvp"]), unbroken)

    def test_a_copy_that_is_not_normalised_at_the_start_stays_raw(self):
        patch = {"nxp": 2, "nyp": 2, "weightInitType": "UniformWeight", "weightInit": 2}
        network = LAYERS + weights("Head", "Code", "Image", "normalizeL2", **patch)
        late = {
            "normalizeMethod": "normalizeMax",
            "normalizeOnInitialize": False,
            "channelCode": -1,
        }
        network += conn("CopyConn", "Code", "Image", "Copy", originalConnName="Head", **late)
        self.write("p.params", column(2) + network)
        assert "copies again in step 1" in self.succeed("-p p.params -t 1")
        assert {weight for unit in self.units("Copy") for weight in unit} == {2}

    def test_refusals(self):
        patch = {"nxp": 1, "nyp": 1}
        head = weights("Head", "Code", "Code", "normalizeL2", **patch)
        for culprit, settings, word in (
            (("Code", "Code"), {"sharedWeights": True}, "sharedWeights"),
            (("Code", "Code"), {"numAxonalArbors": 1}, "numAxonalArbors"),
            (("Image", "Image"), {}, "number of patches"),
            (("Whole", "Whole"), {}, "broadcastFlag"),
        ):
            with self.subTest(word):
                network = member("Culprit", *culprit, "Head", **patch, **settings) + head
                self.write("p.params", column() + LAYERS + network)
                self.refuse("-p p.params -n", "Culprit", "normalizeGroupName", word)
