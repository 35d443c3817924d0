"""Writing a checkpoint of 1 GB: its time beside dd's, and the memory that it takes."""

import re
import struct
from statistics import median

from goals import Row, at_most
from launch import REPEATS, Bench, BenchError, Run, seconds_of

PARAMS = "checkpoint.params"
SLOWDOWN = 1.5
DD_BLOCK = 1 << 20


def checkpoint_seconds(run: Run) -> float:
    found = re.search(r"([\d.]+) s for checkpoints", run.log)
    if not found:
        raise BenchError(f"the log gives no time for checkpoints:\n{run.log}")
    return float(found[1])


def checkpoint_bytes(bench: Bench) -> int:
    return sum(path.stat().st_size for path in (bench.output / "Last").iterdir())


def element_megabytes(bench: Bench) -> float:
    with (bench.output / "Last" / "State_V.pvp").open("rb") as file:
        nx, ny, nf = struct.unpack("<12x3i", file.read(24))
    return float(4 * nx * ny * nf / 1e6)


def dd_seconds(bench: Bench, size: int) -> float:
    bench.clear()
    amount = [f"bs={DD_BLOCK}", f"count={round(size / DD_BLOCK)}"]
    return seconds_of(["dd", "if=/dev/zero", f"of={bench.folder / 'dd'}", *amount, "conv=fsync"])


def measure_time(bench: Bench) -> list[Row]:
    ours, theirs = [], []
    for _ in range(REPEATS):
        ours.append(checkpoint_seconds(bench.run(PARAMS)))
        size = checkpoint_bytes(bench)
        theirs.append(dd_seconds(bench, size))
    return [
        Row(f"hypercol, {size / 1e9:.2f} GB", f"{median(ours):.3f} s"),
        Row("dd conv=fsync", f"{median(theirs):.3f} s"),
        at_most("time over dd's", median(ours) / median(theirs), SLOWDOWN, "x"),
    ]


def measure_memory(bench: Bench) -> Row:
    without = bench.run(PARAMS, "--set", "column.lastCheckpointDir=", ranks=2)
    extra = bench.run(PARAMS, ranks=2).peak_megabytes[0] - without.peak_megabytes[0]
    return at_most("block root's extra memory", extra, element_megabytes(bench), "MB")


def measure(bench: Bench) -> list[Row]:
    try:
        return [*measure_time(bench), measure_memory(bench)]
    finally:
        bench.clear()
