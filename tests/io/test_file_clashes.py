"""No file gets two writers, and a run does not write over what it reads."""

from support import pvp_files
from support.program import ProgramTest

COLUMN = 'HyPerCol "column" = { nx = 2; ny = 1; stopTime = 2; randomSeed = 12345678; };\n'
FRAMES = pvp_files.layer((2, 1, 1), [[1, 2], [3, 4]])


def probe(name, file):
    return f'L2NormProbe "{name}" = {{ targetLayer = "A"; probeOutputFile = "{file}"; }};'


def rotation(file):
    return f"""RotateLayer "R" = {{
        angleMin = 0; angleMax = 1; angleUnits = "radians"; writeAnglesFile = "{file}";
    }};"""


class Clashes(ProgramTest):
    def refuse_both_ways(self, groups, *words, flags=""):
        self.write("a.params", COLUMN + groups)
        self.refuse(f"check a.params {flags}", *words)
        self.refuse(f"-p a.params -t 1 {flags}", *words)

    def test_two_writers_of_one_file(self):
        for groups in (
            probe("P", "e.txt") + probe("Q", "e.txt"),
            probe("P", "e.txt") + probe("Q", "./e.txt"),
            probe("P", "d/e.txt") + probe("Q", "d//e.txt"),
            probe("P", "B.pvp") + 'HyPerLayer "B_batchElement_0" = {};',
            rotation("A.pvp"),
            rotation("pv.params"),
        ):
            with self.subTest(groups):
                self.refuse_both_ways('HyPerLayer "A" = {};' + groups, "clashes")
        assert not (self.folder / "output").exists()

    def test_printed_params_with_the_name_of_a_checkpoints_file(self):
        flags = "--set column.printParamsFilename=timeinfo.txt"
        self.refuse_both_ways('HyPerLayer "A" = {};', "printParamsFilename", flags=flags)

    def test_an_input_that_is_also_the_output(self):
        data = self.write("data/A.pvp", FRAMES)
        (self.folder / "link.pvp").symlink_to(data)
        self.write("list.txt", "link.pvp\n")
        for kind, path in (
            ("PvpLayer", "data/A.pvp"),
            ("PvpLayer", "link.pvp"),
            ("PvpListLayer", "list.txt"),
        ):
            layer = f'{kind} "A" = {{ inputPath = "{path}"; displayPeriod = 1; }};'
            self.refuse_both_ways(layer, "also the output of A", flags="-o data")
        assert data.read_bytes() == FRAMES

    def test_a_log_that_is_the_params_or_the_config(self):
        params, config = self.write("a.params", COLUMN), self.write("a.txt", "ParamsFile:a.params")
        self.refuse("-p a.params -l ./a.params", "would overwrite")
        self.refuse("a.txt -l a.txt", "would overwrite")
        assert (params.read_text(), config.read_text()) == (COLUMN, "ParamsFile:a.params")
