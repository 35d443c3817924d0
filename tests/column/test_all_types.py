"""Every registered type, through threads, rank layouts, I/O blocks and resumes, flat and deep."""

import re
import shutil

from support.all_types import FLAT_ONLY, input_files, params
from support.program import ProgramTest, snapshot

DEPTH = 3
RESUME = "-c saved/Checkpoint3"
GENERATORS = ("*_rand_state.pvp",)
CELLS = "ParamsFile:all.params\nCheckpointCellNumRows:1\nCheckpointCellBatchDimension:1\n"


class AllTypes(ProgramTest):
    def lay_out(self, name, depth, flat_only=()):
        files = {"all.params": params(depth, flat_only), "blocks.txt": CELLS, **input_files(depth)}
        for file, content in files.items():
            self.write(f"{name}/{file}", content)
        return self.folder / name

    def interrupted(self, name):
        """The serial run's folder without its last checkpoint. A resume cuts the output back."""
        folder = shutil.copytree(self.folder / "serial", self.folder / name)
        shutil.rmtree(folder / "saved/Checkpoint6")
        return folder

    def results(self, folder):
        return snapshot(folder, ("*.pvp", "*.bin", "*_batchElement_?.txt", "*.csv"))

    def assert_close(self, output):
        expected = self.folder / "serial/output"
        patterns = ("*.pvp", "*.txt")
        assert snapshot(output, patterns).keys() == snapshot(expected, patterns).keys()
        self.succeed(f"diff {expected} {output} --tolerance 1e-4 --relative 1e-4")

    def check(self, depth, flat_only, layouts, other_layout):
        serial = self.lay_out("serial", depth, flat_only)
        self.succeed("-p all.params -t 1", folder=serial)
        expected = self.results(serial)

        with self.subTest("threads"):
            folder = self.lay_out("threads", depth, flat_only)
            self.succeed("-p all.params -t 3", folder=folder)
            self.assert_same_files(self.results(folder), expected)
        with self.subTest("resume"):
            folder = self.interrupted("resume")
            self.succeed(f"-p all.params -t 2 {RESUME}", folder=folder)
            self.assert_same_files(self.results(folder), expected)
        for number, layout in enumerate(layouts):
            with self.subTest(f"blocks on {layout}"):
                folder = self.lay_out(f"blocks{number}", depth, flat_only)
                self.succeed(f"blocks.txt -t 1 {layout}", ranks=4, folder=folder)
                self.succeed("merge output merged", folder=folder)
                self.assert_close(folder / "merged")
        with self.subTest(f"resume on {other_layout}"):
            folder = self.interrupted("elsewhere")
            self.succeed(f"-p all.params -t 1 {other_layout} {RESUME}", ranks=4, folder=folder)
            self.assert_close(folder / "output")
            found, unbroken = (snapshot(run / "saved", GENERATORS) for run in (folder, serial))
            self.assert_same_files(found, unbroken)

    def test_every_registered_type_has_an_entry(self):
        registered = set(re.findall(r"^\w+", self.succeed("describe"), re.M))
        text = params(1, FLAT_ONLY)
        used = set(re.findall(r'^(\w+) "', text, re.M))
        used |= set(
            re.findall(r'(?:InitVType|weightInitType|normalizeMethod|loss) = "(\w+)"', text)
        )
        assert used == registered

    def test_flat(self):
        layouts = ("-rows 2 -columns 2", "-rows 1 -columns 2 -batchwidth 2")
        self.check(1, FLAT_ONLY, layouts, "-rows 2 -columns 1 -batchwidth 2")

    def test_volume(self):
        self.check(DEPTH, (), ("-rows 2 -columns 1 -batchwidth 2",), "-rows 2 -columns 2")

    def test_flat_types_refuse_a_volume_by_name(self):
        for kind in FLAT_ONLY:
            with self.subTest(kind):
                self.refuse(
                    "-p all.params -t 1", kind, "nz", folder=self.lay_out(kind, DEPTH, [kind])
                )
