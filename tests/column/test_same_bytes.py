"""Columns large enough for the methods and blocks that test_all_types.py does not reach."""

import random

import pytest

from support.all_types import FIXED, RANDOM
from support.groups import conn, group
from support.layouts import Layout, SameBytes, random_layouts
from support.sample_files import dense_pvp

SIGNED = {**RANDOM, "wMinInit": -0.2}
HEBBIAN = {**SIGNED, "dWMax": 0.01, "weightUpdatePeriod": 1, "normalizeMethod": "normalizeL2"}
SOFT = {"VThresh": 0.2, "AMin": 0, "AShift": 0.2}
CHANCY = {"pvpatchAccumulateType": "stochastic", **FIXED, **SIGNED}
OWN = {"sharedWeights": False}


def column(steps, **size):
    saving = {"checkpointWrite": True, "checkpointWriteDir": "saved"}
    run = {"stopTime": steps, "randomSeed": 12345678, "checkpointWriteStepInterval": steps // 2}
    return group("HyPerCol", "column", progressInterval=steps, **size, **saving, **run)


def layer(name, phase, nf, scale=1, keyword="HyPerLayer", **settings):
    shape = {"nxScale": scale, "nyScale": scale} if scale else {"broadcastFlag": True}
    settings = {"nf": nf, "phase": phase, "InitVType": "UniformRandomV", **shape, **settings}
    return group(keyword, name, **settings)


def methods(depth):
    def patch(side, deep=3):
        return {"nxp": side, "nyp": side, "nzp": deep if depth > 1 else 1}

    yield column(4, nx=44, ny=76 if depth == 1 else 22, nz=depth, nbatch=2)
    yield layer("In", 0, 3, keyword="ConstantLayer", minV=-1, mirrorBCflag=True)
    # Winograd's tiles, of which the last is cut short; scatter; Hebb's rule in one block.
    lca = {"keyword": "HyPerLCALayer", "timeConstantTau": 5, "sparseLayer": True, **SOFT}
    yield layer("Code", 1, 40, 0.5, **lca)
    yield layer("Error", 2, 3, valueBC=0.1)
    yield conn("HyPerConn", "Code", "Error", channelCode=1, **patch(8), **HEBBIAN)
    yield conn("IdentConn", "In", "Error")
    yield conn("TransposeConn", "Error", "Code", originalConnName="Code_Error", delay=1)
    yield conn("PlasticCloneConn", "Code", "In", originalConnName="Code_Error", channelCode=-1)
    # A unit cell, and pixels that share a vector in a patch that is taken in parts.
    yield layer("Cell", 3, 2, 0.5)
    yield conn("HyPerConn", "Error", "Cell", numAxonalArbors=2, delay=1, **patch(3), **HEBBIAN)
    yield layer("Wide", 0, 160, 0.5, keyword="ConstantLayer", writeStep=-1)
    yield layer("Narrow", 1, 1, 0.5)
    yield conn("HyPerConn", "Wide", "Narrow", **patch(7, 1), **FIXED, **SIGNED)
    # To, from and between broadcast layers, with weights that are shared or not.
    yield layer("Whole", 3, 19, None, keyword="ANNLayer", VThresh=0)
    yield layer("Next", 4, 5, None)
    yield layer("Back", 4, 3)
    yield conn("HyPerConn", "Error", "Whole", numAxonalArbors=2, **patch(1, 1), **HEBBIAN, **OWN)
    yield conn("HyPerConn", "Cell", "Whole", delay=1, **patch(1, 1), **HEBBIAN)
    yield conn("HyPerConn", "Whole", "Next", **HEBBIAN)
    yield conn("HyPerConn", "Whole", "Back", **HEBBIAN)
    yield conn("HyPerConn", "Whole", "Back", "Cut", **HEBBIAN, **OWN)
    yield conn("TransposeConn", "Back", "Whole", originalConnName="Cut")
    # Hebb's rule in several blocks.
    yield conn("HyPerConn", "Cell", "Back", **patch(4, 1), **HEBBIAN)
    yield conn("HyPerConn", "In", "Back", normalizeDw=False, **patch(3, 1), **HEBBIAN)
    # Stochastic release in stripes, and to a broadcast layer from either side.
    yield layer("Noisy", 1, 2)
    yield layer("Heard", 1, 3, None)
    yield conn("HyPerConn", "In", "Noisy", **patch(5), **CHANCY)
    yield conn("HyPerConn", "In", "Heard", **patch(1, 1), **CHANCY)
    listening = {"updateGSynFromPostPerspective": True, **CHANCY}
    yield conn("HyPerConn", "Noisy", "Heard", **patch(1, 1), **listening)
    # Sums and extremes of whole layers.
    for rule in ("maxmin", "l2"):
        yield group(
            "RescaleLayer", rule, nf=3, phase=5, originalLayerName="Error", rescaleMethod=rule
        )
    yield conn("PoolingConn", "Error", "Heard", pvpatchAccumulateType="avgpooling", **patch(1, 1))
    # A group whose members have halos of two widths.
    yield conn("HyPerConn", "Cell", "Narrow", **patch(3), **HEBBIAN, **OWN)
    member = {"normalizeMethod": "normalizeGroup", "normalizeGroupName": "Cell_Narrow"}
    yield conn("HyPerConn", "Cell", "Narrow", "Member", **patch(5), **HEBBIAN | member, **OWN)
    # The energy's own bytes reach the checkpoint through the time scales.
    yield group("ColumnEnergyProbe", "Energy", probeOutputFile="Energy.txt")
    term = {"energyProbe": "Energy", "textOutputFlag": False}
    yield group("L2NormProbe", "Squares", targetLayer="Error", maskLayerName="In", **term)
    yield group("L1NormProbe", "Cost", targetLayer="Code", **term)
    yield group("FirmThresholdCostFnProbe", "Firm", targetLayer="Back", VThresh=0.3, **term)
    yield group("AdaptiveTimeScaleProbe", "Pace", targetName="Energy", textOutputFlag=False)


@pytest.mark.parametrize("depth", [1, 3])
def test_every_method_gives_the_one_rank_bytes(program, depth):
    runs = SameBytes(program, {"all.params": "".join(methods(depth))})
    runs.check(Layout((1, 3, 1, 1), (1, 3, 1, 1)))  # halos travel while the inner rows are computed
    *layouts, last = random_layouts(f"methods {depth}", 2, depth, batch=2)
    for layout in layouts:
        runs.check(layout)
    runs.check_resume(last)


def deep_chain():
    """Each layer reads one whose halo has just been sent, and that is finer, coarser or alike."""
    yield column(4, nx=4, ny=24, nz=48, nbatch=2)
    borders = [{}, {"mirrorBCflag": True}, {"valueBC": 0.5}, {"periodicBCflag": True}, {}]
    for phase, scale in enumerate([1, 0.25, 1, 1, 0.5]):
        size = {"nzScale": scale, "sparseLayer": phase == 1}
        yield layer(f"L{phase}", phase, 3, scale, "HyPerLCALayer", **size, **borders[phase])
    for pre, side in enumerate([3, 12, 5, 3, 4]):
        patch = {"nxp": side, "nyp": side, "nzp": side}
        yield conn("HyPerConn", f"L{pre}", f"L{(pre + 1) % 5}", **patch, **FIXED, **SIGNED)


def test_inner_slices_need_no_halo(program):
    runs = SameBytes(program, {"all.params": "".join(deep_chain())})
    for grid in (1, 1, 3, 1), (1, 2, 2, 1):
        runs.check(Layout(grid, grid, 2))


def learning():
    """An LCA with adaptive time scales and the solver, each of which learns its dictionary."""
    seldom = {"writeStep": 1000}
    yield column(6000, nx=10, ny=14, nbatch=2)  # two rows of ranks cut the codes unevenly
    shown = {"inputPath": "frames.pvp", "displayPeriod": 20, "batchMethod": "random"}
    yield group("PvpLayer", "In", nf=1, phase=0, normalizeLuminanceFlag=True, **shown, **seldom)
    yield layer("Error", 1, 1, **seldom)
    lca = {"timeConstantTau": 10, "adaptiveTimeScaleProbe": "Pace", "sparseLayer": True, **SOFT}
    yield layer("Code", 2, 8, 0.5, "HyPerLCALayer", **lca, **seldom)
    yield conn("IdentConn", "In", "Error")
    rule = {"triggerLayerName": "In", "triggerOffset": 1, "dWMax": 0.5, "timeConstantTau": 3}
    atoms = {"nxp": 6, "nyp": 6, "channelCode": 1, **seldom}
    start = {"normalizeMethod": "normalizeL2", "momentumMethod": "viscosity", **SIGNED}
    yield conn("MomentumConn", "Code", "Error", **atoms, **rule, **start)
    yield conn("TransposeConn", "Error", "Code", originalConnName="Code_Error", writeStep=-1)
    yield group("ColumnEnergyProbe", "Energy", probeOutputFile="Energy.txt")
    term = {"energyProbe": "Energy", "textOutputFlag": False}
    yield group("L2NormProbe", "Squares", targetLayer="Error", exponent=2, coefficient=0.5, **term)
    yield group("L1NormLCAProbe", "Cost", targetLayer="Code", **term)
    pace = {"targetName": "Energy", "triggerLayerName": "In", "baseMin": 0.5, "baseMax": 0.6}
    yield group("KneeTimeScaleProbe", "Pace", growthFactor=0.05, textOutputFlag=False, **pace)

    solved = {"inputLayerName": "In", "dictionaryConnName": "Solved_Residual", "lambda": 0.3}
    shape = {"nf": 8, "nxScale": 0.5, "nyScale": 0.5, "phase": 1, "triggerLayerName": "In"}
    yield group("SparseCodeLayer", "Solved", tolerance=0.05, **solved, **shape, **seldom)
    yield layer("Residual", 2, 1, triggerLayerName="In", **seldom)
    yield conn("IdentConn", "In", "Residual")
    yield conn("DictionaryConn", "Solved", "Residual", redrawBelow=0.9, **atoms)


def test_six_thousand_steps_learn_the_same_dictionaries(program):
    draw = random.Random(1)
    frames = [[draw.gauss(0, 1) for _ in range(10 * 14)] for _ in range(50)]
    files = {"all.params": "".join(learning()), "frames.pvp": dense_pvp(frames, 10, 14, 1)}
    runs = SameBytes(program, files)
    runs.check(Layout((1, 2, 1, 1), (1, 1, 1, 1)))
    runs.check_resume(Layout((1, 1, 1, 2)))
