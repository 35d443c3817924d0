"""How time and memory follow the ranks, the area and the batch."""

from dataclasses import replace
from statistics import median

import universes
from goals import Row, at_least, at_most
from launch import HERE, REPEATS, Bench
from networks import Lca

EFFICIENCY_PERCENT, GROWTH = 85, 11
LCA_STEPS, COSMOFLOW_STEPS = 800, 8
LCA_SPLITS = {"-rows": "lca-photos", "-columns": "lca-photos", "-batchwidth": "lca-tiles"}
# Its potentials and activities take 52 MB, which is more than the cache has.
LARGE = Lca(side=512)


def efficiency(bench: Bench, name: str, split: str, steps: int, turns: int, *more: str) -> Row:
    flags = [str(HERE / f"{name}.params"), "--set", f"column.stopTime={steps}", "-t", "1", *more]
    percents = []
    for _ in range(turns):
        one = bench.run(*flags).milliseconds_a_step
        two = bench.run(*flags, split, "2", ranks=2).milliseconds_a_step
        percents.append(100 * one / (2 * two))
    return at_least(f"{name} with {split} 2", median(percents), EFFICIENCY_PERCENT, "%")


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
    with universes.beside(bench) as (data, runner):
        samples = ["-w", str(data), "--set", "column.lastCheckpointDir="]
        rows = [efficiency(runner, "cosmoflow", "-planes", COSMOFLOW_STEPS, REPEATS, *samples)]
    for split, name in LCA_SPLITS.items():
        rows.append(efficiency(bench, name, split, LCA_STEPS, 2 * REPEATS - 1))
    return [
        *rows,
        *growth(bench, "area", replace(LARGE, side=1620)),
        *growth(bench, "batch", replace(LARGE, batch=10)),
    ]
