"""Clones in the cases that PetaVision gets wrong."""

import re
import statistics

from pytest import approx

from support.groups import column, conn, group
from support.program import ProgramTest, dense_frames, printed_settings
from support.pvp_files import read_weights

UNIT = {"nxp": 1, "nyp": 1, "weightInitType": "UniformWeight", "normalizeMethod": "none"}
LAYERS = "".join(
    group("ConstantLayer", name, valueV=value) for name, value in (("Zero", 0), ("One", 1))
)


class BorrowedWeights(ProgramTest):
    def test_the_chance_of_release_counts_dt(self):
        network = LAYERS + group("HyPerLayer", "Out", phase=1)
        network += conn(
            "HyPerConn", "Zero", "Out", "Own", plasticityFlag=False, weightInit=1, **UNIT
        )
        chancy = {"originalConnName": "Own", "pvpatchAccumulateType": "stochastic"}
        network += conn("CloneConn", "One", "Out", **chancy)
        self.write("p.params", column(1, dt=0.25, randomSeed=12345678) + network)
        assert "leaves dt out" in self.succeed("-p p.params -t 1")
        frames = dense_frames(self.folder / "output/Out.pvp")[2:]
        assert statistics.mean(map(statistics.mean, frames)) == approx(0.25, abs=0.05)

    def test_a_plastic_clone_learns_with_the_delay_of_its_original(self):
        learning = {"dWMax": 1, "weightUpdatePeriod": 1, "delay": 2}
        network = LAYERS + conn("HyPerConn", "Zero", "One", "Own", **learning, **UNIT)
        network += conn("PlasticCloneConn", "One", "One", originalConnName="Own")
        self.write("p.params", column(3) + network)
        assert "too little of a PlasticCloneConn" in self.succeed("-p p.params -t 1")
        frames = read_weights(self.folder / "output/Own.pvp")
        assert [frame.values.item() for frame in frames] == [0, 0, 1, 2]

    def test_a_checkpoint_may_lack_the_history_that_only_a_plastic_clone_needs(self):
        learning = {"dWMax": 1, "weightUpdatePeriod": 1, "delay": 2}
        network = LAYERS + conn("HyPerConn", "Zero", "One", "Own", **learning, **UNIT)
        network += conn("PlasticCloneConn", "One", "One", originalConnName="Own")
        self.write("p.params", column(3) + network)
        self.succeed("-p p.params -t 1")
        (self.folder / "last/hypercol.manifest").unlink()
        self.write("last/One_Delays.pvp", (self.folder / "last/One_A.pvp").read_bytes())
        resume = "-p p.params -t 1 -c last --set column.stopTime=4"
        assert "has 1 of 3 delay levels" in self.succeed(resume)
        frames = read_weights(self.folder / "output/Own.pvp")
        assert [frame.values.item() for frame in frames] == [0, 0, 1, 2, 3]

    def test_an_endless_write_step_is_printed_as_a_number(self):
        network = conn("HyPerConn", "Zero", "One", "Own", plasticityFlag=False, **UNIT)
        self.write("p.params", column() + LAYERS + network)
        self.succeed("-p p.params -n --set Own.writeStep=infinity")
        printed = printed_settings(self.folder / "output/pv.params")["Own.writeStep"]
        assert re.search(r"^3\.40282\d*e\+38$", printed)
