"""The momentum and the adaptive time step of earlier PetaVisions, against their own formulas."""

import math

import numpy as np
import pytest

from support.program import dense_frames, printed_settings

# One weight between two constant neurons, so that each change is dWMax * 2 * 3.
MOMENTUM = """\
HyPerCol "column" = { nx = 1; ny = 1; stopTime = 6; errorOnUnusedParam = true; };
ConstantLayer "Pre" = { valueV = 2; };
ConstantLayer "Post" = { valueV = 3; };
HyPerLayer "Shown" = { phase = 1; };
MomentumConn "PreToPost" = {
    channelCode = -1; nxp = 1; nyp = 1; weightInitType = "UniformWeight"; weightInit = 1;
    normalizeMethod = "none"; weightUpdatePeriod = 1; dWMax = 0.05; momentumDecay = 0.1; RULE
};
CloneConn "PreToShown" = { channelCode = 0; originalConnName = "PreToPost"; };
"""


@pytest.mark.parametrize(
    ("rule", "kept", "share", "decay"),
    [
        ('momentumMethod = "simple"; momentumTau = 0.75;', 0.75, 1, 0.1),
        ('momentumMethod = "viscosity"; momentumTau = 200;', math.exp(-1 / 200), 1, 0.1),
        ('momentumMethod = "viscosity"; momentumTau = 0;', 0, 1, 0.1),
        ('momentumMethod = "alex"; momentumTau = 0.6;', 0.6, 1, 0.005),
        ('momentumMethod = "alex"; timeConstantTau = 0.6;', 0.6, 0.4, 0.005),
        ('momentumMethod = "alex";', 0.9, 0.1, 0.005),
        ('momentumMethod = "simple"; momentumTau = 0.1; timeConstantTau = 0.5;', 0.5, 0.5, 0.1),
    ],
)
def test_old_momentum_learns_what_it_did(program, rule, kept, share, decay):
    program.write("old.params", MOMENTUM.replace("RULE", rule))
    program.succeed("-p old.params -t 1")
    weight, momentum, expected = 1, 0, []
    for _ in range(6):
        expected.append(2 * weight)
        momentum = kept * momentum + share * 0.05 * 6 - decay * weight
        weight += momentum
    shown = np.ravel(dense_frames(program.folder / "output/Shown.pvp"))[1:]
    np.testing.assert_allclose(shown, expected, rtol=2e-6)


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        ('momentumMethod = "simple"; momentumTau = 1;', 'below 1 for "simple"'),
        ('momentumMethod = "alex"; dWMaxDecayInterval = 1; dWMaxDecayFactor = 0.5;', "constant"),
    ],
)
def test_momentum_without_a_modern_form_is_refused(program, rule, advice):
    program.write("old.params", MOMENTUM.replace("RULE", rule))
    program.refuse("-p old.params -n", "old.params:7: PreToPost: ", advice)


# One neuron, whose energy is (2 - V)^2.
ADAPTIVE = """\
HyPerCol "column" = { nx = 1; ny = 1; errorOnUnusedParam = true; STEPS };
ConstantLayer "In" = { valueV = 2; };
HyPerLCALayer "Code" = {
    phase = 1; InitVType = "ZeroV"; timeConstantTau = 20; selfInteract = false;
};
ANNNormalizedErrorLayer "Error" = { phase = 2; };
IdentConn "InToCode" = { channelCode = 0; };
IdentConn "InToError" = { channelCode = 0; };
IdentConn "CodeToError" = { channelCode = 1; };
ColumnEnergyProbe "TimeScales" = { textOutputFlag = false; };
L2NormProbe "Norm" = { targetLayer = "Error"; exponent = 2; energyProbe = "TimeScales"; };
"""
CONTROLLER = """dtAdaptController = "TimeScales"; useAdaptMethodExp1stOrder = true;
    dtScaleMax = 0.6; dtScaleMin = 0.5; dtChangeMax = 0.1; dtMinToleratedTimeScale = 1e-4;"""


@pytest.mark.parametrize(
    ("dt", "growth", "more"),
    [
        (1, 0.2, "dtAdaptFlag = true; dtChangeMin = 0.2;"),
        (0.5, 0.2, "dtChangeMin = 0.2;"),
        (1, 0, ""),
    ],
)
def test_the_old_controller_takes_the_steps_that_it_did(program, dt, growth, more):
    steps = f"dt = {dt}; numSteps = 12; {CONTROLLER} {more}"
    program.write("old.params", ADAPTIVE.replace("STEPS", steps))
    log = program.succeed("-p old.params -t 1")
    assert log.count('taken as the AdaptiveTimeScaleProbe "TimeScales2"') == 1
    potential, scale, ceiling, energies, expected = 0, 0.5, 0.6, [], []
    for _ in range(12):
        if len(energies) >= 2:
            wanted = 0.1 * energies[-2] * scale / (energies[-2] - energies[-1])
            scale = max(0.5, min(wanted, ceiling))
            ceiling *= 1 + growth * (scale == ceiling)
        potential += (2 - potential) * (1 - math.exp(-scale / 20))
        energies.append((2 - potential) ** 2)
        expected.append(potential)
    found = np.ravel(dense_frames(program.folder / "output/Code.pvp"))[1:]
    np.testing.assert_allclose(found, expected, rtol=1e-5)
    assert (program.folder / "output/HyPerCol_timescales_batchElement_0.txt").stat().st_size > 0


@pytest.mark.parametrize(("dt", "tau"), [(1, 20), (0.5, 20), (1, 1)])
def test_a_step_that_nothing_adapted_stays_at_its_minimum(program, dt, tau):
    steps = f"dt = {dt}; numSteps = 5; dtAdaptFlag = true; dtScaleMin = 0.25; dtScaleMax = 5;"
    text = ADAPTIVE.replace("STEPS", steps).replace("ANNNormalized", "ANN")
    program.write("old.params", text if tau == 20 else text.replace("timeConstantTau = 20;", ""))
    assert program.succeed("-p old.params -t 1").count("gives the same steps") == 1
    found = np.ravel(dense_frames(program.folder / "output/Code.pvp"))
    np.testing.assert_allclose(found, 2 - 2 * np.exp(-0.25 / tau * np.arange(6)), rtol=1e-5)


def test_the_rule_before_it_is_refused_unless_no_layer_takes_its_steps(program):
    program.write("old.params", ADAPTIVE.replace("STEPS", "dtAdaptFlag = true; dtScaleMin = 0.1;"))
    program.refuse("-p old.params -n", "old.params:1: column: dtAdaptFlag", "dtScaleMin")
    program.succeed("-p old.params -n --set column.dtAdaptFlag=false")
    assert 'ANNErrorLayer "Error"' in (program.folder / "output/pv.params").read_text()
    program.write("plain.params", 'HyPerCol "c" = { nx = 1; ny = 1; dtAdaptFlag = true; };')
    assert "dtAdaptFlag is not used: it is obsolete" in program.succeed("-p plain.params -n")


@pytest.mark.parametrize("flag", ["--set c.randomSeed=", "-s "])
def test_a_wide_seed_keeps_its_low_32_bits(program, flag):
    program.write("a.params", 'HyPerCol "c" = { nx = 1; ny = 1; };')
    program.succeed(f"-p a.params -n {flag}20240131120000")
    assert printed_settings(program.folder / "output/pv.params")["c.randomSeed"] == "2245221248"
