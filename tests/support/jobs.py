"""A run in the background, whose ranks can be sent signals."""

import contextlib
import os
import subprocess
import tempfile
import time
from pathlib import Path

from support.program import TIMEOUT, command

# Each rank leaves its process id in a file, and then becomes the program.
NOTE_ID = 'echo $$ > "$0/${PMIX_RANK:-${PMI_RANK:-0}}"; exec "$@"'


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.002)


class Job:
    def __init__(self, arguments, ranks, program, folder, **environment):
        self.scratch = tempfile.TemporaryDirectory(prefix="hypercol-job-")
        self.notes = Path(self.scratch.name)
        self.ranks = ranks
        wrapped = f"-c '{NOTE_ID}' {self.notes} '{program}' {arguments}"
        with open(self.notes / "log", "w") as log:
            self.process = subprocess.Popen(
                command(wrapped, ranks, "sh"),
                cwd=folder,
                env={**os.environ, **environment},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # A launcher ends its ranks when asked to stop, which it cannot do once killed.
        if self.process.poll() is None:
            (self.process.terminate if self.ranks > 1 else self.process.kill)()
            self.process.wait(TIMEOUT)
        self.scratch.cleanup()

    def log(self):
        return (self.notes / "log").read_text(errors="replace")

    def wait_for(self, text):
        wait_until(lambda: text in self.log() or self.process.poll() is not None)
        assert text in self.log(), self.log()

    def signal_rank(self, rank, number):
        with contextlib.suppress(ProcessLookupError):
            os.kill(int((self.notes / str(rank)).read_text()), number)

    def finish(self):
        return self.process.wait(TIMEOUT), self.log()
