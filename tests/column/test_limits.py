"""Past a limit, or where a header promises too much, the refusal is quick and takes little."""

import gzip
import os
import re
import struct
import sys
import zlib

from support import pvp_files, sample_files
from support.program import HYPERCOL, ProgramTest, dense_frames

COLUMN = 'HyPerCol "column" = { nx = 4; ny = 4; stopTime = 1; randomSeed = 12345678; };\n'
KEY = 'featureKey = "x";'
# Starts a program, and then prints the most memory that it had, in KiB.
WATCH = """\
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:]).returncode
print("peak", resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


def png(width, height):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + zlib.crc32(kind + body).to_bytes(4, "big")
        )

    head = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(bytes(100)))


def jpeg(width, height):
    """A grey one's frame and scan headers, and hardly any data."""
    frame = b"\xff\xc0" + struct.pack(">HBHHB3B", 11, 8, height, width, 1, 1, 0x11, 0)
    scan = b"\xff\xda" + struct.pack(">H6B", 8, 1, 1, 0, 0, 63, 0)
    return b"\xff\xd8" + frame + scan + bytes(100)


class LimitsTest(ProgramTest):
    def refuse_cheaply(self, arguments, *words):
        self.write("watch.py", WATCH)
        output = self.refuse(f"watch.py {HYPERCOL} {arguments}", *words, program=sys.executable)
        assert int(re.search(r"peak (\d+)", output)[1]) < 200000

    def refuse_groups(self, groups, *words, flags=""):
        self.write("a.params", COLUMN + groups)
        self.refuse_cheaply(f"-p a.params -t 1 {flags}", *words)

    def test_sizes_of_text(self):
        os.truncate(self.write("huge.txt", ""), 3 * 10**9)
        self.refuse_cheaply("-p huge.txt", "huge.txt is too large", "100 MB")
        self.refuse_cheaply("huge.txt", "huge.txt is too large", "100 MB")
        self.refuse_cheaply("-p /dev/zero", "is too large", "100 MB")
        images = 'ImageLayer "A" = { inputPath = "huge.txt"; displayPeriod = 1; };'
        self.refuse_groups(images, "huge.txt is too large", "2 GB")
        self.refuse_groups("//" + "x" * 10**6, "a.params:2:", "too long", "1000000")

    def test_counts_in_params(self):
        groups = "".join(f'HyPerLayer "L{n}" = {{}};\n' for n in range(100_000))
        self.refuse_groups(groups, "a.params:100001: L99999", "100000 groups")
        settings = "".join(f"s{n} = 1;" for n in range(257))
        self.refuse_groups(f'HyPerLayer "A" = {{{settings}}};', "256 settings")
        sweeps = 'ParameterSweep "column":nx = { 4; };\n' * 1001
        self.refuse_groups(sweeps, "a.params:1002", "1000 ParameterSweep")

    def test_a_long_chain_does_not_overflow_the_stack(self):
        link = 'HyPerLayer "L{}" = {{ triggerLayerName = "L{}"; }};\n'
        chain = "".join(link.format(n, n + 1) for n in range(20_000))
        self.refuse_groups(chain + 'HyPerLayer "L20000" = {};', "chain", "10000")

    def test_dimensions_and_delays(self):
        layer = 'HyPerLayer "A" = {};\n'
        self.refuse_groups(layer, "nbatch", "1048576", flags="--set column.nbatch=1048577")
        self.refuse_groups(layer, "nxScale", "268435456", flags="--set A.nxScale=1e8")
        self.refuse_groups(layer, "nf", "268435456", flags="--set A.nf=1e8")
        conn = 'IdentConn "AToA" = { channelCode = 0; delay = 1001; };'
        self.refuse_groups(layer + conn, "delay", "1000")

    def test_names_stay_in_the_output_folder(self):
        for name in ("../A", "/A", "a/b", "..", ""):
            self.refuse_groups(f'HyPerLayer "{name}" = {{}};', "cannot name a group")
        probe = 'HyPerLayer "A" = {}; L2NormProbe "P" = { targetLayer = "A"; };'
        for name in ("../p.txt", "a/../../p.txt", self.folder / "p.txt"):
            self.refuse_groups(
                probe, "stays in outputPath", flags=f"--set P.probeOutputFile={name}"
            )
        self.refuse_groups(probe, "200", flags=f"--set P.probeOutputFile={'p' * 201}")
        for kind, param, settings in (
            (
                "RotateLayer",
                "writeAnglesFile",
                'angleMin = 0; angleMax = 1; angleUnits = "radians";',
            ),
            ("ScaleXLayer", "writeScaleFactorsFile", "scaleFactorMin = 1; scaleFactorMax = 2;"),
        ):
            layer = f'{kind} "A" = {{ {settings} {param} = "../a.txt"; }};'
            self.refuse_groups(layer, param, "stays in outputPath")
        self.refuse_groups(f'HyPerLayer "{"A" * 201}" = {{}};', "200 characters")
        assert sorted(os.listdir(self.folder)) == ["a.params", "watch.py"]

    def test_the_longest_names_reach_a_checkpoint(self):
        name, file = "A" * 200, "p" * 200
        probe = f'L2NormProbe "P" = {{ targetLayer = "{name}"; probeOutputFile = "{file}"; }};'
        self.write("a.params", f'{COLUMN}HyPerLayer "{name}" = {{}};{probe}')
        self.succeed("-p a.params -t 1")
        assert (self.folder / "output" / "Last" / f"{name}_A.pvp").exists()

    def test_a_column_too_big_says_what_it_needs(self):
        # V and the activity of 2^40 neurons, in floats: 8.8 TB.
        sizes = "--set column.nx=1048576 --set column.ny=1048576"
        self.refuse_groups('HyPerLayer "A" = {};', "at least 8.8 TB", "1 rank", flags=sizes)
        self.refuse(f"-p a.params -t 1 {sizes}", "at least 8.8 TB", "2 ranks", ranks=2)
        # 101^2 x 10000^2 weights, on layers that fit.
        weights = """HyPerLayer "A" = { nf = 10000; }; HyPerConn "AToA" = {
            channelCode = -1; nxp = 101; nyp = 101; weightInitType = "UniformWeight";
            normalizeMethod = "none"; plasticityFlag = false;
        };"""
        self.refuse_groups(weights, "at least 4.08 TB")
        assert not (self.folder / "output").exists()

    def test_headers_that_promise_too_much(self):
        length = struct.pack("<Q", 10**9)
        record = length + sample_files.checksum(length) + bytes(100)
        for kind, name, content in [
            ("ImageLayer", "a.png", png(20_000, 20_000)),
            ("ImageLayer", "a.jpg", jpeg(20_000, 20_000)),
            ("ImageLayer", "arithmetic.jpg", jpeg(20_000, 20_000).replace(b"\xc0", b"\xc9")),
            ("ImageLayer", "a.ppm", b"P6 20000 20000 255 abc"),
            ("PvpLayer", "a.pvp", pvp_files.header(pvp_files.DENSE, (30_000, 30_000, 1), 1)),
            ("PvpLayer", "b.pvp", pvp_files.header(pvp_files.SPARSE, (4, 4, 1), 2**31 - 1)),
            ("NpyLayer", "a.npy", sample_files.npy_header((10**9, 4, 4, 1), "<f8")),
            ("TFRecordLayer", "a.tfrecord", record),
            ("TFRecordLayer", "b.tfrecord", gzip.compress(record)),
        ]:
            with self.subTest(name):
                self.write(name, content)
                layer = f'{kind} "A" = {{ inputPath = "{name}"; displayPeriod = 1; {KEY} }};'
                self.refuse_groups(layer, name, "cut short")

    def test_large_files_that_are_no_pictures_or_too_large_ones(self):
        for start, words in ((b"P5 32768 16385 255 ", "2^29 pixels"), (b"words", "not a PNG")):
            os.truncate(self.write("a.pgm", start), 10**9)
            self.refuse_groups('ImageLayer "A" = { inputPath = "a.pgm"; };', "a.pgm", words)

    def test_a_large_picture_within_the_limit(self):
        os.truncate(self.write("a.pgm", b"P5 6000 6000 255 \xff"), 17 + 6000**2)
        self.write("a.params", COLUMN + 'ImageLayer "A" = { inputPath = "a.pgm"; };')
        self.succeed("-p a.params -t 1")
        assert dense_frames(self.folder / "output/A.pvp")[0][:2] == [1, 0]

    def test_a_long_picture_is_resized_only_where_the_layer_shows_it(self):
        self.write("a.pgm", b"P5 60000 2 255 " + (bytes(59_000) + b"\xff" * 1000) * 2)
        layer = """ImageLayer "A" = {
            nxScale = 64; nyScale = 64; inputPath = "a.pgm"; autoResizeFlag = true;
            interpolationMethod = "nearestNeighbor"; offsetAnchor = "tr";
        };"""
        self.write("a.params", COLUMN + layer)
        self.write("watch.py", WATCH)
        output = self.succeed(f"watch.py {HYPERCOL} -p a.params -t 1", program=sys.executable)
        assert int(re.search(r"peak (\d+)", output)[1]) < 200000
        assert set(dense_frames(self.folder / "output/A.pvp")[0]) == {1}

    def test_sides_beyond_a_floats_precision(self):
        self.write("a.params", COLUMN + 'HyPerLayer "A" = { writeStep = -1; };')
        assert "16777217 x 4" in self.succeed("check a.params --set column.nx=16777217")
        self.refuse_cheaply("-p a.params -t 1 --set column.nx=268435457", "268435456")
        self.refuse("check a.params --set column.nx=16777217 --set A.nxScale=0.5", "8388608.5")

    def test_a_record_above_the_limit(self):
        length = struct.pack("<Q", 2 * 10**9 + 1)
        os.truncate(self.write("a.tfrecord", length + sample_files.checksum(length)), 3 * 10**9)
        layer = f'TFRecordLayer "A" = {{ inputPath = "a.tfrecord"; {KEY} }};'
        self.refuse_groups(layer, "a.tfrecord", "the limit is 2000000000")

    def test_a_label_that_promises_a_million_blocks(self):
        self.write("out/.hypercol-output", "blocks 1000 1000 1\nbegun-after-step 0\n")
        self.write("out/block_col0row0elem0/A.pvp", pvp_files.layer((2, 1, 1), [[1, 2]]))
        self.refuse_cheaply("info out/A.pvp", "cannot open")
