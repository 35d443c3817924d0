"""Values that stop being finite end the run, and an LCA that cannot converge gets a warning."""

import re

import numpy as np
import pytest

from support.program import LCA, snapshot, write_lca

PLAIN_LCA = LCA[: LCA.index("ColumnEnergyProbe")]
UNSTABLE = "--set V1.timeConstantTau=0.5 --set column.stopTime=400"
COLUMN = """HyPerCol "column" = {
    nx = 4; ny = 4; stopTime = 9; checkpointWrite = true; checkpointWriteDir = "saved";
};
NpyLayer "In" = { nf = 1; inputPath = "x.npy"; };
"""
FIXED = 'weightInitType = "UniformWeight"; normalizeMethod = "none"; nxp = 1; nyp = 1;'


def write_case(program, groups, last_pixel):
    """The last pixel, which is on the last rank, takes these values from step 3 on."""
    samples = np.ones((9, 4, 4, 1), "f4")
    samples[2 : 2 + len(last_pixel), 3, 3, 0] = last_pixel
    np.save(program.folder / "x.npy", samples)
    program.write("case.params", COLUMN + groups)


def saved_steps(program):
    return sorted(int(path.name[10:]) for path in program.folder.glob("saved/Checkpoint*"))


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_an_input_file_is_named(program, value):
    write_case(program, "", [value])
    program.refuse("-p case.params", "In: inputPath: x.npy, sample 2", "NaN or infinity")
    assert saved_steps(program) == [0, 1, 2]


@pytest.mark.parametrize(("flags", "ranks"), [("-t 1", 1), ("-t 3", 1), ("-t 1 -rows 2", 2)])
def test_a_potential_behind_a_threshold_is_found_in_its_step(program, flags, ranks):
    groups = """ANNLayer "Hidden" = { nf = 1; phase = 1; VThresh = 0; AMin = 0; };
    RescaleConn "InToHidden" = { channelCode = 1; scale = 1e10; };"""
    write_case(program, groups, [1e30])
    flags += " --set column.checkpointWriteStepInterval=100"
    words = ("Hidden: the run has diverged at step 3", "Hidden_V is NaN or infinite")
    program.refuse(f"-p case.params {flags}", *words, ranks=ranks)


def test_the_first_object_is_named_although_a_lower_rank_has_only_a_later_one(program):
    groups = """HyPerLayer "Whole" = { nf = 1; phase = 2; broadcastFlag = true; };
    HyPerLayer "First" = { nf = 1; phase = 1; };
    RescaleConn "InToFirst" = { channelCode = 0; scale = 1e10; };
    DenseConn "FirstToWhole" = { channelCode = 0; };"""
    write_case(program, groups, [1e30])
    flags = "-p case.params -t 1 -rows 2 --set column.errorOnNotANumber=true"
    program.refuse(flags, "First: the run has diverged at step 3", ranks=2)


def test_a_change_that_waits_to_be_applied_is_found(program):
    groups = f"""HyPerLayer "Out" = {{ nf = 1; phase = 1; }};
    IdentConn "InToOut" = {{ channelCode = 0; }};
    HyPerConn "Slow" = {{ preLayerName = "In"; postLayerName = "Out"; channelCode = -1; {FIXED}
        dWMax = 1; weightUpdatePeriod = 1; immediateWeightUpdate = false; }};"""
    write_case(program, groups, [1e30])
    program.refuse("-p case.params", "diverged at step 3", "Slow_dW", "lower dWMax of Slow")
    assert saved_steps(program) == [0, 1, 2]


def test_initial_values_are_refused_before_any_output(program):
    groups = """ConstantLayer "Huge" = { nf = 1; InitVType = "UniformRandomV";
        minV = -3e38; maxV = 3e38; };"""
    write_case(program, groups, [])
    program.refuse("-p case.params", "Huge: the run has diverged at step 0", "initial values")
    assert not (program.folder / "output/In.pvp").exists()


def test_the_ends_of_the_range_are_finite(program):
    write_case(program, 'ConstantLayer "Edge" = { nf = 1; valueV = -infinity; };', [3e38])
    program.succeed("-p case.params")
    assert saved_steps(program)[-1] == 9


@pytest.mark.parametrize("learning", ["plasticityFlag=false", "dWMax=1e-12"])
def test_an_unstable_lca_keeps_the_last_checkpoint_and_is_told_of_tau(program, learning):
    write_lca(program, PLAIN_LCA)
    flags = f"-p lca.params -t 1 --set Dictionary.{learning}"
    program.succeed(flags)
    sound = snapshot(program.folder / "last")
    said = program.refuse(f"{flags} -r {UNSTABLE}", "raise timeConstantTau of V1")
    assert "lower dWMax" not in said
    program.assert_same_files(snapshot(program.folder / "last"), sound)


@pytest.mark.parametrize(
    ("params", "flags", "ranks"), [(LCA, "", 1), (PLAIN_LCA, "", 1), (PLAIN_LCA, "-rows 2", 2)]
)
def test_a_run_that_ends_huge_but_finite_keeps_the_last_checkpoint(program, params, flags, ranks):
    write_lca(program, params)
    flags += " -p lca.params -t 1 --set Dictionary.plasticityFlag=false"
    program.succeed(f"{flags} --set column.stopTime=10", ranks=ranks)
    sound = snapshot(program.folder / "last")
    unstable = "--set V1.timeConstantTau=0.5 --set column.stopTime=110"
    said = program.succeed(f"{flags} -r {unstable}", ranks=ranks)
    assert "its state goes to last.blown-up-1" in said
    assert "timestep = 110" in (program.folder / "last.blown-up-1/timeinfo.txt").read_text()
    program.assert_same_files(snapshot(program.folder / "last"), sound)
    assert "Resuming at t = 10 " in program.succeed(f"{flags} -r", ranks=ranks)


def test_the_code_of_huge_input_has_not_blown_up(program):
    groups = """HyPerLCALayer "V1" = { nf = 1; phase = 1; timeConstantTau = 2; };
    IdentConn "InToV1" = { channelCode = 0; };"""
    write_case(program, groups, [1e12] * 7)
    assert "blown up" not in program.succeed("-p case.params")
    assert saved_steps(program)[-1] == 9


def test_weights_too_large_to_square_are_not_saved(program):
    write_lca(program, PLAIN_LCA.replace("normalizeL2", "none"))
    flags = "-p lca.params -t 1 --set Dictionary.dWMax=1e22 --set column.stopTime=10"
    program.refuse(
        f"{flags} --set V1.timeConstantTau=200", "Dictionary: ", "the weights are", "lower dWMax"
    )
    assert not (program.folder / "last/timeinfo.bin").exists()


def test_a_code_too_large_to_square_is_not_saved(program):
    write_lca(program, PLAIN_LCA)
    flags = "-p lca.params --set Dictionary.strength=4 --set Dictionary.plasticityFlag=false"
    program.refuse(f"{flags} --set V1.timeConstantTau=4", "V1: ", "step 40", "too large to square")
    assert not (program.folder / "last/timeinfo.bin").exists()


@pytest.mark.parametrize("tau", [10, 14])
def test_an_energy_that_oscillates_gets_a_warning(program, tau):
    write_lca(program, LCA.replace("plasticityFlag = true", "plasticityFlag = false"))
    flags = "-p lca.params -t 1 --set Input.displayPeriod=100 --set column.stopTime=99"
    said = program.succeed(f"{flags} --set V1.timeConstantTau={tau} --set Dictionary.strength=4")
    assert re.search(r"warning: .*Energy: the energy oscillates.*raise timeConstantTau", said)


@pytest.mark.parametrize("period", [1, 2, 3, 100])
def test_changes_of_picture_and_an_adaptive_step_are_no_oscillation(program, period):
    steps = """AdaptiveTimeScaleProbe "Steps" = { targetName = "Energy"; triggerLayerName = "Input";
        baseMin = 0.5; baseMax = 0.55; tauFactor = 0.05; growthFactor = 0.03;
        textOutputFlag = false; };"""
    write_lca(program, LCA + steps)
    flags = f"--set Input.displayPeriod={period} --set V1.adaptiveTimeScaleProbe=Steps"
    flags += " --set V1.InitVType=ZeroV --set column.stopTime=300"
    assert "warning" not in program.succeed(f"-p lca.params -t 1 {flags}")


@pytest.mark.parametrize(("steps", "time"), [(15, 15), (200, 80)])
def test_a_code_that_is_all_zero_gets_one_warning(program, steps, time):
    write_lca(program, PLAIN_LCA)
    said = program.succeed(f"-p lca.params --set V1.VThresh=99 --set column.stopTime={steps}")
    assert set(re.findall(r"V1: its code is all zero at t = (\d+); lower VThresh", said)) == {
        str(time)
    }
