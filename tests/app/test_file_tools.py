"""`hypercol info`, `diff` and `convert`, on files whose contents are known."""

import json
import math
import re
import struct

from support.pictures import Picture
from support.program import ProgramTest, snapshot, write_lca
from support.pvp_files import (
    BINARY,
    DENSE,
    NONSHARED,
    SPARSE,
    header,
    layer,
    sparse,
    weights,
)
from support.sample_files import npy, read_npy

LONG = [float(i % 251) for i in range(3 * 35000)]  # more than is read at once
SCATTERED = {i: i + 1 for i in range(0, len(LONG), 7)}
SPREAD_OUT = [SCATTERED.get(i, 0) for i in range(len(LONG))]

# A file's name, its bytes, and the shape and values of its array.
KINDS = [
    ("dense", layer((2, 1, 1), [[1, 2], [3, 4]], [[5, 6], [7, 8]]), (4, 1, 2, 1), [*range(1, 9)]),
    ("volume", layer((1, 4, 1), [[1, 2, 3, 4]], depth=2), (1, 2, 2, 1, 1), [1, 2, 3, 4]),
    ("sparse", sparse((3, 1, 1), {2: -1}, {}), (2, 1, 3, 1), [0, 0, -1, 0, 0, 0]),
    ("binary", sparse((3, 1, 1), {0: 1, 2: 1}, kind=BINARY), (1, 1, 3, 1), [1, 0, 1]),
    ("sorted", sparse((350, 100, 3), SCATTERED), (1, 100, 350, 3), SPREAD_OUT),
    (
        "unsorted",
        sparse((350, 100, 3), dict(reversed(SCATTERED.items()))),
        (1, 100, 350, 3),
        SPREAD_OUT,
    ),
    (
        "shared",
        weights((2, 1, 1), [[1, 2], [3, 4]], arbors=2, time=7),
        (1, 2, 1, 1, 2, 1),
        [1, 2, 3, 4],
    ),
    ("deep", weights((1, 2, 1), [[1, 2]], depth=2) * 2, (2, 1, 1, 2, 1, 1, 1), [1, 2, 1, 2]),
    ("bytes", weights((2, 1, 1), [[0, 255]], byte_range=(-1, 3)), (1, 1, 1, 1, 2, 1), [-1, 3]),
    (
        "local",
        weights(
            (3, 1, 1),
            [LONG[i : i + 3] for i in range(0, len(LONG), 3)],
            kind=NONSHARED,
            cell=(350, 100, 1),
        ),
        (1, 1, 35000, 1, 3, 1),
        LONG,
    ),
]


class ToolTest(ProgramTest):
    def info(self, arguments):
        return json.loads(self.succeed(f"info --json {arguments}"))

    def assert_facts(self, arguments, **facts):
        found = self.info(arguments)
        assert {name: found[name] for name in facts} == facts

    def differ(self, arguments, *words):
        result = self.start(f"diff {arguments}")
        assert result.returncode == 1, result.stdout
        for word in words:
            assert word in result.stdout


class EveryKind(ToolTest):
    def test_to_an_array_and_back(self):
        for name, content, shape, values in KINDS:
            with self.subTest(name):
                self.write(f"{name}.pvp", content)
                self.succeed(f"convert {name}.pvp {name}.npy")
                assert read_npy(self.folder / f"{name}.npy") == (shape, values)
                self.assert_facts(
                    f"{name}.pvp",
                    frames=shape[0],
                    min=min(values),
                    max=max(values),
                    mean=sum(values) / len(values),
                )
                self.succeed(f"convert {name}.npy back.pvp --like {name}.pvp --force")
                self.succeed(f"diff {name}.pvp back.pvp")
                if name not in ("binary", "unsorted", "bytes"):
                    assert (self.folder / "back.pvp").read_bytes() == content

    def test_a_file_that_holds_less_than_it_promises(self):
        huge = (2**31 - 1,) * 3
        cut = [content[:-1] for _, content, _, _ in KINDS if len(content) < 1000]
        cut += [header(DENSE, huge, 1), header(SPARSE, (1, 1, 1), 2**31 - 1), sparse(huge, {})]
        cut += [header(NONSHARED, huge, 1, size=104) + struct.pack("<3i2fi", *huge, 0, 0, huge[0])]
        for number, content in enumerate(cut):
            self.write("cut.pvp", content)
            for call in ("info {}", "convert {} out.npy", "diff {0} {0}", "plot {}"):
                with self.subTest(number=number, call=call):
                    self.refuse(call.format("cut.pvp"), "cut.pvp")
        assert [path.name for path in self.folder.iterdir()] == ["cut.pvp"]

    def test_an_index_beyond_the_layer_leaves_no_output(self):
        self.write("a.pvp", sparse((2, 1, 1), {0: 1}, {2: 1}))
        self.refuse("convert a.pvp a.npy", "frame 1", "index 2")
        assert [path.name for path in self.folder.iterdir()] == ["a.pvp"]


class Info(ToolTest):
    def test_a_layer(self):
        name = 'é "a"\\\t.pvp'
        self.write(name, layer((2, 1, 1), [[0, 4], [math.nan, 0]], [[4, 0], [4, math.inf]]))
        self.assert_facts(
            f"'{name}'",
            path=name,
            kind="dense layer",
            nx=2,
            batch=2,
            frames=4,
            last_time=1,
            mean=2,
            deviation=2,
            nonzero=5 / 8,
            not_finite=2,
        )
        assert re.search(r"\nframes +4\n", self.succeed(f"info '{name}'"))

    def test_files_that_have_had_no_write(self):
        for content in (b"", layer((1, 1, 1))):
            self.write("a.pvp", content)
            self.assert_facts("a.pvp", frames=0, min=None, last_time=None)


class Diff(ToolTest):
    def test_tolerances(self):
        self.write("a.pvp", layer((2, 2, 1), [[0, 100, 0, math.nan]]))
        self.write("b.pvp", sparse((2, 2, 1), {1: 101, 2: 0.25, 3: math.nan}))
        self.differ("a.pvp b.pvp", "2 of 4", "100 against 101", "y 0, x 1")
        self.differ("a.pvp b.pvp --tolerance 0.5", "1 of 4")
        self.differ("a.pvp b.pvp --relative 0.01", "0 against 0.25", "y 1, x 0")
        assert "is 1\n" in self.succeed("diff a.pvp b.pvp --tolerance=0.25 --relative 0.01")

    def test_what_no_tolerance_forgives(self):
        self.write("a.pvp", layer((2, 1, 1), [[0, 1]]))
        others = {
            "nan": layer((2, 1, 1), [[0, math.nan]]),
            "inf": layer((2, 1, 1), [[0, math.inf]]),
            "1 x 2 x 1": layer((1, 2, 1), [[0, 1]]),
            "2 frames": layer((2, 1, 1), [[0, 1]], [[0, 1]]),
            "t = 0 against 1": layer((2, 1, 1), [], [[0, 1]]),
        }
        for word, content in others.items():
            self.write("b.pvp", content)
            self.differ("a.pvp b.pvp --tolerance 9 --relative 9", word)
        assert self.start("diff a.pvp absent.pvp").returncode == 2

    def test_probe_files(self):
        self.write("a.txt", "time,energy\n 1.0,  9.99\n")
        self.write("b.txt", "time,energy\n 1.0, 10.00\n")
        self.differ("a.txt b.txt", "line 2")
        self.succeed("diff a.txt b.txt --tolerance 0.02")
        self.write("b.txt", "time,energy\n")
        self.differ("a.txt b.txt", "second ends after line 1")


class Runs(ToolTest):
    def setUp(self):
        super().setUp()
        write_lca(self)
        self.succeed("-p lca.params -t 1")

    def test_a_checkpoint_is_verified_and_left_alone(self):
        self.assert_facts("last", kind="checkpoint", step=40, checksums="verified")
        assert "V1_V.pvp" in self.info("last")["entries"]
        content = (self.folder / "last/V1_V.pvp").read_bytes()
        self.write("last/V1_V.pvp", content[:-1] + bytes([content[-1] ^ 1]))
        before = snapshot(self.folder / "last")
        self.refuse("info last", "V1_V.pvp", "checksum")
        self.assert_same_files(snapshot(self.folder / "last"), before)
        (self.folder / "last/hypercol.manifest").unlink()
        self.assert_facts("last", checksums="absent")
        self.write("last/V1_V.pvp", content[:-1])
        self.refuse("info last", "V1_V.pvp", "cut short")
        self.refuse("info output", "timeinfo.bin")

    def test_checkpoints_are_compared_file_by_file(self):
        self.succeed("-p lca.params -t 2 -o again --set column.lastCheckpointDir=same")
        self.succeed("diff last same")
        self.succeed("diff output again")
        (self.folder / "same/V1_V.pvp").unlink()
        self.write("same/V1_nextWrite.bin", struct.pack("<d", 99))
        self.write("same/V1_nextWrite.txt", "99\n")
        self.differ("same last --tolerance 1e-3", "V1_V.pvp: only in last", "V1_nextWrite.bin")

    def test_block_folders_are_read_as_if_merged(self):
        self.write(
            "blocks.ini",
            "ParamsFile:lca.params\nOutputPath:blocks\nNumThreads:1\n"
            "NumRows:2\nNumColumns:2\nBatchWidth:2\nCheckpointCellNumRows:1\n"
            "CheckpointCellNumColumns:1\nCheckpointCellBatchDimension:1\n",
        )
        self.succeed("blocks.ini --set column.lastCheckpointDir=pieces", ranks=8)
        self.succeed("merge blocks merged")
        for name in ("V1", "Recon", "Dictionary"):
            self.succeed(f"diff blocks/{name}.pvp merged/{name}.pvp")
        self.succeed("diff last pieces --tolerance 1e-3")
        self.assert_facts("blocks/V1.pvp", nx=16, ny=12, batch=2, frames=10)
        self.assert_facts("pieces", block_columns=2, block_rows=2, block_batch=2)
        pictures = []
        for folder in ("blocks", "merged"):
            self.succeed(f"report {folder}")
            page = (self.folder / folder / "report.html").read_text()
            pictures.append(re.findall(r"base64,[^']*|<polyline[^>]*", page))
        assert pictures[0] == pictures[1] and len(pictures[0]) > 10
        (self.folder / "pieces/block_col1row1elem1").rename(self.folder / "lost")
        self.refuse("info pieces", "block_col1row1elem1")


class Convert(ToolTest):
    def test_ranges_of_frames(self):
        self.write("a.pvp", layer((1, 1, 1), *[[[t]] for t in range(5)]))
        self.write("a.npy", npy(range(5), (5, 1), "<f8"))
        for span, values in {"1:3": [1, 2], "-2:": [3, 4], ":1": [0], "2": [2], "-1": [4]}.items():
            self.succeed(f"convert a.pvp b.npy --force --frames {span}")
            assert read_npy(self.folder / "b.npy")[1] == values
            self.succeed(f"convert a.npy b.pvp --force --frames {span}")
            self.assert_facts("b.pvp", frames=len(values), min=values[0], first_time=values[0])
        self.refuse("convert a.pvp c.npy --frames 5:", "5 frames")
        self.refuse("convert a.pvp c.npy --frames 1-2", '"1-2"')
        self.refuse("convert a.npy a.pvp", "--force")

    def test_what_an_array_becomes(self):
        self.write("a.npy", npy([1, 0, 0, 4], (2, 1, 2, 1), "<f8"))
        expected = {
            "": layer((2, 1, 1), [[1, 0]], [[0, 4]]),
            "--batch 2": layer((2, 1, 1), [[1, 0], [0, 4]]),
            "--sparse": sparse((2, 1, 1), {0: 1}, {1: 4}),
            "--weights": weights((2, 1, 1), [[1, 0], [0, 4]]),
        }
        for flags, content in expected.items():
            self.succeed(f"convert a.npy a.pvp --force {flags}")
            assert (self.folder / "a.pvp").read_bytes() == content, flags
        self.write("other.pvp", layer((3, 1, 1)))
        self.refuse("convert a.npy b.pvp --like other.pvp", "another shape")

    def test_frames_become_pictures_at_one_contrast(self):
        self.write("a.pvp", layer((2, 1, 1), [[99, 99]], [[-1, 0]], [[1, 4]]))
        self.succeed("convert a.pvp film/a.png --frames 1:")
        film = {name: Picture(png, 1, 1) for name, png in snapshot(self.folder / "film").items()}
        greys = {name: [png.pixel(x, 0)[0] for x in range(png.width)] for name, png in film.items()}
        assert greys == {"a-000001.png": [0, 51], "a-000002.png": [102, 255]}

    def test_every_form_of_probe_line(self):
        scales = "time,index,timeScale,timeScaleTrue,timeScaleMax\n1,0,0.5,-1,2\n"
        statistics = "time,index,neurons,total,min,mean,max,sigma,nonzero\n"
        forms = {
            " 2.000, 1,       64, 20.578125\n": "time,index,neurons,value\n2,1,64,20.578125\n",
            "\ufefftime,index,energy\r\n\r\n  1.0, 0, 3.50": "time,index,energy\n1,0,3.5\n",
            'Probe_name,time,index,a, "b"\n"a, "b"",2,1,0.25\n': "time,index,value\n2,1,0.25\n",
            "1.000000, 0, 0.50000000, -1.00000000, 2.00000000\n": scales,
            "sim_time = 1.0\n\tbatch = 0, timeScale = 0.5, timeScaleTrue = -1.0, "
            "timeScaleMax = 2\n": scales,
            "t==7:t==   1.0 b==0 N==4 Total==2.0 Min==0.0 Avg==500.0 Hz (/dt ms) Max==1.0 "
            "sigma==0.5 nnz==2\n": statistics + "1,0,4,2,0,0.5,1,0.5,2\n",
            "=a,b\n1,2\n": "'=a,b\n1,2\n",
        }
        for text, table in forms.items():
            self.write("probe.txt", text)
            self.succeed("convert probe.txt out.csv --force")
            assert (self.folder / "out.csv").read_text() == table
        self.write("probe.txt", "1,0,4,2\n2,0,4\n")
        self.refuse("convert probe.txt bad.csv", "probe.txt:2")


class Calls(ProgramTest):
    def test_every_subcommand_has_an_example_and_refuses_a_wrong_call_in_one_line(self):
        listed = self.succeed("--help").split("Commands:\n")[1].split("\n\n")[0]
        commands = re.findall(r"^  (\w+)", listed, re.M)
        assert {"new", "report", "plot", "info", "diff", "convert"} <= set(commands)
        wrong = [f"{name} --no-such-flag" for name in commands]
        wrong += [
            "new lca x",
            "new cnn x",
            "diff a",
            "diff a b --tolerance -1",
            "info a b",
            "report",
        ]
        wrong += [
            "convert a.pvp b.txt",
            "convert a.pvp b.npy --sparse",
            "info a --json=1",
            "plot a.pvp --log",
        ]
        for name in commands:
            assert re.search(rf"Example: .*hypercol {name}", self.succeed(f"{name} --help"))
        for call in wrong:
            result = self.start(call)
            assert (result.returncode, result.stdout.count("\n")) == (2, 1), call
