"""The notes on PetaVision's other numbers come where their conditions hold, and only there."""

import re

NETWORK = """\
HyPerCol "column" = {
    nx = 4; ny = 4; nbatch = 2; stopTime = 2; randomSeed = 12345678; checkpointWrite = true;
    checkpointWriteDir = "saved"; suppressNonplasticCheckpoints = true;
};
ConstantLayer "Source" = { nf = 2; InitVType = "UniformRandomV"; mirrorBCflag = true; };
ConstantLayer "Whole" = { broadcastFlag = true; };
HyPerLayer "Twin" = { broadcastFlag = true; phase = 1; };
DropoutLayer "Sink" = { nf = 2; phase = 1; probability = 10; };
LIF "Spikes" = { noiseAmpE = 1; method = "beginning"; };
RotateLayer "Turned" = { angleMin = 0; angleMax = 1; angleUnits = "radians"; };
Retina "Eye" = { };
IdentConn "WholeToTwin" = { channelCode = 0; };
HyPerConn "EyeToSpikes" = {
    channelCode = 0; nxp = 7; nyp = 7; plasticityFlag = false; weightInitType = "UniformWeight";
    pvpatchAccumulateType = "stochastic"; normalizeMethod = "normalizeL2"; weightInit = 1;
};
HyPerConn "WholeToSink" = {
    channelCode = 0; weightInitType = "UniformRandomWeight"; normalizeMethod = "normalizeMax";
    sharedWeights = false; plasticityFlag = false; normalize_cutoff = 0.1;
};
MomentumConn "SourceToSink" = {
    channelCode = 0; nxp = 3; nyp = 3; sharedWeights = false; writeStep = 2;
    weightInitType = "UniformRandomWeight"; normalizeMethod = "normalizeL2";
    momentumMethod = "simple"; weightUpdatePeriod = 1; dWMax = 0.1; dWMaxDecayInterval = 1;
    dWMaxDecayFactor = 0.5; updateGSynFromPostPerspective = true;
};
PoolingConn "TurnedToTwin" = {
    channelCode = 1; pvpatchAccumulateType = "avgpooling"; nxp = 1; nyp = 1;
};
L1NormProbe "Sum" = { targetLayer = "Whole"; textOutputFlag = false; };
"""


def notes(program, flags, ranks=1):
    """The group and the first three words of each note."""
    log = program.succeed(f"-p net.params -t 1 {flags}", ranks=ranks)
    found = re.findall(r"(\w+): the numbers differ from PetaVision's, which (\S+ \S+ \S+)", log)
    assert len(found) == len(set(found))
    return {f"{group} {words}" for group, words in found}


BORDER = {"SourceToSink mistreats the border"}
WHOLE_BATCH = {"Eye mixes up a", "EyeToSpikes has the batch"}


def test_a_dry_run_notes_only_what_the_params_show(program):
    program.write("net.params", NETWORK)
    assert notes(program, "-n") == set()
    assert notes(program, "-n --set Spikes.method=arma") == {"Spikes loses up to"}
    assert "loses up to" in program.succeed("check net.params --set Spikes.method=arma")


def test_one_rank_and_ranks_along_y(program):
    program.write("net.params", NETWORK)
    assert notes(program, "") == BORDER | WHOLE_BATCH
    assert notes(program, "-rows 2", ranks=2) == BORDER | WHOLE_BATCH | {
        "Eye seeds a spiking",
        "EyeToSpikes fills a border",
        "EyeToSpikes skips the draws",
        "Sum counts a broadcast",
        "Turned gives ranks different",
        "TurnedToTwin adds up each",
        "Whole gives a broadcast",
        "WholeToSink draws a broadcast",
        "WholeToSink normalises each rank's",
        "WholeToSink takes the largest",
        "WholeToTwin delivers between broadcast",
    }


def test_ranks_along_the_batch_and_a_resume(program):
    program.write("net.params", NETWORK)
    always = BORDER | {"WholeToSink draws other non-shared"}
    assert notes(program, "-batchwidth 2", ranks=2) == always | {"Source draws other initial"}
    assert notes(program, "-batchwidth 2 -r --set column.stopTime=3", ranks=2) == always | {
        "EyeToSpikes resumes with raw",
        "EyeToSpikes starts the generators",
        "Sink repeats its first",
        "Source loses the mirrored",
        "SourceToSink does not store",
        "SourceToSink goes back to",
        "SourceToSink leaves momentum and",
        "SourceToSink writes extra frames",
        "Spikes resumes with other",
    }
