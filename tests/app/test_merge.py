"""`hypercol merge` gives the files that one block on the same ranks would have written."""

import shutil

from support.checkpointing import TWO_BLOCKS, CheckpointTest, Layout, column, output_files
from support.program import snapshot


class Merge(CheckpointTest):
    def in_blocks(self, layout=TWO_BLOCKS, flags=""):
        self.finish(self.folder, f"-o blocks {flags}", layout)
        return self.folder / "blocks"

    def test_equals_a_run_in_one_block(self):
        for ranks, cells in (
            ((2, 2, 1), [(1, 1, 1), (2, 1, 1)]),
            ((2, 1, 2), [(1, 1, 1), (2, 1, 1), (1, 1, 2)]),
        ):
            whole = self.place("whole")
            self.finish(whole, "", Layout(ranks))
            expected = output_files(whole / "output")
            kinds = {"Error.pvp", "V1.pvp", "Label.pvp", "V1ToError.pvp", "timestamps/Input.txt"}
            assert kinds | {"energy_batchElement_3.txt"} <= expected.keys()
            for cell in cells:
                with self.subTest(ranks=ranks, cell=cell):
                    folder = self.place("run")
                    self.finish(folder, "", Layout(ranks, cell))
                    before = snapshot(folder / "output")
                    self.succeed("merge output merged", folder=folder)
                    self.assert_same_files(output_files(folder / "merged"), expected)
                    self.assert_same_files(snapshot(folder / "output"), before)

    def test_overwrites_nothing_and_then_writes_nothing(self):
        self.in_blocks()
        self.write("merged/V1.pvp", "precious")
        self.refuse("merge blocks merged", "merged/V1.pvp", "exists")
        assert snapshot(self.folder / "merged") == {"V1.pvp": b"precious"}

    def test_names_a_missing_block(self):
        shutil.rmtree(self.in_blocks() / "block_col1row0elem0")
        self.refuse("merge blocks merged", "block_col1row0elem0", "missing")

    def test_refuses_what_is_not_output_in_blocks(self):
        self.in_blocks()
        self.refuse("merge blocks/Last merged", "is a checkpoint")
        self.finish(self.folder, "")
        self.refuse("merge output merged", "no block_col")
        self.refuse("merge nowhere merged", "nowhere")

    def test_takes_the_frames_that_all_blocks_of_a_killed_run_have(self):
        blocks = self.in_blocks()
        behind, whole = self.place("behind"), self.place("whole")
        self.finish(behind, column(stopTime=11), TWO_BLOCKS)
        self.finish(whole, column(stopTime=11), Layout((2, 1, 1)))
        names = ("Error.pvp", "V1.pvp")
        for name in (f"block_col1row0elem0/{name}" for name in names):
            # Part of a further frame, which the header does not count yet.
            (blocks / name).write_bytes((behind / "output" / name).read_bytes() + bytes(20))
        assert "more frames than others" in self.succeed("merge blocks merged")
        merged, expected = (snapshot(f, names) for f in (self.folder / "merged", whole / "output"))
        self.assert_same_files(merged, expected)
