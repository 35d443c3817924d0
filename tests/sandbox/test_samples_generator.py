"""The generator of synthetic universes, and the sparse-coding example that reads them."""

import gzip
import math
import statistics
import struct

from pytest import approx

from support.program import BUILD, ROOT, snapshot
from support.sample_files import SampleTest, byte_string, example, float_list, framed, layer

GENERATOR = BUILD / "cosmoflow-generate"
SIDE, CHANNELS = 16, 4


def differences(values, distance=1):
    """Along z, which is periodic."""
    return [value - values[i - distance * SIDE * SIDE] for i, value in enumerate(values)]


def fineness(first, second):
    """Rises with the highest frequency that two channels share, and ignores their shot noise."""
    powers = []
    for _ in range(2):
        first, second = differences(first), differences(second)
        powers.append(statistics.covariance(first, second))
    return powers[1] / powers[0]


def spread(values):
    return math.sqrt(statistics.fmean(v * v for v in values) - statistics.fmean(values) ** 2)


class GeneratorTest(SampleTest):
    def generate(self, flags, **environment):
        self.succeed(flags, program=GENERATOR, **environment)

    def show(self, count, side):
        self.generate(f"--folder set --count {count} --side {side}")
        x = 'nf = 4; inputPath = "set"; featureKey = "x"; dataType = "int16";'
        y = 'nf = 4; broadcastFlag = true; sameSamplesAs = "x"; featureKey = "y";'
        groups = layer("x", "TFRecordLayer", x), layer("y", "TFRecordLayer", y)
        column = f"nx = {side}; ny = {side}; nz = {side};"
        self.succeed(self.model(*groups, steps=count, batch=1, column=column))
        return self.frames("x"), self.frames("y")

    def test_files_are_gzip_records_in_the_schema_of_cosmoflow(self):
        samples, targets = self.show(3, 4)
        files = snapshot(self.folder / "set")
        assert list(files) == [f"synthetic-000000{i}.tfrecord" for i in range(3)]
        for content, x, y in zip(files.values(), samples, targets, strict=True):
            counts = byte_string(struct.pack(f"<{len(x)}h", *map(int, x)))
            assert gzip.decompress(content) == framed(example(x=counts, y=float_list(y)))
            assert min(x) >= 0 and max(map(abs, y)) < 1

    def test_files_depend_on_the_seed_and_not_on_threads(self):
        for folder, seed, threads in (("a", 5, "1"), ("b", 5, "3"), ("c", 6, "1")):
            flags = f"--folder {folder} --count 4 --side 8 --seed {seed}"
            self.generate(flags, OMP_NUM_THREADS=threads)
        a, b, c = (snapshot(self.folder / folder) for folder in "abc")
        self.assert_same_files(b, a)
        assert len({*a.values(), *c.values()}) == 8

    def test_each_parameter_leaves_its_mark(self):
        samples, targets = self.show(60, SIDE)
        assert statistics.fmean(map(statistics.fmean, samples)) == approx(20, abs=0.5)
        marks = []
        for sample in samples:
            now, before, early = ([math.log1p(v) for v in sample[c::CHANNELS]] for c in (0, 1, 3))
            roughness = spread(differences(now, 4)) / spread(now)
            marks.append((spread(now), roughness, fineness(now, before), -spread(early)))
        for parameter in range(4):
            columns = ([row[parameter] for row in table] for table in (marks, targets))
            assert statistics.correlation(*columns) > 0.5, parameter

    def test_bad_flags_are_named(self):
        assert "synthetic" in self.succeed("--help", program=GENERATOR)
        self.write("file", "")
        for flags, words in (
            ("", "--folder"),
            ("--folder a --side 12", "power of two"),
            ("--folder a --count", "--count"),
            ("--folder a --size 8", "--size"),
            ("--folder file", "file"),
        ):
            self.refuse(flags, words, program=GENERATOR)

    def test_the_sparse_coding_example_lowers_its_error(self):
        self.generate("--folder universes --count 2 --side 16")
        self.write("lca.params", (ROOT / "sandbox/volume-lca/volume-lca.params").read_text())
        assert "warning" not in self.succeed("-p lca.params -t 1 --set column.stopTime=500")
        lines = (self.folder / "output/error_batchElement_0.txt").read_text().splitlines()
        errors = [float(line.split()[-1]) for line in lines]
        assert errors[-1] < errors[1] / 2
