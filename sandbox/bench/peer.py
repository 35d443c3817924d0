"""Times a workload in PyTorch, which may belong to another interpreter than this one."""

import functools
import os
import shutil
from statistics import median

from goals import Row, at_least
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


def milliseconds_a_step(workload: str) -> float:
    command = [interpreter(), str(HERE / "torch_peer.py"), workload, "--threads", str(CORES)]
    return float(output_of(command).split()[-2])


def compare(ours: float, theirs: list[float], speedup: float) -> list[Row]:
    what = "speed over PyTorch"
    if not theirs:
        return [Row(what, "no PyTorch", f"at least {speedup} x")]
    return [
        Row(f"PyTorch {version()}", f"{median(theirs):.3f} ms a step"),
        at_least(what, median(theirs) / ours, speedup, "x"),
    ]
