"""Damaged checkpoints, full disks, and the checkpoints of an earlier run."""

import errno
import os
import shutil
import signal

from support.checkpointing import (
    SERIAL,
    TWO_BLOCKS,
    TWO_BLOCKS_OF_TWO,
    CheckpointTest,
    column,
    every,
    results,
    resumed_time,
)
from support.program import snapshot

FLAGS = every(4)
MANIFEST = "hypercol.manifest"


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[-2] ^= 1
    path.write_bytes(content)


def cut_short(path):
    os.truncate(path, path.stat().st_size - 4)


class Damage(CheckpointTest):
    def stopped_at_8(self, layout=SERIAL):
        folder = self.place("origin")
        self.finish(folder, FLAGS, layout)
        self.expected = results(folder)
        shutil.rmtree(folder / "checkpoints/Checkpoint12")
        return folder

    def test_restart_names_any_damaged_file_and_takes_the_checkpoint_before(self):
        origin = self.stopped_at_8()
        for name in ("V1_V.pvp", "V1ToError_W.pvp", "timeinfo.bin", "V1_nextWrite.bin", MANIFEST):
            for harm in (flip_a_bit, cut_short, os.remove):
                if (name, harm) == (MANIFEST, os.remove):
                    continue
                with self.subTest(name=name, harm=harm.__name__):
                    folder = self.place("run", origin)
                    harm(folder / "checkpoints/Checkpoint08" / name)
                    log = self.finish(folder, f"{FLAGS} -r")
                    assert f"Checkpoint08/{name}" in log
                    assert resumed_time(log) == 4
                    self.assert_same_files(results(folder), self.expected)
                    log = self.finish(folder, f"{FLAGS} -c checkpoints/Checkpoint08")
                    assert "no checksums" not in log

    def test_all_blocks_pass_over_what_is_damaged_in_one(self):
        folder = self.stopped_at_8(TWO_BLOCKS_OF_TWO)
        name = "Checkpoint08/block_col0row0elem1/V1_V.pvp"
        flip_a_bit(folder / "checkpoints" / name)
        log = self.finish(folder, f"{FLAGS} -r", TWO_BLOCKS_OF_TWO)
        assert name in log
        assert resumed_time(log) == 4
        self.assert_same_files(results(folder), self.expected)

    def test_a_named_damaged_checkpoint_is_refused_and_nothing_changes(self):
        folder = self.stopped_at_8()
        flip_a_bit(folder / "checkpoints/Checkpoint08/Error_Delays.pvp")
        before = snapshot(folder)
        result = self.attempt(folder, f"{FLAGS} -c checkpoints/Checkpoint08")
        self.assert_failed(result, "Checkpoint08/Error_Delays.pvp", "damaged")
        self.assert_same_files(snapshot(folder), before)

    def test_restart_never_starts_afresh_when_all_are_damaged(self):
        folder = self.stopped_at_8()
        for path in folder.glob("checkpoints/*/V1_A.pvp"):
            flip_a_bit(path)
        before = snapshot(folder)
        self.assert_failed(
            self.attempt(folder, f"{FLAGS} -r"), "no sound checkpoint in checkpoints"
        )
        self.assert_same_files(snapshot(folder), before)

    def test_without_a_manifest_the_headers_are_checked(self):
        origin = self.stopped_at_8()
        (origin / "checkpoints/Checkpoint08" / MANIFEST).unlink()
        for name, step, words in (
            (None, 8, "no checksums"),
            ("V1_V.pvp", 4, "Checkpoint08/V1_V.pvp"),
            ("V1ToError_W.pvp", 4, "Checkpoint08/V1ToError_W.pvp"),
            ("V1_nextWrite.bin", 4, "Checkpoint08/V1_nextWrite.bin"),
        ):
            with self.subTest(name=name):
                folder = self.place("run", origin)
                if name:
                    cut_short(folder / "checkpoints/Checkpoint08" / name)
                log = self.finish(folder, f"{FLAGS} -r")
                assert words in log
                assert resumed_time(log) == step
                self.assert_same_files(results(folder), self.expected)

    def test_an_output_file_that_lost_its_end_is_refused_before_any_is_cut(self):
        folder = self.stopped_at_8()
        os.truncate(folder / "output/Echo.pvp", 100)
        before = snapshot(folder)
        self.assert_failed(self.attempt(folder, f"{FLAGS} -r"), "output/Echo.pvp")
        self.assert_same_files(snapshot(folder), before)


class MissingOutput(CheckpointTest):
    def setUp(self):
        super().setUp()
        self.finish(self.folder, column(stopTime=2))
        shutil.copytree(self.folder / "output/Last", self.folder / "start")

    def test_a_file_that_was_begun_afresh_can_be_begun_again(self):
        """By then it is longer than the file that the checkpoint knows."""
        for name in ("V1.pvp", "Error.pvp", "V1ToError.pvp"):
            (self.folder / "output" / name).unlink()
        assert "V1.pvp is begun afresh" in self.finish(self.folder, "-c start")
        expected = results(self.folder)
        self.finish(self.folder, "-c start")
        self.assert_same_files(results(self.folder), expected)

    def test_earlier_output_that_is_copied_back_is_not_emptied(self):
        self.finish(self.folder, "-c start -o moved")
        shutil.copy(self.folder / "output/V1.pvp", self.folder / "moved")
        before = snapshot(self.folder)
        self.assert_failed(self.attempt(self.folder, "-c start -o moved"), "is in the way")
        self.assert_same_files(snapshot(self.folder), before)


class BadDisks(CheckpointTest):
    def test_a_full_disk_under_one_block_ends_all_ranks(self):
        layout = TWO_BLOCKS_OF_TWO
        flags = every(4, deleteOlderCheckpoints="true")
        expected = self.unbroken(flags, layout)
        for path, number in (("Checkpoint08", 9), ("elem1/Echo.pvp", 14)):
            with self.subTest(path=path):
                folder = self.place("run")
                full = {"call": "pwrite", "errno": errno.ENOSPC, "lasts": 1, "rank": 2}
                result = self.attempt(folder, flags, layout, path=path, at=number, **full)
                self.assert_failed(result, path, "elem1", os.strerror(errno.ENOSPC))
                left = ["Checkpoint04"] + ["rescued-1"] * path.endswith(".pvp")
                assert sorted(os.listdir(folder / "checkpoints")) == left
                assert self.recover(folder, flags, 4, layout) == 4
                self.assert_same_files(results(folder), expected)

    def test_a_folder_that_cannot_be_made_is_found_before_the_first_step(self):
        folder = self.place("run")
        (folder / "file").write_text("")
        result = self.attempt(folder, column(lastCheckpointDir="file/Last"), TWO_BLOCKS)
        self.assert_failed(result, "cannot create the folder file")
        assert snapshot(folder, ("*.pvp",)) == {}

    def test_a_folder_that_turns_unwritable_keeps_its_checkpoint(self):
        folder = self.place("run")
        self.finish(folder, column(stopTime=5))
        before = snapshot(folder / "output/Last")
        result = self.attempt(folder, "-r", call="mkdir", at=1, lasts=1, errno=errno.EACCES)
        self.assert_failed(result, "output/Last", os.strerror(errno.EACCES))
        self.assert_same_files(snapshot(folder / "output/Last"), before)


class EarlierRuns(CheckpointTest):
    def test_numbered_checkpoints_are_set_aside_and_never_resumed(self):
        for layout in (SERIAL, TWO_BLOCKS):
            folder = self.place("run")
            self.finish(folder, f"{FLAGS} -s 87654321", layout)
            earlier = snapshot(folder / "checkpoints")
            log = self.finish(folder, FLAGS + column(stopTime=10), layout)
            assert log.count("set aside in checkpoints/earlier-run-1") == 1, log
            assert self.recover(folder, FLAGS, 10, layout) == 10
            self.assert_same_files(snapshot(folder / "checkpoints/earlier-run-1"), earlier)
            self.assert_same_files(results(folder), self.unbroken(FLAGS, layout))

    def test_each_last_is_set_aside_under_a_name_of_its_own(self):
        folder, earlier = self.place("run"), []
        for stop in (3, 4):
            self.finish(folder, column(stopTime=stop))
            earlier.append(snapshot(folder / "output/Last"))
        result = self.attempt(folder, "", path="Echo.pvp", at=20, signal=int(signal.SIGKILL))
        assert result.returncode == -signal.SIGKILL
        self.assert_failed(self.attempt(folder, "-r"), "no sound checkpoint in output/Last")
        for number, files in enumerate(earlier, 1):
            self.assert_same_files(snapshot(folder / f"output/Last.earlier-run-{number}"), files)

    def test_a_folder_name_may_end_in_a_slash(self):
        folder = self.place("run")
        for _ in range(2):
            log = self.finish(folder, column(lastCheckpointDir="final/"))
        assert "set aside in final.earlier-run-1" in log

    def test_a_fresh_run_that_cannot_start_leaves_the_earlier_one_alone(self):
        folder = self.place("run")
        self.finish(folder, FLAGS)
        before = snapshot(folder)
        self.assert_failed(self.attempt(folder, f"{FLAGS} --set Input.inputPath=no.pvp"), "no.pvp")
        self.assert_same_files(snapshot(folder), before)

    def test_a_fresh_run_may_start_from_the_checkpoint_that_it_sets_aside(self):
        folder = self.place("run")
        self.finish(folder, "")
        learned = (folder / "output/Last/V1_V.pvp").read_bytes()
        flags = column(initializeFromCheckpointDir="output/Last")
        flags += " --set V1.initializeFromCheckpointFlag=true"
        self.finish(folder, flags + every(4))
        start = (folder / "checkpoints/Checkpoint00/V1_V.pvp").read_bytes()
        assert start[-100:] == learned[-100:]
        self.finish(folder, flags + column(stopTime=5))
        assert self.recover(folder, flags, 5) == 5


class InitialFolder(CheckpointTest):
    def test_it_must_still_be_a_checkpoint_on_resuming(self):
        self.finish(self.folder, column(lastCheckpointDir="first"))
        flags = column(initializeFromCheckpointDir="first")
        self.finish(self.folder, flags)
        self.finish(self.folder, f"{flags} -r")
        (self.folder / "first/timeinfo.bin").unlink()
        self.assert_failed(self.attempt(self.folder, f"{flags} -r"), '"first" is no checkpoint')
