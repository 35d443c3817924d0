"""Ends what a test has started, however far it has moved from its parent.

MPI launchers give each rank a process group of its own, and a launcher that is killed leaves its
ranks running. What they all keep is their environment, so each test puts a mark there.
"""

import contextlib
import os
import signal
from pathlib import Path

MARK = "HYPERCOL_TEST"


def marked_processes(value):
    entry = os.fsencode(f"{MARK}={value}")
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            if entry in Path("/proc", name, "environ").read_bytes().split(b"\0"):
                found.append(int(name))
    return found


def end_marked_processes(value):
    """Looks again until none is left, since a launcher may start a rank meanwhile."""
    while found := marked_processes(value):
        for process_id in found:
            with contextlib.suppress(ProcessLookupError):
                os.kill(process_id, signal.SIGKILL)
