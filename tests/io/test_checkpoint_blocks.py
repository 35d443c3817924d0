"""Who touches the files, and resuming under other ranks and blocks than the writer's."""

import shlex
import signal
import subprocess

from support.checkpointing import (
    SERIAL,
    TINY,
    TWO_BLOCKS,
    TWO_BLOCKS_OF_TWO,
    CheckpointTest,
    Layout,
    column,
    every,
    output_files,
    results,
    state_files,
)
from support.disk import read_journal
from support.program import HYPERCOL, TIMEOUT, command, snapshot

FLAGS = every(5)
LONGER = TINY.replace("stopTime = 4", "stopTime = 12")
STRIDE = 7
QUARTERS = Layout((2, 2, 1), (1, 1, 1))
ROWS_AND_SLICES = Layout((1, 2, 2), (1, 1, 1))
SLICES = Layout((1, 1, 4), (1, 1, 2))
ONE_BLOCK = Layout((2, 1, 2))


def network_state(checkpoint):
    """Without the positions in output files, which start anew with other blocks."""
    words = ("FileStream", "numframes", "outputBegunAfter")
    files = state_files(checkpoint)
    return {name: files[name] for name in files if not any(word in name for word in words)}


def sweep_results(folder):
    runs = sorted(folder.glob("output/paramsweep_*"))
    return {f"{run.name}/{name}": data for run in runs for name, data in output_files(run).items()}


class Roots(CheckpointTest):
    def test_only_block_roots_touch_files(self):
        for layout, roots in ((TWO_BLOCKS_OF_TWO, {0, 2}), (ONE_BLOCK, {0})):
            folder = self.place("run")
            self.finish(folder, FLAGS + column(stopTime=10), layout, journal="journal")
            self.finish(folder, f"{FLAGS} -r", layout, journal="journal")
            # The kernel's files, which say how many cores there are, hold no data.
            journal = read_journal(folder / "journal")
            operations = [op for op in journal if not op.path.startswith(("/sys/", "/proc/"))]
            assert {op.rank for op in operations} == roots
            assert {op.rank for op in operations if "input.pvp" in op.path} == roots

    def run_apart(self, disks, flags):
        """Each rank works in a folder of its own, and so sees no other's files."""
        arguments = shlex.split(self.arguments(flags, TWO_BLOCKS_OF_TWO))
        line = command("", 2)[:1]
        for disk in disks:
            line += ["-n", "1", "-wdir", str(disk), str(HYPERCOL), *arguments, ":"]
        options = {"stdin": subprocess.DEVNULL, "timeout": TIMEOUT}
        result = subprocess.run(line[:-1], capture_output=True, text=True, check=False, **options)
        assert result.returncode == 0, result.stdout + result.stderr

    def test_block_roots_may_have_separate_disks(self):
        for flags in (every(5, deleteOlderCheckpoints="true"), ""):
            disks = [self.place(f"disk{rank}") for rank in range(4)]
            self.run_apart(disks, flags + column(stopTime=10))
            self.run_apart(disks, f"{flags} -r")
            assert snapshot(disks[1]) | snapshot(disks[3]) == {}
            first, second = results(disks[0]), results(disks[2])
            assert first.keys() & second.keys() == set()
            self.assert_same_files(first | second, self.unbroken(flags, TWO_BLOCKS_OF_TWO))


class Elastic(CheckpointTest):
    def test_the_state_passes_unchanged_through_any_layout(self):
        """Each layout reads the one before and writes at once; the first then goes on."""
        origin = self.place("origin")
        self.finish(origin, FLAGS)
        source = origin / "checkpoints/Checkpoint05"
        for layout in (QUARTERS, SLICES, TWO_BLOCKS, ROWS_AND_SLICES, ONE_BLOCK, TWO_BLOCKS_OF_TWO):
            folder = self.place(f"under-{layout.name}")
            self.finish(folder, f"{column(stopTime=5)} -c {source}", layout)
            source = folder / "output/Last"
        folder = self.place("back")
        self.finish(folder, f"{FLAGS} -c {source}")
        for name in ("checkpoints/Checkpoint05", "checkpoints/Checkpoint12"):
            self.assert_same_files(network_state(folder / name), network_state(origin / name))

    def test_other_blocks_on_the_same_ranks_go_on_exactly(self):
        whole = self.place("whole")
        self.finish(whole, FLAGS, Layout((2, 2, 1)))
        folder = self.place("run")
        self.finish(folder, FLAGS + column(stopTime=10), QUARTERS)
        earlier = output_files(folder / "output")
        assert "begun afresh" in self.finish(folder, f"{FLAGS} -r", Layout((2, 2, 1)))
        last = "checkpoints/Checkpoint12"
        self.assert_same_files(network_state(folder / last), network_state(whole / last))
        found, complete = output_files(folder / "output"), output_files(whole / "output")
        self.assert_same_files({name: found[name] for name in earlier}, earlier)
        frames = 2 * 4 * (8 + 4 * 8 * 8)
        assert found["Echo.pvp"][80:] == complete["Echo.pvp"][-frames:]

    def test_output_of_other_blocks_that_is_in_the_way_is_refused(self):
        folder = self.place("run")
        self.finish(folder, FLAGS + column(stopTime=10), QUARTERS)
        before = snapshot(folder)
        result = self.attempt(folder, f"{FLAGS} -r", TWO_BLOCKS)
        self.assert_failed(result, "is in the way", "outputPath")
        self.assert_same_files(snapshot(folder), before)
        self.finish(folder, f"{FLAGS} -r -o elsewhere", TWO_BLOCKS)

    def test_last_keeps_no_files_of_the_blocks_before(self):
        folder = self.place("run")
        self.finish(folder, column(stopTime=3))
        for step, layout in ((6, QUARTERS), (9, TWO_BLOCKS), (12, SERIAL)):
            flags = column(stopTime=step, lastCheckpointDir="output/Last")
            self.finish(folder, f"{flags} -r -o part{step}", layout)
            fresh = self.place("fresh")
            self.finish(fresh, flags, layout)
            found, expected = (snapshot(f / "output/Last").keys() for f in (folder, fresh))
            assert found == expected


class ElasticRetry(CheckpointTest):
    params = LONGER

    def test_a_change_of_blocks_can_be_retried_after_a_kill_at_any_stage(self):
        for flags in (FLAGS, ""):
            origin = self.place("origin")
            self.finish(origin, flags + column(stopTime=10), TWO_BLOCKS)
            folder = self.place("run", origin)
            self.finish(folder, f"{flags} -r", journal=self.folder / "journal")
            expected = results(folder)
            journal = read_journal(self.folder / "journal")
            (self.folder / "journal").unlink()
            changes = [n for n, op in enumerate(journal, 1) if op.call not in ("close", "pread")]
            for number in changes[::STRIDE]:
                with self.subTest(flags=flags, after=journal[number - 1]):
                    folder = self.place("run", origin)
                    kill = {"at": number, "signal": int(signal.SIGKILL)}
                    result = self.attempt(folder, f"{flags} -r", **kill)
                    assert result.returncode == -signal.SIGKILL
                    self.recover(folder, flags, 10)
                    self.assert_same_files(results(folder), expected)


class Sweeps(CheckpointTest):
    params = LONGER + 'ParameterSweep "V1":VThresh = { 0.01; 0.05; 0.1; };'

    def test_restart_finishes_a_sweep_from_wherever_it_was_stopped(self):
        for flags in (FLAGS, ""):
            whole = self.place("whole")
            self.finish(whole, flags)
            expected = sweep_results(whole)
            for number in (signal.SIGTERM, signal.SIGKILL):
                for frame in (3, 13 + 1, 13 + 8, 26 + 12):
                    if (flags, number, frame) == ("", signal.SIGKILL, 3):
                        continue  # no checkpoint yet
                    with self.subTest(flags=flags, signal=number.name, frame=frame):
                        folder = self.place("run")
                        cue = {"call": "pwrite", "path": "/InputToV1.pvp", "at": frame}
                        log = self.attempt(folder, flags, signal=int(number), **cue).stdout
                        assert "fault: " in log
                        self.finish(folder, f"{flags} -r")
                        self.assert_same_files(sweep_results(folder), expected)

    def test_restart_begins_a_later_run_that_was_killed_in_its_first_checkpoint(self):
        for flags in (FLAGS, ""):
            for layout in (SERIAL, TWO_BLOCKS):
                whole, folder = self.place("whole"), self.place("run")
                self.finish(whole, flags, layout)
                cue = {"call": "pwrite", "path": "paramsweep_1/" + ("Check" if flags else "Last")}
                killed = self.attempt(
                    folder, flags, layout, at=9, signal=int(signal.SIGKILL), **cue
                )
                assert "fault: " in killed.stdout
                self.finish(folder, f"{flags} -r", layout)
                self.assert_same_files(sweep_results(folder), sweep_results(whole))

    def test_restart_never_goes_on_with_the_runs_of_an_earlier_sweep(self):
        whole, folder = self.place("whole"), self.place("run")
        self.finish(whole, FLAGS)
        self.finish(folder, f"{FLAGS} -s 87654321")
        cue = {"call": "pwrite", "path": "/InputToV1.pvp", "at": 3}
        self.finish(folder, FLAGS, signal=int(signal.SIGTERM), **cue)
        self.finish(folder, f"{FLAGS} -r")
        self.assert_same_files(sweep_results(folder), sweep_results(whole))
