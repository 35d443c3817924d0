"""Signals and --max-time write a checkpoint between two steps."""

import signal

from support.checkpointing import (
    FAULTY,
    SERIAL,
    TWO_BLOCKS_OF_TWO,
    CheckpointTest,
    column,
    every,
    results,
)
from support.jobs import Job, wait_until
from support.program import HYPERCOL

ENDLESS = column(stopTime=100_000_000)
# The file gets one write for each frame, from t = 0 on.
DURING_STEP_2 = {"call": "pwrite", "path": "output/V1ToError.pvp", "at": 3}


def checkpoint_names(folder):
    return sorted(path.name for path in folder.glob("checkpoints/*"))


def output_size(folder):
    """Of one file that grows in every step."""
    return sum(path.stat().st_size for path in folder.glob("output/block_col0row0elem0/Echo.pvp"))


def wait_for_steps(folder, size_before):
    wait_until(lambda: output_size(folder) > size_before + 2000)


class Signals(CheckpointTest):
    def test_sigusr1_adds_a_checkpoint_that_is_never_deleted(self):
        flags = every(5, deleteOlderCheckpoints="true")
        folder = self.place("run")
        log = self.finish(folder, flags, signal=int(signal.SIGUSR1), **DURING_STEP_2)
        assert "SIGUSR1 at t = 2" in log
        assert checkpoint_names(folder) == ["Checkpoint02", "Checkpoint12"]
        expected = self.unbroken(flags)
        self.assert_same_files(results(folder), expected)
        self.finish(folder, f"{flags} -c checkpoints/Checkpoint02")
        self.assert_same_files(results(folder), expected)

    def test_stop_signals_finish_the_step_and_can_be_resumed(self):
        for flags in (every(5), ""):
            expected = self.unbroken(flags)
            for number in (signal.SIGUSR2, signal.SIGTERM, signal.SIGINT):
                with self.subTest(flags=flags, signal=number.name):
                    folder = self.place("run")
                    log = self.finish(folder, flags, signal=int(number), **DURING_STEP_2)
                    assert f"Stopped by {number.name} at t = 2" in log
                    assert self.recover(folder, flags, 2) == 2
                    self.assert_same_files(results(folder), expected)

    def test_a_signal_during_a_checkpoint_does_not_spoil_it(self):
        folder = self.place("run")
        cue = {"call": "rename", "path": "Checkpoint05", "at": 9}
        log = self.finish(folder, every(5), signal=int(signal.SIGTERM), **cue)
        assert "Stopped by SIGTERM at t = 6" in log
        self.finish(folder, every(5) + " -c checkpoints/Checkpoint05")
        self.assert_same_files(results(folder), self.unbroken(every(5)))

    def test_a_stop_without_a_checkpoint_folder_warns(self):
        flags = column(lastCheckpointDir="'\"\"'")
        log = self.finish(self.place("run"), flags, signal=int(signal.SIGTERM), **DURING_STEP_2)
        assert "no checkpoint is written" in log

    def go_on_a_little(self, folder, flags, layout):
        """Resumes a run that was stopped at some step, and compares it with an unbroken one."""
        times = (path.read_bytes() for path in folder.rglob("timeinfo.bin"))
        step = max(int.from_bytes(time[8:], "little") for time in times)
        flags += column(stopTime=step + 5)
        assert self.recover(folder, flags, 0, layout) > 0
        self.assert_same_files(results(folder), self.unbroken(flags, layout))

    def test_a_stop_signal_to_any_one_rank_stops_all(self):
        layout, folder, flags = TWO_BLOCKS_OF_TWO, self.place("run"), ""
        for rank, number in ((1, signal.SIGTERM), (2, signal.SIGINT), (3, signal.SIGUSR2)):
            before = output_size(folder)
            with Job(self.arguments(ENDLESS + flags, layout), 4, HYPERCOL, folder) as job:
                wait_for_steps(folder, before)
                job.signal_rank(rank, number)
                status, log = job.finish()
            assert status == 0, log
            assert log.count(f"Stopped by {number.name}") == 1, log
            flags = " -r"
        self.go_on_a_little(folder, "", layout)

    def test_sigterm_to_the_launcher_leaves_a_checkpoint(self):
        """It kills its ranks soon after, perhaps while they write over Last."""
        layout, folder = TWO_BLOCKS_OF_TWO, self.place("run")
        self.finish(folder, column(stopTime=3), layout)
        before = output_size(folder)
        with Job(self.arguments(f"{ENDLESS} -r", layout), 4, FAULTY, folder) as job:
            wait_for_steps(folder, before)
            job.process.terminate()
            job.finish()
        self.go_on_a_little(folder, "", layout)

    def test_max_time_stops_an_endless_run(self):
        for layout in (SERIAL, TWO_BLOCKS_OF_TWO):
            folder = self.place("run")
            self.finish(folder, column(stopTime=1), layout)
            log = self.finish(folder, f"{ENDLESS} -r --max-time 1s", layout)
            assert log.count("Stopped by --max-time") == 1, log
            self.go_on_a_little(folder, "", layout)

    def test_max_time_leaves_a_shorter_run_alone(self):
        folder = self.place("run")
        assert "Stopped" not in self.finish(folder, "--max-time 1:00:00")
        self.assert_same_files(results(folder), self.unbroken(""))
