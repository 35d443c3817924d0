"""A long run with output and checkpoints takes no more memory or files as it goes."""

import os
import re
import subprocess
import time
import unittest
from pathlib import Path

from support.checkpointing import FAULTY, TINY, CheckpointTest, column, every
from support.program import command

STEPS = 200_000
# One leaked block a step would be more than ten times this.
MOST_GROWTH_KB = 256
MOST_FILES_AT_ONCE = 3


def usage(process):
    """Memory of its own in kB, and open files. None once it is ending."""
    try:
        status = Path(f"/proc/{process.pid}/status").read_text()
        files = len(os.listdir(f"/proc/{process.pid}/fd"))
    except OSError:
        return None
    memory = re.search(r"RssAnon:\s*(\d+)", status)
    return (int(memory[1]), files) if memory and files else None


@unittest.skipUnless(os.path.exists("/proc/self/status"), "needs /proc")
class Soak(CheckpointTest):
    params = TINY

    def test_memory_and_open_files_stay_flat(self):
        flags = every(500, deleteOlderCheckpoints="true", numCheckpointsKept=2)
        flags += column(stopTime=STEPS)
        flags += " --set V1.writeStep=10 --set InputToV1.writeStep=100"
        flags += " --set InputToV1.normalizeMethod=normalizeL2"
        with subprocess.Popen(
            command(self.arguments(flags), program=FAULTY),
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
        ) as process:
            samples = []
            while process.poll() is None:
                if (self.folder / "checkpoints").exists():
                    samples.append(usage(process))
                time.sleep(0.005)
        assert process.returncode == 0
        assert (self.folder / f"checkpoints/Checkpoint{STEPS}/timeinfo.bin").exists()
        memory, files = zip(*filter(None, samples), strict=True)
        third = len(memory) // 3
        assert max(memory[-third:]) - max(memory[:third]) < MOST_GROWTH_KB
        # A sample may fall on a moment of writing, or after the input has been closed.
        assert min(files[third : 2 * third]) <= min(files[:third])
        assert max(files) <= min(files[:third]) + MOST_FILES_AT_ONCE
