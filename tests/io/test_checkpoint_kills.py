"""A run that is killed again and again ends with the files of one that never was."""

import random
import signal
import time

from support.checkpointing import (
    FAULTY,
    SERIAL,
    TWO_BLOCKS_OF_TWO,
    CheckpointTest,
    column,
    every,
    results,
)
from support.jobs import Job

KILLS = 50
LONGEST_DELAY = 0.02
FLAGS = every(3, deleteOlderCheckpoints="true", numCheckpointsKept=1, checkpointIndexWidth=9)
ENDLESS = column(stopTime=100_000_000)


class Kills(CheckpointTest):
    def kill_once(self, folder, layout, chance):
        """Kills all ranks a random moment after a random file operation of the first."""
        arguments = self.arguments(FLAGS + ENDLESS + " -r", layout)
        cue = {"FAULT_AT": str(chance.randint(1, 4000)), "FAULT_SIGNAL": str(int(signal.SIGCONT))}
        with Job(arguments, layout.ranks, FAULTY, folder, FAULT_RANK="0", **cue) as job:
            job.wait_for("fault: ")
            time.sleep(chance.uniform(0, LONGEST_DELAY))
            for rank in chance.sample(range(layout.ranks), layout.ranks):
                job.signal_rank(rank, signal.SIGKILL)
            status, log = job.finish()
        assert status in (-signal.SIGKILL, 128 + signal.SIGKILL), log
        assert "error: " not in log
        assert "is damaged" not in log

    def survive_kills(self, layout):
        folder, chance = self.place("killed"), random.Random(layout.ranks)
        self.finish(folder, FLAGS + column(stopTime=3), layout)
        for _ in range(KILLS):
            self.kill_once(folder, layout, chance)
        reached = max(int(path.name[-9:]) for path in folder.glob("checkpoints/Checkpoint*"))
        assert reached > KILLS, "the runs were killed before they did any work"
        flags = FLAGS + column(stopTime=reached + 4)
        self.recover(folder, flags, reached - 3, layout)
        self.assert_same_files(results(folder), self.unbroken(flags, layout))

    def test_one_rank(self):
        self.survive_kills(SERIAL)

    def test_four_ranks_in_two_blocks(self):
        self.survive_kills(TWO_BLOCKS_OF_TWO)
