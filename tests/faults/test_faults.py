"""Every file operation of a run fails once: with an error, and as a power cut."""

import errno
import os
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import count, takewhile

from support.checkpointing import (
    SERIAL,
    TINY,
    TWO_BLOCKS,
    CheckpointTest,
    column,
    every,
    results,
)
from support.disk import Disk, Progress, read_journal, restore

WORKERS = min(8, os.cpu_count() or 1)
NUMBERED = every(2, deleteOlderCheckpoints="true", numCheckpointsKept=1, verifyWrites="false")
DATED = ("timers.txt", ".params", ".lua")
HALF_WAY = column(stopTime=2)


def in_parallel(task, items):
    with ThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(task, items))


def outline(folder):
    """The names of all files, with the sizes of those that hold no date or duration."""
    names = (os.path.join(at, name) for at, dirs, files in os.walk(folder) for name in dirs + files)
    start = len(str(folder))
    return frozenset(
        (name[start:], name.endswith(DATED) or os.stat(name).st_size) for name in names
    )


def turning_points(cuts):
    """The cuts after a change to a folder, a manifest or the time, and a few of the others."""
    plain = re.compile(r"(?<!timeinfo)\.bin$|\.(txt|pvp|params|lua)$")
    return [cut for i, cut in enumerate(cuts) if i % 25 == 0 or not plain.search(cut[1][0].path)]


class FaultTest(CheckpointTest):
    params = TINY

    def half_done(self, layout=SERIAL):
        """A folder with Last at step 2, for a resumed run to write over."""
        folder = self.place("origin")
        self.finish(folder, HALF_WAY, layout)
        return folder


class Errors(FaultTest):
    def check_failure(self, folder, result, call, path):
        if call == "close" and path.endswith("input.pvp") and result.returncode == 0:
            # The input is closed when all results are on the disk, and nothing is lost.
            assert "Finished at t = 4" in result.stdout
        else:
            self.assert_failed(result, path, os.strerror(errno.EIO))
        progress = Progress(self.completed)
        for operation in read_journal(folder / "journal"):
            progress.apply(operation)
        (folder / "journal").unlink()
        # Most failures leave the same behind, since a half-written checkpoint is taken away.
        outcome = (progress.completed, outline(folder))
        if outcome not in self.outcomes:
            self.outcomes.add(outcome)
            self.recover(folder, self.flags, progress.completed)
            self.assert_same_files(results(folder), self.expected)

    def fail_once(self, number):
        """False if the run has fewer operations than that."""
        folder = self.place(f"worker{number % WORKERS}", self.origin)
        flags = self.flags + (" -r" if self.origin else "")
        journal = {"journal": "journal", "journal_path": "timeinfo.bin"}
        result = self.attempt(folder, flags, at=number, errno=errno.EIO, **journal)
        fault = re.search(r"(?m)^fault: (\w+) (.*)$", result.stdout)
        if fault:
            try:
                self.check_failure(folder, result, *fault.groups())
            except AssertionError as failure:
                self.fail(f"operation {number}, {fault[0]}: {failure}")
        return bool(fault)

    def fail_each(self, origin, flags, completed):
        self.origin, self.flags, self.completed = origin, flags, completed
        self.expected, self.outcomes = self.unbroken(flags), set()

        def share(first):
            return sum(takewhile(bool, map(self.fail_once, count(first, WORKERS))))

        assert sum(in_parallel(share, range(1, WORKERS + 1))) > 500

    def test_numbered_checkpoints(self):
        self.fail_each(None, NUMBERED, None)

    def test_writing_over_last(self):
        self.fail_each(self.half_done(), "", 2)


class PowerCuts(FaultTest):
    def cuts(self, origin, flags, completed, layout):
        """What cuts can leave, each with the operation before it and the step that must last."""
        folder = self.place("watched", origin)
        disk, progress = Disk(folder), Progress(completed)
        journal = self.folder / "journal"
        self.finish(folder, flags if completed is None else f"{flags} -r", layout, journal=journal)
        cuts = {}
        for operation in read_journal(journal):
            disk.apply(operation)
            progress.apply(operation)
            if operation.call not in ("close", "pread"):
                for names in ("synced", "seen"):
                    remains = disk.remains(names, "synced")
                    cause, _ = cuts.get(remains, (operation, None))
                    cuts[remains] = (cause, progress.completed)
        assert progress.completed == 4
        real = Disk(folder).remains("seen", "seen")
        assert disk.remains("seen", "seen") == real, "the journal misses operations"
        assert len(cuts) > 100
        return list(cuts.items())

    def survive(self, cuts, check):
        def share(worker):
            for remains, (operation, completed) in cuts[worker::WORKERS]:
                folder = self.place(f"worker{worker}")
                restore(remains, folder)
                try:
                    check(folder, completed)
                except AssertionError as failure:
                    self.fail(f"after {operation.call} {operation.path}: {failure}")

        in_parallel(share, range(WORKERS))

    def resume_after(self, cuts, flags, layout):
        expected = self.unbroken(flags, layout)

        def check(folder, completed):
            self.recover(folder, flags, completed, layout)
            self.assert_same_files(results(folder), expected)

        self.survive(cuts, check)

    def resume_serially_after(self, cuts, flags):
        """Needs no launch of ranks, and so can try many more cuts."""
        flags += column(stopTime=5)
        source = self.place("source")
        self.finish(source, every(2), TWO_BLOCKS)
        expected = {None: self.unbroken(flags)}
        for step in (0, 2, 4):
            expected[step] = self.unbroken(f"{flags} -c {source}/checkpoints/Checkpoint{step}")

        def check(folder, completed):
            step = self.recover(folder, flags, completed)
            found = {name: data for name, data in results(folder).items() if "block_" not in name}
            self.assert_same_files(found, expected[step])

        self.survive(cuts, check)

    def test_numbered_checkpoints(self):
        self.resume_after(self.cuts(None, NUMBERED, None, SERIAL), NUMBERED, SERIAL)

    def test_writing_over_last(self):
        self.resume_after(self.cuts(self.half_done(), "", 2, SERIAL), "", SERIAL)

    def test_numbered_checkpoints_in_two_blocks(self):
        cuts = self.cuts(None, NUMBERED, None, TWO_BLOCKS)
        self.resume_after(cuts[:: len(cuts) // 4], NUMBERED, TWO_BLOCKS)
        self.resume_serially_after(turning_points(cuts), NUMBERED)

    def test_writing_over_last_in_two_blocks(self):
        cuts = self.cuts(self.half_done(TWO_BLOCKS), "", 2, TWO_BLOCKS)
        self.resume_after(cuts[:: len(cuts) // 4], "", TWO_BLOCKS)
        self.resume_serially_after(turning_points(cuts), "")
