"""Input layers: reading ahead, and what PetaVision gets wrong about their followers."""

import subprocess

from support.program import (
    TIMEOUT,
    ProgramTest,
    command,
    dense_frames,
    printed_settings,
    snapshot,
)

COLUMN = """\
HyPerCol "column" = {
    nx = 4; ny = 2; nbatch = 2; stopTime = 6; randomSeed = 31641439;
    outputPath = "output"; lastCheckpointDir = "last";
};
ImageLayer "Input" = {
    phase = 1; inputPath = "images.txt"; displayPeriod = 1; padValue = -1; %s
};
"""
FOLLOWERS = """\
InputRegionLayer "Region" = { originalLayerName = "Input"; };
FilenameParsingLayer "Class" = {
    broadcastFlag = true; nf = 2; inputLayerName = "Input"; classList = "classes.txt";
};
"""
JITTER = """batchMethod = "random"; jitterChangeInterval = 2; maxShiftX = 1; xFlipEnabled = true;"""


def picture(width, height, grey):
    return f"P5 {width} {height} 255\n".encode() + bytes([grey]) * (width * height)


class InputTest(ProgramTest):
    def setUp(self):
        super().setUp()
        names = ["cat1", "dog2", "cat3", "dog4", "catdog5"]
        for number, name in enumerate(names):
            self.write(name, picture(1 + number, 1 + number % 2, 50 * (number + 1)))
        self.write("images.txt", "\n".join(names))
        self.write("classes.txt", "\ufeffcat\r\ndog\r\n\r\n")

    def frames(self, name):
        return dense_frames(self.folder / f"output/{name}.pvp")

    def test_region_and_class_follow_every_load(self):
        self.write("case.params", COLUMN % JITTER + FOLLOWERS)
        assert "keeps the input region of time 0" in self.succeed("-p case.params -t 1")
        regions = [[float(value != -1) for value in frame] for frame in self.frames("Input")]
        assert self.frames("Region") == regions
        lines = (self.folder / "output/timestamps/Input.txt").read_text().splitlines()
        classes = [[1 if name in line else -1 for name in ("cat", "dog")] for line in lines]
        assert self.frames("Class") == [[0, 0], [0, 0], *classes]

    def test_a_resumed_run_on_another_layout_shows_the_same(self):
        self.write("case.params", COLUMN % JITTER + FOLLOWERS)
        self.succeed("-p case.params -t 1 -o unbroken")
        self.succeed("-p case.params -t 1 --set column.stopTime=3")
        self.succeed("-p case.params -t 1 -c last -columns 2 -batchwidth 2", ranks=4)
        found, expected = (
            snapshot(self.folder / name, ["*.pvp", "Input.txt"]) for name in ("output", "unbroken")
        )
        self.assert_same_files(found, expected)

    def test_a_missing_file_matters_only_when_it_is_shown(self):
        (self.folder / "catdog5").unlink()
        self.write("case.params", COLUMN % "")
        self.succeed("-p case.params -t 1 --set column.stopTime=2")
        self.refuse("-p case.params -t 1", "Input", "catdog5")
        assert len(self.frames("Input")) == 2 * 3

    def test_a_file_may_appear_after_it_was_first_looked_for(self):
        # The log is a pipe, and the run waits for its reader long before the second load.
        (self.folder / "cat3").unlink()
        noisy = 'StatsProbe "Stats" = { targetLayer = "Input"; message = "%s"; };' % ("x" * 2000)
        self.write("case.params", COLUMN % "" + noisy)
        arguments = "-p case.params -t 1 --set column.stopTime=501 --set Input.displayPeriod=500"
        with subprocess.Popen(command(arguments), cwd=self.folder, stdout=subprocess.PIPE) as run:
            next(line for line in run.stdout if b"t== 100.0" in line)
            self.write("cat3", picture(4, 2, 255))
            run.communicate(timeout=TIMEOUT)
        assert run.returncode == 0
        assert self.frames("Input")[-2] == [1] * 8

    def test_value_bc_is_printed_as_given(self):
        self.write("case.params", COLUMN % "valueBC = 3;")
        self.succeed("-p case.params -n")
        assert printed_settings(self.folder / "output/pv.params")["Input.valueBC"] == "3"

    def test_mistakes_are_refused_by_name(self):
        self.write("case.params", COLUMN % "" + FOLLOWERS)
        for change, *words in (
            ("Region.phase=0", "Region", "phase", "Input"),
            ("Region.nf=2", "Region", "Input"),
            ("Region.originalLayerName=Class", "Region", "FilenameParsingLayer"),
            ("Class.phase=1", "Class", "smaller"),
            ("Class.nf=3", "Class", "classes.txt", "2 classes"),
            ("Class.classList=", "Class", "output/classes.txt"),
        ):
            with self.subTest(change):
                self.refuse(f"-p case.params -t 1 --set {change}", *words)
