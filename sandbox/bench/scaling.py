"""How time and memory follow the ranks, the area and the batch."""

from dataclasses import replace
from statistics import median

from goals import Row, at_least, at_most
from launch import REPEATS, Bench
from networks import Lca

EFFICIENCY_PERCENT, GROWTH = 85, 11
SPLITS = {"columns": ("lca-photos", "-columns"), "batch": ("lca-tiles", "-batchwidth")}
# Its potentials and activities take 52 MB, which is more than the cache has.
LARGE = Lca(side=512)


def efficiency(bench: Bench, name: str, flag: str) -> float:
    flags = [f"{name}.params", "--set", "column.stopTime=800", "-t", "1"]
    one = bench.run(*flags).milliseconds_a_step
    two = bench.run(*flags, flag, "2", ranks=2).milliseconds_a_step
    return 100 * one / (2 * two)


def cost(bench: Bench, shape: Lca) -> tuple[float, float]:
    run = bench.run_steadily(shape.params(), seconds=2)
    return run.milliseconds_a_step, run.peak_megabytes[0]


def growth(bench: Bench, what: str, larger: Lca) -> list[Row]:
    pairs = [(cost(bench, LARGE), cost(bench, larger)) for _ in range(REPEATS)]
    return [
        at_most(
            f"{name} for 10 times the {what}", median(b[i] / a[i] for a, b in pairs), GROWTH, "x"
        )
        for i, name in enumerate(("time", "memory"))
    ]


def measure(bench: Bench) -> list[Row]:
    rows = []
    for split, (name, flag) in SPLITS.items():
        found = median(efficiency(bench, name, flag) for _ in range(2 * REPEATS - 1))
        rows.append(at_least(f"2 ranks by {split}, {name}", found, EFFICIENCY_PERCENT, "%"))
    return [
        *rows,
        *growth(bench, "area", replace(LARGE, side=1620)),
        *growth(bench, "batch", replace(LARGE, batch=10)),
    ]
