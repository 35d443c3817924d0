"""`hypercol accelerate`: the converted run finds the codes that a long LCA settles at."""

import re

import numpy as np
import pytest

from support import pvp_files
from support.program import LCA, printed_settings, write_lca

PERIOD, PICTURES = 1000, 2
WRITTEN = f"writeStep = {PERIOD}; initialWriteTime = {PERIOD};"
SOFT = "VThresh = 0.3; AShift = 0.3; AMin = 0;"
SIGNED = "verticesV = [-0.3, 0.3]; verticesA = [0, 0];"
ATOMS = (
    'weightInitType = "GaussianRandomWeight"; normalizeMethod = "normalizeL2"; strength = 1;'
    "plasticityFlag = false; writeStep = -1;"
)


def conn(kind, pre, post, channel=0, more="", name=None):
    return (
        f'{kind} "{name or f"{pre}To{post}"}" = {{ preLayerName = "{pre}"; '
        f'postLayerName = "{post}"; channelCode = {channel}; {more} }};'
    )


def layer(name, phase, kind="HyPerLayer", more=""):
    return (
        f'{kind} "{name}" = {{ nf = 2; phase = {phase}; InitVType = "ZeroV"; {WRITTEN} {more} }};'
    )


def shown(name, period=PERIOD):
    return (
        f'NpyLayer "{name}" = {{ nf = 2; inputPath = "{name}.npy"; displayPeriod = {period}; '
        f"{WRITTEN} }};"
    )


def code(name="Code", kind="HyPerLCALayer", rule=SOFT, size="nxScale = 0.5; nyScale = 0.5;", tau=8):
    return (
        f'{kind} "{name}" = {{ {size} nf = 3; phase = 2; InitVType = "ZeroV"; {rule} '
        f"timeConstantTau = {tau}; {WRITTEN} }};"
    )


def feedback(error="Error", to="Code", atoms="Atoms"):
    return conn("TransposeConn", error, to, 0, f'originalConnName = "{atoms}"; writeStep = -1;')


def dictionary(name="Atoms", pre="Code", post="Error", channel=1, patch="nxp = 4; nyp = 4;"):
    return conn("HyPerConn", pre, post, channel, f"{patch} {ATOMS}", name)


def network(depth=1, **changes):
    """The plainest loop. A change replaces or adds a group."""
    groups = {
        "column": f'HyPerCol "column" = {{ nx = 8; ny = 8; nz = {depth}; nbatch = 2; '
        f"stopTime = {PICTURES * PERIOD}; progressInterval = {PERIOD}; randomSeed = 12345678; "
        'outputPath = "output"; lastCheckpointDir = ""; };',
        "input": shown("Input"),
        "error": layer("Error", 1),
        "code": code(),
        "input_to_error": conn("IdentConn", "Input", "Error"),
        "atoms": dictionary(),
        "feedback": feedback(),
    }
    return "\n".join((groups | changes).values())


def second_loop(source, to, weight=1):
    return "\n".join(
        [
            layer("Error2", 1, "ANNErrorLayer", f"errScale = {weight};"),
            conn("IdentConn", source, "Error2"),
            dictionary("Atoms2", to, "Error2"),
            feedback("Error2", to, "Atoms2"),
        ]
    )


RECONSTRUCTION = "\n".join(
    [
        layer("Recon", 3),
        dictionary(channel=-1),
        conn("CloneConn", "Code", "Recon", 0, 'originalConnName = "Atoms";'),
        conn("IdentConn", "Recon", "Error", 1),
    ]
)
MASK = 'maskMethod = "{}"; maskLayerName = "Holes";'
CONVERTED = {
    "the dictionary delivers to the error": {},
    "through a reconstruction": {"atoms": RECONSTRUCTION},
    "the transpose is the dictionary": {
        "feedback": dictionary("Up", "Error", "Code", 0, "nxp = 2; nyp = 2;"),
        "atoms": conn(
            "TransposeConn", "Code", "Error", 1, 'originalConnName = "Up"; writeStep = -1;'
        ),
    },
    "momentum of zero": {"code": code(kind="MomentumLCALayer")},
    "signed": {"code": code(rule=SIGNED)},
    "vertices": {"code": code(rule="verticesV = [0.3]; verticesA = [0]; slopeNegInf = 0;")},
    "scaled input": {"input_to_error": conn("RescaleConn", "Input", "Error", 0, "scale = 1.7;")},
    "scaled error": {"error": layer("Error", 1, "ANNErrorLayer", "errScale = 0.5;")},
    "scaled reconstruction": {
        "atoms": RECONSTRUCTION.replace("IdentConn", "RescaleConn").replace(
            "channelCode = 1;", "channelCode = 1; scale = 0.6;"
        )
    },
    "a difference of inputs": {"more": shown("Other") + conn("IdentConn", "Other", "Error", 1)},
    "the input before": {
        "input_to_error": conn("IdentConn", "Input", "Error", 0, f"delay = {PERIOD};")
    },
    "masked": {"error": layer("Error", 1, "MaskLayer", MASK.format("layer")), "h": shown("Holes")},
    "masked behind the error": {
        "holes": shown("Holes"),
        "masked": layer("Masked", 1, "MaskLayer", MASK.format("invertLayer")),
        "link": conn("IdentConn", "Error", "Masked"),
        "feedback": feedback("Masked"),
    },
    "two inputs": {"more": shown("Other") + second_loop("Other", "Code")},
    "two inputs of unequal weight": {"more": shown("Other") + second_loop("Other", "Code", 0.4)},
    "two loops": {"more": shown("Other") + code("Code2") + second_loop("Other", "Code2")},
    "one loop above another": {
        "code": code(size="").replace("nf = 3", "nf = 2"),
        "atoms": dictionary(patch="nxp = 3; nyp = 3;"),
        "more": code("Code2") + second_loop("Code", "Code2"),
    },
    "broadcast": {
        "code": code(size="broadcastFlag = true;", rule=SIGNED),
        "atoms": dictionary(patch="nxp = 8; nyp = 8; sharedWeights = false;"),
    },
    "volume": {
        "depth": 4,
        "code": code(size="nxScale = 0.5; nyScale = 0.5; nzScale = 0.5;"),
        "atoms": dictionary(patch="nxp = 4; nyp = 4; nzp = 2;"),
    },
}


def write_network(program, depth=1, **changes):
    rng = np.random.default_rng(5)
    shape = (2 * PICTURES, depth, 8, 8, 2)
    for name in ("Input", "Other"):
        np.save(program.folder / f"{name}.npy", rng.normal(size=shape).astype("f4"))
    np.save(program.folder / "Holes.npy", rng.choice([0, 3, -1], shape).astype("f4"))
    program.write("old.params", network(depth, **changes))


def run_both(program, flags=""):
    program.succeed("accelerate old.params -o new.params")
    assert "warning" not in program.succeed("check new.params")
    program.succeed("-p old.params -o old -t 1")
    program.succeed(f"-p new.params -o new -t 1 {flags}")
    return program.folder / "old", program.folder / "new"


def energies(folder):
    error, activity = (pvp_files.read_layer(folder / f"{n}.pvp") for n in ("Error", "Code"))
    return (error.astype(float) ** 2).sum(1) / 2 + 0.3 * np.abs(activity).sum(1, dtype=float)


@pytest.mark.parametrize("name", CONVERTED)
def test_all_layers_agree_with_the_settled_lca(program, name):
    write_network(program, **CONVERTED[name])
    codes = re.findall(r'LCALayer "(\w+)"', (program.folder / "old.params").read_text())
    old, new = run_both(program, " ".join(f"--set {c}.tolerance=1e-5" for c in codes))
    files = sorted(path.name for path in old.glob("*.pvp"))
    assert files == sorted(path.name for path in new.glob("*.pvp"))
    for file in files:
        settled, solved = pvp_files.read_layer(old / file), pvp_files.read_layer(new / file)
        assert settled.any() and len(settled) == 2 * PICTURES
        first = 2 if name == "the input before" else 0  # no period lies before the first
        np.testing.assert_allclose(solved[first:], settled[first:], atol=2e-3, err_msg=file)


@pytest.mark.parametrize("kind, tau", [("HyPerLCALayer", 200), ("ISTALayer", 100)])
def test_the_energy_is_no_higher_than_a_long_lcas(program, kind, tau):
    write_network(program, code=code(kind=kind, tau=tau))
    old, new = run_both(program, "--set Code.tolerance=1e-3")
    assert (energies(new) <= energies(old)).all()
    # An ISTALayer's V sinks without end while it is silent, which slows it on later pictures.
    np.testing.assert_allclose(energies(new)[:2], energies(old)[:2], rtol=0.01)


def test_probes_give_the_same_quantities(program):
    kinds = ("L1NormLCAProbe", "L0NormLCAProbe", "FirmThresholdCostFnLCAProbe")
    probes = "".join(
        f'{kind} "{kind}Term" = {{ targetLayer = "Code"; energyProbe = "{kind}Sum"; '
        f'textOutputFlag = false; }}; ColumnEnergyProbe "{kind}Sum" = '
        f'{{ probeOutputFile = "{kind}.txt"; triggerLayerName = "Input"; triggerOffset = 1; }};'
        for kind in kinds
    )
    write_network(program, probes=probes)
    old, new = run_both(program, "--set Code.tolerance=1e-5")
    for kind in kinds:
        before, after = (
            np.loadtxt(folder / f"{kind}_batchElement_1.txt", delimiter=",", skiprows=1)
            for folder in (old, new)
        )
        assert list(after[:, 0]) == [1, 2] and before[:, 2].all()
        np.testing.assert_allclose(after[:, 2], before[:, 2], rtol=1e-3)


def test_learning_follows_the_same_course(program):
    learning = 'plasticityFlag = true; dWMax = 0.5; triggerLayerName = "Input"; triggerOffset = 1;'
    atoms = RECONSTRUCTION.replace(
        "plasticityFlag = false; writeStep = -1;", f"{learning} writeStep = {PERIOD};"
    )
    write_network(program, atoms=atoms)
    before, after = (
        np.array([frame.values for frame in pvp_files.read_weights(folder / "Atoms.pvp")])
        for folder in run_both(program, "--set Code.tolerance=1e-5")
    )
    assert len(after) == PICTURES + 1 and np.abs(after[1] - after[0]).max() > 0.05
    np.testing.assert_allclose(after, before, atol=1e-3)


@pytest.mark.parametrize(
    "jitter",
    ["2", '1; jitterChangeIntervalUnit = "timestep"', '2; jitterChangeIntervalUnit = "timestep"'],
)
def test_step_k_shows_the_picture_of_period_k(program, jitter):
    moves = f"initialWriteTime = 10; maxShiftX = 5; jitterChangeInterval = {jitter};"
    write_lca(program, LCA.replace("displayPeriod = 10;", f"displayPeriod = 10; {moves}"))
    program.succeed("accelerate lca.params -o new.params")
    for name in ("lca", "new"):
        program.succeed(f"-p {name}.params -o {name} -t 1 --set column.lastCheckpointDir=")
    old, new = (pvp_files.read_layer(program.folder / n / "Input.pvp") for n in ("lca", "new"))
    assert len(new) == 8
    np.testing.assert_array_equal(new, old)


def test_labels_and_a_frames_region_stay_with_their_picture(program):
    more = """
        FilenameParsingLayer "Label" = {
            nf = 3; inputLayerName = "Input"; classList = "classes.txt";
            writeStep = 10; initialWriteTime = 10;
        };
        InputRegionLayer "Region" = { nf = 3; originalLayerName = "Input"; writeStep = -1; };"""
    masked = 'MaskLayer "Error" = { maskMethod = "layer"; maskLayerName = "Region";'
    write_lca(program, LCA.replace('HyPerLayer "Error" = {', masked) + more)
    program.write("classes.txt", "0.ppm\n1.ppm\n4.ppm\n")
    flags = "--set Input.phase=1 --set Input.offsetX=9 --set column.lastCheckpointDir="
    program.succeed(f"accelerate lca.params -o new.params {flags}")
    program.succeed(f"-p lca.params -o old -t 1 {flags}")
    program.succeed("-p new.params -o new -t 1")
    old, new = (pvp_files.read_layer(program.folder / n / "Label.pvp") for n in ("old", "new"))
    np.testing.assert_array_equal(new, old)
    error = pvp_files.read_layer(program.folder / "new" / "Error.pvp")[2:].reshape(-1, 24, 32, 3)
    assert error[:, :, :23].all() and not error[:, :, 23:].any()


def test_times_are_counted_in_periods(program):
    scales = 'AdaptiveTimeScaleProbe "Scales" = { targetName = "Energy"; textOutputFlag = false; };'
    write_lca(program, LCA.replace('triggerLayerName = "Input"; triggerOffset = 1;', "") + scales)
    changes = {  # the old value, and the new one
        "column.dt": (0.5, 1),
        "column.stopTime": (95, 10),
        "column.progressInterval": (30, 3),
        "column.checkpointWriteStepInterval": (80, 4),
        "Input.displayPeriod": (10, 1),
        "Input.writeStep": (1, 1),
        "V1.writeStep": (50, 5),
        "V1.initialWriteTime": (19, 2),
        "Error.writeStep": (-1, -1),
        "Dictionary.weightUpdatePeriod": (20, 2),
        "Dictionary.initialWeightUpdateTime": (30, 3),
    }
    log = program.succeed(
        "accelerate lca.params -o new.params --set V1.adaptiveTimeScaleProbe=Scales "
        "--set column.checkpointWrite=true --set column.checkpointWriteDir=saved "
        + " ".join(f"--set {name}={old}" for name, (old, _) in changes.items())
    )
    assert "Scales is left out" in log
    program.succeed("-p new.params -t 1")
    printed = printed_settings(program.folder / "output" / "pv.params")
    assert {name: float(printed[name]) for name in changes} == {
        name: new for name, (_, new) in changes.items()
    }


def test_a_sweep_of_the_threshold_becomes_one_of_lambda(program):
    sweeps = 'ParameterSweep "Code":{} = {{ 0.2; 0.7; }};'
    write_network(program, sweeps=sweeps.format("VThresh") + sweeps.format("AShift"))
    program.succeed("accelerate old.params -o new.params")
    program.succeed("-p new.params -t 1")
    runs = sorted(program.folder.glob("output/paramsweep_*/pv.params"))
    assert [printed_settings(run)["Code.lambda"] for run in runs] == ["0.2", "0.7"]


def test_a_script_is_converted_and_check_says_so(program):
    write_network(program)
    program.write("old.lua", f"io.write((([[{network()}]]):gsub('0%.3', arg[1])))")
    assert "hypercol accelerate old.lua" in program.succeed("check old.lua -- 0.25")
    assert "lambda = 0.25" in program.succeed("accelerate old.lua -o new.params -- 0.25")
    assert "accelerate" not in program.succeed("check new.params")
    program.refuse("accelerate new.params -o newer.params", "no LCA layer")
    program.refuse("accelerate old.params -o ./old.params", "another name")


TRIGGERED = 'triggerLayerName = "Input";'
REFUSED = {
    "is hard": {"code": code(rule="VThresh = 0.3; AMin = 0;")},
    "is firm": {"code": code(rule="VThresh = 0.3; AMin = 0; VWidth = 0.1;")},
    "AShift = 0.2 and": {"code": code(rule="VThresh = 0.3; AMin = 0; AShift = 0.2;")},
    "AMin is 0.3": {"code": code(rule="VThresh = 0.3; AShift = 0.3;")},
    "AMax = 2": {"code": code(rule=f"{SOFT} AMax = 2;")},
    "no soft threshold": {"code": code(rule="verticesV = [-0.2, 0.3]; verticesA = [0, 0];")},
    "selfInteract = false": {"code": code(rule=f"{SOFT} selfInteract = false;")},
    "LCAMomentumRate": {
        "code": code(kind="MomentumLCALayer", rule=f"{SOFT} LCAMomentumRate = 0.3;")
    },
    "Error.mirrorBCflag=false": {"error": layer("Error", 1, more="mirrorBCflag = true;")},
    "does more than add up": {"error": layer("Error", 1, "ANNLayer", "VThresh = 0;")},
    "only on a trigger": {"error": layer("Error", 1, more=TRIGGERED)},
    "not an input less": {"atoms": dictionary(channel=0)},
    "not the transpose": {"feedback": dictionary("Up", "Error", "Code", 0, "nxp = 2; nyp = 2;")},
    "not shared": {"atoms": dictionary(patch="nxp = 4; nyp = 4; sharedWeights = false;")},
    "2 arbors": {"atoms": dictionary(patch="nxp = 4; nyp = 4; numAxonalArbors = 2;")},
    "extra drive": {"more": dictionary("Bias", "Input", "Code", 0, "nxp = 2; nyp = 2;")},
    "couples": {
        "more": code("Code2") + dictionary("Atoms2", "Code2") + feedback("Error", "Code2", "Atoms2")
    },
    "one displayPeriod": {"more": shown("Other", 7)},
    "one step at most": {"input": shown("Input", 1)},
    "LeakyIntegrator": {"more": layer("Sum", 3, "LeakyIntegrator")},
    "circle": {"more": layer("Echo", 3) + conn("IdentConn", "Echo", "Echo")},
    "have not settled": {
        "more": layer("Held", 3, more=TRIGGERED) + conn("IdentConn", "Error", "Held")
    },
    "learns every 7": {
        "atoms": dictionary().replace("= false;", "= true; dWMax = 1; weightUpdatePeriod = 7;")
    },
    "delays a loop": {"atoms": dictionary(patch=f"nxp = 4; nyp = 4; delay = {PERIOD};")},
    "the V of Code": {"more": 'StatsProbe "V" = { targetLayer = "Code"; buffer = "V"; };'},
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_cannot_be_converted_is_named(program, reason):
    write_network(program, **REFUSED[reason])
    result = program.start("accelerate old.params -o new.params")
    assert result.returncode == 1
    assert re.search(rf"error: old.params:\d+: \w+: .*{reason}", result.stdout), result.stdout
    assert not (program.folder / "new.params").exists()
    assert "accelerate" not in program.succeed("check old.params")


def page_of(program, folder):
    program.succeed(f"report {folder}")
    return (program.folder / folder / "report.html").read_text()


@pytest.mark.parametrize(
    "name", ["scaled error", "the transpose is the dictionary", "broadcast", "volume", "signed"]
)
def test_the_report_gives_an_lcas_duality_gap(program, name):
    write_network(program, **CONVERTED[name])
    owner = "Up" if "transpose" in name else "Atoms"
    gaps = []
    for tau in (8, 3000):
        flags = f"--set Code.timeConstantTau={tau} --set {owner}.writeStep=infinity"
        program.succeed(f"-p old.params -o tau{tau} -t 1 {flags}")
        gaps += re.findall(r"The latest gap: (\S+)%", page_of(program, f"tau{tau}"))
    assert abs(float(gaps[0])) < 0.01 and 10 < float(gaps[1]) <= 100


def test_without_a_dictionary_the_report_gives_the_fall_of_the_energy(program):
    write_lca(program)
    program.succeed("-p lca.params -t 1 --set Dictionary.writeStep=-1")
    page = page_of(program, "output")
    path = program.folder / "output" / "Energy_batchElement_0.txt"
    before, last = np.loadtxt(path, delimiter=",", skiprows=1)[-2:, 2]
    assert f"The latest fall: {100 * (before - last) / last:.3g}%" in page
    assert "The latest gap" not in page and "A duality gap, which is a true bound, needs" in page


def test_a_solver_is_drawn_as_a_code(program):
    write_lca(program)
    program.succeed("accelerate lca.params -o new.params")
    program.succeed("-p new.params -t 1")
    page = page_of(program, "output")
    for title in ("V1, energy", "V1, gap", "V1, iterations", "<h3>Dictionary", "Input and Recon"):
        assert title in page
    program.succeed("plot output/V1.csv -o energy.svg")
    assert ">energy<" in (program.folder / "energy.svg").read_text()
    program.succeed("check new.params --graph network.dot")
    graph = (program.folder / "network.dot").read_text()
    (source,), (target,) = (
        re.findall(rf'(layer\d+) \[label="{n}\\', graph) for n in ("Input", "V1")
    )
    assert f"{source} -> {target}" in graph
