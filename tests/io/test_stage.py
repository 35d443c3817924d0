"""Staging, with a folder standing for each node's disk."""

import collections
import os
import random
import re
import shutil
import signal

from support.checkpointing import FAULTY
from support.program import ProgramTest, dense_frames, snapshot, write_lca
from support.sample_files import example, float_list, framed

NODES = {"HYPERCOL_RANKS_PER_NODE": "1"}
CHUNK = 4 << 20


class StageTest(ProgramTest):
    def journalled(self, arguments, ranks, path, **environment):
        """Runs, and returns what it said and the bytes that it read from each matching file."""
        journal = self.write("journal", "")
        watch = {"FAULT_JOURNAL": str(journal), "FAULT_JOURNAL_PATH": path, **NODES, **environment}
        said = self.succeed(arguments, ranks=ranks, program=FAULTY, **watch)
        read = collections.Counter()
        for line in journal.read_text().splitlines():
            _, call, result, _, _, name, _ = line.split("\t")
            if call == "pread":
                read[name.split(path)[-1]] += int(result)
        return said, dict(read)


class Command(StageTest):
    def setUp(self):
        super().setUp()
        sizes = {"big.gz": CHUNK + 1000, "empty": 0, **{f"set/{i}": 100 + i for i in range(9)}}
        for name, size in sizes.items():
            self.write(f"shared/{name}", random.Random(name).randbytes(size))
        self.sizes = {name: size for name, size in sizes.items() if size}
        self.source = snapshot(self.folder / "shared")

    def disks(self, count):
        return [snapshot(self.folder / f"node{node}") for node in range(count)]

    def test_reads_each_byte_once_and_then_only_what_has_changed(self):
        said, read = self.journalled("stage shared node%n", 4, "/shared/")
        assert read == self.sizes
        assert "Staged 11 files on 4 nodes" in said
        assert self.disks(4) == [self.source] * 4
        self.write("node2/set/3", b"x" * 103)
        (self.folder / "node3/set/4").unlink()
        said, read = self.journalled("stage shared node%n", 4, "/shared/")
        assert read == {"set/3": 103, "set/4": 104}
        assert "42 copies were there already" in said
        assert self.disks(4) == [self.source] * 4

    def test_completes_after_being_killed_half_way(self):
        kill = {"FAULT_SIGNAL": str(int(signal.SIGKILL)), "FAULT_CALL": "pwrite", "FAULT_RANK": "1"}
        killed = self.start("stage shared node%n", 4, FAULTY, FAULT_AT="6", **kill, **NODES)
        assert killed.returncode != 0
        assert len([name for name in self.disks(2)[1] if name in self.source]) == 5
        for disk in self.disks(4):
            whole = {name: data for name, data in disk.items() if not name.startswith(".staging")}
            assert whole.items() <= self.source.items()
        _, read = self.journalled("stage shared node%n", 4, "/shared/")
        assert "big.gz" not in read
        assert self.disks(4) == [self.source] * 4

    def test_shards_share_out_each_folder_among_nodes_of_two_ranks(self):
        said, read = self.journalled(
            "stage shared node%n --shards 3", 6, "/shared/", HYPERCOL_RANKS_PER_NODE="2"
        )
        assert read == self.sizes
        assert "depends on the layout" in said
        for node, disk in enumerate(self.disks(3)):
            own = [f"set/{3 * node + i}" for i in range(3)]
            assert sorted(disk) == ["big.gz", "empty", *own]

    def test_a_failed_read_or_write_ends_all_ranks_and_leaves_no_half_file(self):
        for rank, call in (("0", "pread"), ("1", "pwrite")):
            fault = {"FAULT_AT": "2", "FAULT_RANK": rank, "FAULT_CALL": call, **NODES}
            path = "big.gz" if call == "pread" else ".staging"
            options = {"ranks": 2, "program": FAULTY, "FAULT_PATH": path, **fault}
            self.refuse("stage shared node%n", "Input/output error", **options)
            assert self.disks(2)[int(rank)] == {}

    def test_a_copy_that_the_disk_has_garbled_is_not_kept(self):
        fault = {"FAULT_GARBLES": "1", "FAULT_RANK": "1", "FAULT_PATH": ".staging", **NODES}
        options = {"ranks": 2, "program": FAULTY, "FAULT_CALL": "pwrite", "FAULT_AT": "1", **fault}
        self.refuse("stage shared node%n", "big.gz", "does not match its checksum", **options)
        assert self.disks(2)[1] == {}

    def test_checks_free_space_first(self):
        os.truncate(self.write("shared/sparse", ""), 2 * shutil.disk_usage(self.folder).free)
        self.refuse("stage shared node0", "node0 needs", "free")
        assert self.disks(1) == [{}]

    def test_wrong_calls(self):
        self.refuse("stage nothing node0", "no file or folder")
        self.refuse("stage shared shared/copy", "lies in SOURCE")
        for call in ("stage shared", "stage shared node0 --shards 2"):
            assert self.start(call).returncode == 2
        assert "Example: " in self.succeed("stage --help")


SAMPLES = """\
HyPerCol "column" = { nx = 1; ny = 1; nbatch = 4; stopTime = 6; randomSeed = 12345678; };
TFRecordLayer "Input" = {
    nf = 1; phase = 0; inputPath = "shared/set"; samplesPerFile = 1; featureKey = "x";
    shuffle = true; writeStep = 1; initialWriteTime = 1;
};
"""
BLOCKS = "BatchWidth = 2\nCheckpointCellBatchDimension = 1\nNumThreads = 1\nStageTo = node%n\n"


class OwnInputs(StageTest):
    def test_a_run_reads_its_staged_copies_and_gives_the_same_output(self):
        write_lca(self)
        pictures = {
            f"{number}.ppm": (self.folder / f"{number}.ppm").read_bytes() for number in range(6)
        }
        for name, content in pictures.items():
            self.write(f"shared/{name}", content)
        self.write("images.txt", "".join(f"shared/{name}\n" for name in pictures))
        flags = "-p lca.params -t 1 -instances 2"
        self.succeed(f"{flags} -o plain", ranks=2)
        self.journalled(f"{flags} --stage node%n", 2, "nothing")
        assert len(list(self.folder.glob("node?/**/*.ppm"))) == 12
        plain, staged = (
            snapshot(self.folder / name, ("*.pvp", "Input.txt")) for name in ("plain", "output")
        )
        self.assert_same_files(staged, plain)
        assert re.search(r"staging +\d", self.succeed("throughput output"))
        # A copy of the right size and time is trusted, so the output shows which was read.
        for copy in self.folder.glob("node?/**/*.ppm"):
            stamp = copy.stat()
            copy.write_bytes(pictures["0.ppm"])
            os.utime(copy, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
        self.succeed(f"{flags} --stage node%n", ranks=2, **NODES)
        for number in range(2):
            frames = dense_frames(self.folder / f"output/instance_{number}/Input.pvp")
            assert all(frame == frames[0] for frame in frames)

    def test_each_block_gets_its_shard_and_shuffles_within_it(self):
        for i in range(12):
            self.write(f"shared/set/{i:02}.tfrecord", framed(example(x=float_list([i]))))
        self.write("set.params", SAMPLES)
        self.write("run.ini", f"ParamsFile = set.params\nStageShards = true\n{BLOCKS}")
        said = self.succeed("run.ini", ranks=2, **NODES)
        assert "depends on the layout" in said
        for node in range(2):
            shard = list(range(6 * node, 6 * node + 6))
            copies = self.folder.glob(f"node{node}/**/*.tfrecord")
            assert sorted(int(copy.stem) for copy in copies) == shard
            frames = dense_frames(self.folder / f"output/block_col0row0elem{node}/Input.pvp")
            shown = [value for (value,) in frames]
            assert [sorted(shown[:6]), sorted(shown[6:])] == [shard, shard]
            assert shown[:6] != shown[6:]

    def test_an_image_layer_keeps_to_its_shard_too(self):
        write_lca(self)
        self.write("run.ini", f"ParamsFile = lca.params\nStageShards = true\n{BLOCKS}")
        flags = "--set Input.batchMethod=random --set column.stopTime=30"
        self.succeed(f"run.ini {flags}", ranks=2, **NODES)
        for node in range(2):
            shard = [f"{3 * node + i}.ppm" for i in range(3)]
            copies = self.folder.glob(f"node{node}/**/*.ppm")
            assert sorted(copy.name for copy in copies) == shard
            loads = self.folder / f"output/block_col0row0elem{node}/timestamps/Input.txt"
            assert sorted(line[-5:] for line in loads.read_text().splitlines()) == shard

    def test_a_block_gets_the_validation_samples_that_fall_on_its_elements(self):
        for i in range(5):
            self.write(f"shared/set/{i}.tfrecord", framed(example(x=float_list([i]))))
            self.write(f"shared/check/{i}.tfrecord", framed(example(x=float_list([i]))))
        self.write("set.params", SAMPLES)
        self.write("run.ini", f"ParamsFile = set.params\nStageShards = true\n{BLOCKS}")
        self.succeed("run.ini --set Input.validationPath=shared/check", ranks=2, **NODES)
        # The two batches are 0 1 | 2 3 and 4 0 | 1 2.
        for node, expected in enumerate(("014", "123")):
            copies = self.folder.glob(f"node{node}/**/check/*.tfrecord")
            assert "".join(sorted(copy.stem for copy in copies)) == expected
