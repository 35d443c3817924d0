"""Settings that change nothing: all are told, and a misspelt one stands out."""

import pytest

NETWORK = """\
HyPerCol "c" = { nx = 2; ny = 2; stopTime = 1; COLUMN };
ANNLayer "A" = { LAYER }; ANNLayer "B" = { phase = 1; };
HyPerConn "AToB" = { channelCode = 0; nxp = 1; nyp = 1; weightInitType = "UniformWeight";
    weightUpdatePeriod = 1; dWMax = 1; normalizeMethod = "normalizeL2"; CONN };
"""


def warnings(program, flags="", column="", layer="", conn="", more=""):
    text = NETWORK.replace("COLUMN", column).replace("LAYER", layer).replace("CONN", conn)
    program.write("a.params", text + more)
    lines = program.succeed(f"-p a.params -n {flags}").splitlines()
    return list(dict.fromkeys(line[9:] for line in lines if line.startswith("warning: ")))


def test_known_names_share_a_line_and_a_misspelt_one_has_its_own(program):
    more = "".join(
        f'ANNLayer "L{i}" = {{ writeStep = -1; initialWriteTime = 1; marginWidth = 1; }};'
        for i in range(100)
    )
    conn = '@normalizeMethod = "none"; rMinX = 0; strength = 1; dWMaks = 1;'
    assert warnings(program, layer="nxp = 3;", conn=conn, more=more) == [
        "a.params: known, but not used: marginWidth in L0, L1, L2 and 97 more (obsolete); "
        "nxp in A (no parameter of ANNLayer); "
        'rMinX, strength in AToB (not read if normalizeMethod is "none"); '
        "initialWriteTime in L0, L1, L2 and 97 more (read only if writeStep >= 0)",
        'a.params:4: AToB: unknown parameter "dWMaks"; did you mean "dWMax"?',
    ]


def test_error_on_unused_param_lists_each_with_its_line(program):
    warnings(program, layer="nxp = 3; writeStep = -1; initialWriteTime = 1;")
    program.refuse(
        "-p a.params -n --set c.errorOnUnusedParam=true",
        "a.params:2: A: nxp is not used: it is no parameter of ANNLayer",
        "a.params:2: A: initialWriteTime is not used: it is read only if writeStep >= 0",
    )


def test_a_translation_is_told_once(program):
    more = "".join(f'ANNLayer "L{i}" = {{ VMax = 1; }};' for i in range(9))
    assert warnings(program, more=more) == [
        "a.params:5: L0: VMax is obsolete, and is taken as AMax"
    ]


@pytest.mark.parametrize(
    ("place", "setting", "words", "remedy"),
    [
        ("conn", "dWMaxDecayFactor = 0.1;", "dWMaxDecayInterval > 0", "AToB.dWMaxDecayInterval=2"),
        ("conn", "rMinX = 1;", "unless rMinY > 0", "AToB.rMinY=1"),
        ("conn", "normalizeDw = false; sharedWeights = false;", "shared", "AToB.sharedWeights=1"),
        ("conn", 'weightInit = 2; initWeightsFile = "w";', "is not set", "AToB.initWeightsFile="),
        (
            "conn",
            "normalizeOnInitialize = false; normalizeOnWeightUpdate = false;",
            "normalizeMethod is not used",
            "AToB.normalizeOnInitialize=true",
        ),
        (
            "column",
            'initializeFromCheckpointDir = "x";',
            "a group's initializeFromCheckpointFlag",
            "A.initializeFromCheckpointFlag=true",
        ),
        (
            "layer",
            "initializeFromCheckpointFlag = true;",
            "the column's initializeFromCheckpointDir",
            "c.initializeFromCheckpointDir=x",
        ),
    ],
)
def test_a_setting_that_is_read_to_no_effect(program, place, setting, words, remedy):
    [warning] = warnings(program, "--set c.errorOnUnusedParam=true", **{place: setting})
    assert words in warning
    assert warnings(program, f"--set {remedy}", **{place: setting}) == []


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ('ActivationLayer "D" = { dropoutRate = 0.5; };', "only with a BackpropTrainer"),
        ('PvpLayer "P" = { inputPath = "p"; valueBC = 1; };', "padValue"),
        (
            'L1NormProbe "N" = { targetLayer = "A"; };'
            'KneeTimeScaleProbe "T" = { targetName = "N"; };',
            'adaptiveTimeScaleProbe = "T"',
        ),
        (
            'TransposeConn "BToA" = { channelCode = 0; originalConnName = "AToB"; nxp = 1; };',
            "nxp is not used: it is taken from the original",
        ),
        ('ParameterSweep "A":nxp = { 1; 2; };', "a.params:5: A: nxp is not used"),
    ],
)
def test_groups_and_sweeps_that_lack_a_partner(program, more, words):
    [warning] = warnings(program, "-o out", more=more)
    assert words in warning


def test_the_command_line_is_never_lost_in_the_summary(program):
    flags = "--set c.numSteps=9 --set A.nf=2 --set A.nf=1 --set c.outputPath=x -o y --set B.dt=2"
    assert warnings(program, flags, layer="nxp = 1; nyp = 1;") == [
        "--set A.nf=2 is not used: --set A.nf=1 replaces it",
        "--set c.outputPath=x is not used: -o replaces it",
        "--set c.numSteps=9: c: numSteps is not used: it is obsolete beside its current name",
        "--set B.dt=2: B: dt is not used: it is no parameter of ANNLayer",
        "a.params: known, but not used: nxp, nyp in A (no parameter of ANNLayer)",
    ]


def test_printed_params_draw_no_warning(program):
    assert warnings(program) == []
    assert "warning" not in program.succeed("-p output/pv.params -n -o again")
