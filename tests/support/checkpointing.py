"""What the checkpoint tests share: two small networks that learn, and a way to compare runs."""

import os
import random
import re
import shutil
import tempfile
from pathlib import Path

from support import pvp_files
from support.program import BUILD, ProgramTest, snapshot

FAULTY = BUILD / "tests" / "hypercol-faulty"

# As few files as cover each kind of state, since some tests run it once for each file operation.
TINY = """
HyPerCol "column" = {
    nx = 4; ny = 2; nbatch = 1; stopTime = 4; randomSeed = 12345678; outputPath = "output";
};
PvpLayer "Input" = { nf = 1; inputPath = "input.pvp"; displayPeriod = 1; writeStep = -1; };
HyPerLCALayer "V1" = { nf = 2; phase = 1; VThresh = 0.01; AMin = 0; sparseLayer = true;
    timeConstantTau = 4; };
MomentumConn "InputToV1" = {
    channelCode = 0; nxp = 3; nyp = 1; weightInitType = "UniformRandomWeight"; wMinInit = 0;
    wMaxInit = 1; normalizeMethod = "none"; weightUpdatePeriod = 1; dWMax = 0.1;
    momentumMethod = "simple";
};
L2NormProbe "Norm" = { targetLayer = "V1"; probeOutputFile = "norm.txt"; };
"""

# Sparse coding, with a shuffled input that fills its border, a delay and broadcast layers.
RICH = """
HyPerCol "column" = {
    nx = 8; ny = 8; nbatch = 4; stopTime = 12; randomSeed = 12345678; outputPath = "output";
};
PvpLayer "Input" = { nf = 1; inputPath = "input.pvp"; displayPeriod = 3; useInputBCflag = true;
    offsetAnchor = "cc"; batchMethod = "random"; };
PvpLayer "Label" = { nf = 1; broadcastFlag = true; inputPath = "input.pvp"; displayPeriod = 2; };
HyPerLayer "Error" = { nf = 1; phase = 1; };
HyPerLCALayer "V1" = {
    nf = 3; nxScale = 0.5; nyScale = 0.5; phase = 2; VThresh = 0.05; AMin = 0; sparseLayer = true;
    InitVType = "UniformRandomV"; minV = 0; maxV = 0.1; timeConstantTau = 10;
    adaptiveTimeScaleProbe = "Steps";
};
HyPerLayer "Echo" = { nf = 1; phase = 3; };
HyPerLayer "LateLabel" = { nf = 1; phase = 1; broadcastFlag = true; };
IdentConn "InputToError" = { channelCode = 0; };
IdentConn "LabelToLateLabel" = { channelCode = 0; delay = 2; };
MomentumConn "V1ToError" = {
    channelCode = 1; nxp = 4; nyp = 4; weightInitType = "UniformRandomWeight"; wMinInit = -1;
    wMaxInit = 1; normalizeMethod = "normalizeL2"; weightUpdatePeriod = 3; dWMax = 0.1;
    momentumMethod = "viscosity"; timeConstantTau = 2;
};
TransposeConn "ErrorToV1" = { channelCode = 0; originalConnName = "V1ToError"; writeStep = -1; };
HyPerConn "InputToEcho" = {
    channelCode = 0; nxp = 3; nyp = 3; delay = 2; weightInitType = "UniformRandomWeight";
    wMinInit = 0; wMaxInit = 1; normalizeMethod = "none"; plasticityFlag = false; writeStep = -1;
};
ColumnEnergyProbe "Energy" = { probeOutputFile = "energy.txt"; };
L2NormProbe "Residual" = { targetLayer = "Error"; exponent = 2; energyProbe = "Energy";
    textOutputFlag = false; };
AdaptiveTimeScaleProbe "Steps" = { targetName = "Energy"; probeOutputFile = "steps.txt";
    triggerLayerName = "Input"; baseMin = 0.5; baseMax = 0.6; tauFactor = 0.1; growthFactor = 0.1;
};
"""


def input_file(size=12, frames=7):
    """A dense PVP file of seeded noise."""
    numbers = random.Random(1)
    writes = ([[numbers.random() for _ in range(size * size)]] for _ in range(frames))
    return pvp_files.layer((size, size, 1), *writes)


def column(**settings):
    return "".join(f" --set column.{name}={value}" for name, value in settings.items())


def every(steps, **settings):
    """The flags for numbered checkpoints."""
    return column(
        checkpointWrite="true",
        checkpointWriteDir="checkpoints",
        checkpointWriteStepInterval=steps,
        **settings,
    )


def resumed_time(log):
    return int(re.search(r"Resuming at t = (\d+)", log)[1])


def output_files(folder):
    """The PVP, probe and timestamp files of an output folder, without those of its checkpoint."""
    files = snapshot(folder, ("*.pvp", "*.txt"))
    return {name: content for name, content in files.items() if not name.startswith("Last")}


def state_files(checkpoint):
    return snapshot(checkpoint, ("*.pvp", "*.bin"))


def results(folder):
    """All that must not depend on interruptions: the output, and the newest checkpoint's state."""
    newest = max(folder.glob("checkpoints/Checkpoint*"), default=folder / "output/Last")
    state = {f"{newest.name}/{name}": content for name, content in state_files(newest).items()}
    return output_files(folder / "output") | state


class Layout:
    """Ranks along x, y and the batch, and how many of them make an I/O block."""

    def __init__(self, ranks, cell=None):
        self.ranks = ranks[0] * ranks[1] * ranks[2]
        keys = ("NumColumns", "NumRows", "BatchWidth")
        keys += tuple(f"CheckpointCell{key}" for key in (*keys[:2], "BatchDimension"))
        values = ranks + (cell or ranks)
        self.config = "".join(f"{key}:{value}\n" for key, value in zip(keys, values, strict=True))
        self.name = "layout-" + "".join(map(str, values))


SERIAL = Layout((1, 1, 1))
TWO_BLOCKS = Layout((2, 1, 1), (1, 1, 1))
TWO_BLOCKS_OF_TWO = Layout((2, 1, 2), (2, 1, 1))


class CheckpointTest(ProgramTest):
    params = RICH

    def setUp(self):
        # In memory where that can be had, since these tests sync many thousands of files.
        memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
        scratch = tempfile.TemporaryDirectory(prefix="hypercol-test-", dir=memory)
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.write("input.pvp", input_file())
        self.write("net.params", self.params.replace("input.pvp", str(self.folder / "input.pvp")))

    def place(self, name, copy_of=None):
        """A new working folder."""
        folder = self.folder / name
        shutil.rmtree(folder, ignore_errors=True)
        if copy_of:
            shutil.copytree(copy_of, folder)
        folder.mkdir(exist_ok=True)
        return folder

    def arguments(self, flags, layout=SERIAL):
        config = self.folder / layout.name
        if not config.exists():
            config.write_text(layout.config)
        return f"{config} -p {self.folder}/net.params -t 1 {flags}"

    def attempt(self, folder, flags, layout=SERIAL, **faults):
        """Runs the program that can inject faults; `at=3` sets FAULT_AT."""
        environment = {f"FAULT_{name.upper()}": str(value) for name, value in faults.items()}
        arguments = self.arguments(flags, layout)
        return self.start(arguments, layout.ranks, FAULTY, folder, **environment)

    def finish(self, folder, flags, layout=SERIAL, **faults):
        result = self.attempt(folder, flags, layout, **faults)
        assert result.returncode == 0, result.stdout
        return result.stdout

    def unbroken(self, flags, layout=SERIAL):
        """The results of a run that nothing interrupts."""
        folder = self.place("unbroken")
        self.finish(folder, flags, layout)
        return results(folder)

    def assert_failed(self, result, *words):
        assert result.returncode in (1, 2), result.stdout
        assert result.stdout.count("error: ") == 1, result.stdout
        said = re.sub(r"(?m)^fault: .*$", "", result.stdout)
        for word in words:
            assert word in said

    def recover(self, folder, flags, completed, layout=SERIAL):
        """Resumes from step `completed` or later, and says which. None allows a fresh start."""
        result = self.attempt(folder, f"{flags} -r", layout)
        if result.returncode != 0 and completed is None:
            self.assert_failed(result, "-r finds no sound checkpoint")
            self.finish(folder, flags, layout)
            return None
        assert result.returncode == 0, result.stdout
        step = resumed_time(result.stdout)
        assert step >= (completed or 0), result.stdout
        return step
