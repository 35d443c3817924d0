"""Times a workload in PyTorch, which may belong to another interpreter than this one."""

import functools
import os
import shutil
import subprocess
from statistics import median

from goals import Row, at_least, spread
from launch import CORES, HERE, BenchError, output_of

PYTHON = os.environ.get("TORCH_PYTHON") or "python3"
ADVICE = f"""\
{PYTHON} has no PyTorch, so the comparison is skipped. To get conda-forge's:
  micromamba create -y -p ~/torch -c conda-forge pytorch-cpu
  TORCH_PYTHON=~/torch/bin/python make bench"""


def interpreter() -> str:
    """Absolute, since commands run in another folder."""
    found = shutil.which(os.path.expanduser(PYTHON))
    return os.path.abspath(found) if found else PYTHON


@functools.cache
def version() -> str | None:
    """Says once how to get PyTorch, if it is absent."""
    try:
        return output_of([interpreter(), "-c", "import torch; print(torch.__version__)"]).strip()
    except BenchError:
        print(ADVICE, flush=True)
        return None


@functools.cache
def server() -> subprocess.Popen[str]:
    """One process for all workloads, as PyTorch takes seconds to load. It ends with this one."""
    command = [interpreter(), str(HERE / "torch_peer.py"), "-", "--threads", str(CORES)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def milliseconds_a_step(workload: str) -> float:
    peer = server()
    print(workload, file=peer.stdin, flush=True)
    answer = peer.stdout.readline() if peer.stdout else ""
    if not answer:
        server.cache_clear()
        raise BenchError(f"PyTorch failed on {workload}")
    return float(answer.split()[-2])


def beside(what: str, ours: float, workload: str) -> Row:
    """The goal is only to be no slower."""
    if not version():
        return Row(f"{what}: {ours:.3f} ms", "no PyTorch", "at least 1 x")
    theirs = milliseconds_a_step(workload)
    return at_least(f"{what}: {ours:.3f} ms against {theirs:.3f}", theirs / ours, 1, "x")


def compare(ours: float, theirs: list[float], speedup: float) -> list[Row]:
    what = "speed over PyTorch"
    if not theirs:
        return [Row(what, "no PyTorch", f"at least {speedup} x")]
    return [
        Row(f"PyTorch {version()}", spread(theirs, "ms a step")),
        at_least(what, median(theirs) / ours, speedup, "x"),
    ]
