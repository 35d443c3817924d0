"""`hypercol check`: all mistakes at once, and sizes that a run then bears out."""

import re
import xml.etree.ElementTree as ET

from pytest import approx

from support.program import LCA, ProgramTest, snapshot, write_lca

UNITS = {"B": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9}


def size_of(name, text):
    number, unit = re.search(rf"^ *{re.escape(name)} +([\d.]+) (\w+)", text, re.M).groups()
    return float(number) * UNITS[unit]


class CheckTest(ProgramTest):
    def setUp(self):
        super().setUp()
        write_lca(self)

    def assert_mistakes(self, arguments, *expected):
        result = self.start(f"check lca.params {arguments}")
        assert result.returncode == 1, result.stdout
        found = re.findall(r"^error: (?!\d+ mistakes)(.*)", result.stdout, re.M)
        assert len(found) == len(expected), result.stdout
        for message, words in zip(found, expected, strict=True):
            assert words in message
        return result.stdout

    def test_it_writes_nothing_and_foretells_the_sizes(self):
        flags = (
            "--set column.checkpointWrite=true --set column.checkpointWriteDir=kept "
            "--set column.checkpointWriteStepInterval=15 --set column.nbatch=8 -t 1 "
            "--set Recon.writeStep=7 --set Recon.initialWriteTime=12 --set Error.writeStep=0.4"
        )
        before = snapshot(self.folder)
        text = self.succeed(f"check lca.params {flags}")
        self.assert_same_files(snapshot(self.folder), before)
        assert not (self.folder / "output").exists()
        assert re.search(r"V1 +HyPerLCALayer +16 x 12 x 19", text)
        assert "19 patches of 6 x 6 x 3" in text
        assert "Input has 6 frames" in text

        log = self.succeed(f"-p lca.params {flags}")
        for name in ("Input.pvp", "Error.pvp", "Recon.pvp", "Dictionary.pvp"):
            written = (self.folder / "output" / name).stat().st_size
            assert size_of(name, text) / written == approx(1, abs=0.006), name
        assert size_of("V1.pvp", text) > (self.folder / "output/V1.pvp").stat().st_size
        kept = sum(map(len, snapshot(self.folder / "kept", ["*.pvp"]).values()))
        assert size_of("checkpoints", text) / kept == approx(1, abs=0.006)
        foretold = size_of("Memory:", text) / 1e6
        assert foretold == approx(float(re.search(r"([\d.]+) MB;", log)[1]), abs=0.1)

    def test_mistakes_of_reading_and_of_resolving_come_together(self):
        text = self.assert_mistakes(
            "--set V1.nf=0 --set V1.phase=two --set V1.VThrsh=1 --set Recon.nxScale=0.3 "
            "--set Dictionary.weightInitType=Uniform --set ErrorNorm.targetLayer=Eror",
            "V1: nf is 0",
            "V1: phase is",
            "Dictionary: weightInitType",
            'no layer "Eror"',
            "Recon: nxScale",
        )
        assert re.findall(r'unknown parameter "(\w+)"', text) == ["VThrsh"]

    def test_what_follows_from_a_mistake_is_not_listed(self):
        for old, new, words in [
            ("HyPerLCALayer", "HyperLCALayer", 'type "HyperLCALayer"'),
            ("MomentumConn", "MomentumCon", 'type "MomentumCon"'),
            ("nx = 32", "nx = 0", "nx is 0"),
            ("nbatch = 2", "dt = -1", "dt is -1"),
            ("nxp = 6", "nxp = 5", "nxp"),
            ("inputPath", "inputPth", "misspelling"),
        ]:
            with self.subTest(new):
                self.write("lca.params", LCA.replace(old, new))
                assert "warning" not in self.assert_mistakes("", words)

    def test_layout_and_inputs(self):
        assert "-columns 2 -rows 2" in self.succeed("check lca.params --ranks 4")
        (self.folder / "5.ppm").unlink()
        self.assert_mistakes(
            "-batchwidth 5 --set Dictionary.initWeightsFile=atoms.pvp "
            "--set column.initializeFromCheckpointDir=earlier",
            "batch width, 5",
            "1 of the 6 files",
            "atoms.pvp",
            "earlier",
        )

    def test_sample_layers_share_a_mistake_only_if_they_share_samples(self):
        self.write(
            "lca.params",
            """HyPerCol "column" = { nx = 2; ny = 2; stopTime = 1; randomSeed = 12345678; };
            NpyLayer "Label" = { inputPath = "labels.npy"; sameSamplesAs = "A"; };
            NpyLayer "A" = { inputPath = "a.npy"; };
            NpyLayer "B" = { inputPath = "b.npy"; };""",
        )
        self.assert_mistakes("", "a.npy", "b.npy")

    def test_a_config_file_and_every_run_of_a_sweep(self):
        self.write("run.ini", "ParamsFile = lca.params\nNumRows = 2\n")
        assert "-rows 2" in self.succeed("check --config run.ini")
        self.write("lca.params", LCA + 'ParameterSweep "V1":nf = { 4; 0; 8; -1; };')
        self.assert_mistakes("", "nf is 0", "nf is -1")

    def test_a_model_larger_than_any_memory(self):
        self.write(
            "huge.params",
            'HyPerCol "column" = { nx = 4096; ny = 4096; nbatch = 64; stopTime = 9; };\n'
            'HyPerLayer "A" = { nf = 32; InitVType = "ZeroV"; };\n',
        )
        assert re.search(r"A\.pvp +1\.37 TB +written 10 times", self.succeed("check huge.params"))

    def test_graphs(self):
        self.succeed("check lca.params --graph net.svg")
        texts = ["".join(node.itertext()) for node in ET.parse(self.folder / "net.svg").iter()]
        assert "Recon" in texts
        self.succeed("check lca.params --graph net.dot")
        dot = (self.folder / "net.dot").read_text()
        label = r'\[label="((?:[^"\\]|\\.)*?)\\n'
        names = dict(re.findall(rf"^  (\w+) {label}", dot, re.M))
        edges = re.findall(rf"^  (\w+) -> (\w+) {label}", dot, re.M)
        assert len(edges) == 5
        assert ("V1", "Recon", "V1ToRecon") in [(names[a], names[b], c) for a, b, c in edges]

    def test_flags_that_it_would_ignore_are_refused(self):
        self.refuse("check lca.params -r", "does not take -r")
        self.refuse("check lca.params --graph net.png", ".svg or .dot")
