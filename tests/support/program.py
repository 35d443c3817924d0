"""What the tests of the program share: a scratch folder, and ways to start the program in it."""

import fnmatch
import os
import random
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import pvp_files

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HYPERCOL_BUILD", ROOT / "build")).resolve()
HYPERCOL = BUILD / "hypercol"
TIMEOUT = 120


def command(arguments, ranks=1, program=HYPERCOL):
    launcher = [os.environ.get("MPIEXEC", "mpiexec"), "-n", str(ranks)] if ranks > 1 else []
    return [*launcher, str(program), *shlex.split(arguments)]


def snapshot(folder, patterns=("*",)):
    """The files at any depth whose names match, by their relative paths."""
    is_wanted = re.compile("|".join(map(fnmatch.translate, patterns))).match
    files = {}
    # Some tests take thousands of snapshots, and pathlib would be most of their time.
    for parent, _, names in os.walk(folder):
        for name in filter(is_wanted, names):
            path = os.path.join(parent, name)
            if os.path.isfile(path):
                with open(path, "rb", buffering=0) as file:
                    files[path[len(str(folder)) + 1 :]] = file.read()
    return dict(sorted(files.items()))


class Program:
    """Starts the program in a folder. Tests get one from the fixture `program`."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def start(self, arguments, ranks=1, program=HYPERCOL, folder=None, **environment):
        """Runs to the end. Standard error is merged into `stdout`."""
        return subprocess.run(
            command(arguments, ranks, program),
            cwd=folder or self.folder,
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=TIMEOUT,
            check=False,
        )

    def succeed(self, arguments, **options):
        result = self.start(arguments, **options)
        assert result.returncode == 0, result.stdout
        return result.stdout

    def refuse(self, arguments, *words, **options):
        """Expects a clean failure with one message that holds all the words."""
        result = self.start(arguments, **options)
        assert result.returncode in (1, 2), result.stdout
        assert result.stdout.count("error: ") == 1, result.stdout
        for word in words:
            assert word in result.stdout, result.stdout
        return result.stdout

    def assert_same_files(self, found, expected):
        assert expected, "nothing to compare"
        assert sorted(found) == sorted(expected)
        assert [name for name in expected if found[name] != expected[name]] == []


class ProgramTest(unittest.TestCase, Program):
    """For tests that are methods of a class."""

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())


# A small LCA that learns its dictionary. `write_lca` puts it beside its pictures.
LCA = """\
HyPerCol "column" = {
    nx = 32; ny = 24; nbatch = 2; stopTime = 40; randomSeed = 31641439;
    outputPath = "output"; lastCheckpointDir = "last";
};
ImageLayer "Input" = {
    nf = 3; phase = 0; inputPath = "images.txt"; displayPeriod = 10;
    normalizeLuminanceFlag = true; writeStep = 10;
};
HyPerLayer "Error" = { nf = 3; phase = 1; InitVType = "ZeroV"; writeStep = 10; };
HyPerLCALayer "V1" = {
    nxScale = 0.5; nyScale = 0.5; nf = 19; phase = 2; InitVType = "UniformRandomV";
    VThresh = 0.4; AMin = 0; AShift = 0.4;
    timeConstantTau = 20; sparseLayer = true; writeStep = 10;
};
HyPerLayer "Recon" = { nf = 3; phase = 3; InitVType = "ZeroV"; writeStep = 10; };
IdentConn "InputToError" = { preLayerName = "Input"; postLayerName = "Error"; channelCode = 0; };
IdentConn "ReconToError" = { preLayerName = "Recon"; postLayerName = "Error"; channelCode = 1; };
MomentumConn "Dictionary" = {
    preLayerName = "V1"; postLayerName = "Error"; channelCode = -1; nxp = 6; nyp = 6;
    weightInitType = "UniformRandomWeight"; wMinInit = -1; wMaxInit = 1;
    normalizeMethod = "normalizeL2"; plasticityFlag = true; dWMax = 1; timeConstantTau = 3;
    momentumMethod = "viscosity"; triggerLayerName = "Input"; triggerOffset = 1; writeStep = 10;
};
TransposeConn "ErrorToV1" = {
    preLayerName = "Error"; postLayerName = "V1"; channelCode = 0;
    originalConnName = "Dictionary"; writeStep = -1;
};
CloneConn "V1ToRecon" = {
    preLayerName = "V1"; postLayerName = "Recon"; channelCode = 0; originalConnName = "Dictionary";
};
ColumnEnergyProbe "Energy" = { probeOutputFile = "Energy.txt"; };
L2NormProbe "ErrorNorm" = {
    targetLayer = "Error"; exponent = 2; energyProbe = "Energy"; coefficient = 0.5;
    textOutputFlag = false;
};
L1NormLCAProbe "Cost" = { targetLayer = "V1"; energyProbe = "Energy"; textOutputFlag = false; };
"""


def write_lca(test, params=LCA):
    """Writes lca.params, images.txt and the six pictures 0.ppm to 5.ppm into the test's folder."""
    for number in range(6):
        pixels = random.Random(number).randbytes(32 * 24 * 3)
        test.write(f"{number}.ppm", b"P6 32 24 255\n" + pixels)
    test.write("images.txt", "".join(f"{number}.ppm\n" for number in range(6)))
    test.write("lca.params", params)


def printed_settings(path):
    """The values in a pv.params file, as text, by "Group.parameter"."""
    groups = re.findall(r'^\w+ "(\w+)" = \{(.*?)^\};', path.read_text(), re.M | re.S)
    return {
        f"{group}.{name}": value.strip('"')
        for group, body in groups
        for name, value in re.findall(r"^\s*(\w+)\s*= (.*);$", body, re.M)
    }


def dense_frames(path):
    """The values of each frame of a dense activity file."""
    return pvp_files.read_layer(path).tolist()
