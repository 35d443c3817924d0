"""Time to a sparse code: until the energy is within 0.1% of its minimum, beside other solvers."""

import csv
import json
from dataclasses import replace
from statistics import median

import numpy as np
import peer
from code_problems import PROBLEMS, Problem, photos
from goals import Row, at_least, at_most, close_to, spread, under
from launch import CORES, HERE, REPEATS, Bench, Run, output_of

WITHIN, STEPS, TURNS = 1e-3, 11, 15
SPEEDUPS = {"tiles": 30, "photos": 30, "stride1": 30, "patches": 2}
EFFICIENCY_PERCENT, GROWTH, MEGABYTES = 80, 12, 100


def run(
    bench: Bench, params: str, tolerance: float, steps: int, *flags: str, ranks: int = 1
) -> Run:
    settings = ["--set", f"Code.tolerance={tolerance}", "--set", f"column.stopTime={steps}"]
    return bench.run_here(params, *settings, *flags, ranks=ranks)


def energy_at(bench: Bench, params: str, tolerance: float) -> float:
    run(bench, params, tolerance, 1)
    with (bench.output / "Code.csv").open(newline="") as log:
        return sum(float(line["energy"]) for line in csv.DictReader(log))


def peers_of(bench: Bench, task: Problem, goal: float) -> dict[str, float]:
    """Their seconds, and under "energy" that of the code that the last run has left."""
    for source, name in (("Code.pvp", "code.npy"), ("Dictionary.pvp", "atoms.npy")):
        files = [str(bench.output / source), str(bench.folder / name)]
        output_of([str(bench.binary), "convert", *files, "--force"])
    problem = [task.patch, task.stride, task.weight, int(task.signed), goal, CORES]
    script = [peer.interpreter(), str(HERE / "solve_peer.py"), str(bench.folder)]
    answer: dict[str, float] = json.loads(output_of([*script, *map(str, problem)]).splitlines()[-1])
    return answer


def time_to_a_code(name: str, bench: Bench) -> list[Row]:
    """Like its peers, hypercol is stopped in hindsight: at the loosest tolerance that will do."""
    bench.clear()
    task = PROBLEMS[name]()
    params = task.write(bench.folder)
    goal = energy_at(bench, params, 1e-4) * (1 + WITHIN)
    tolerance = 0.4
    while (energy := energy_at(bench, params, tolerance)) > goal:
        tolerance *= 0.7
    runs = [run(bench, params, tolerance, STEPS) for _ in range(2 * REPEATS - 1)]
    times = [each.milliseconds_a_step for each in runs]
    ours = median(times)
    rows = [Row(f"hypercol, tolerance {tolerance:.3f}", spread(times, "ms"))]
    if name == "photos":
        rows.append(under("peak memory", max(runs[0].peak_megabytes), MEGABYTES, "MB"))
    what = "speed over the fastest peer"
    if not peer.version():
        return [*rows, Row(what, "no PyTorch", f"at least {SPEEDUPS[name]} x")]
    theirs = peers_of(bench, task, goal)
    rows.append(close_to("its energy, by PyTorch", theirs.pop("energy"), round(energy, 2), 1e-4))
    rows += [Row(who, f"{1e3 * s:.0f} ms" if s else "not installed") for who, s in theirs.items()]
    return [
        *rows,
        at_least(what, 1e3 * min(filter(None, theirs.values())) / ours, SPEEDUPS[name], "x"),
    ]


def efficiency(bench: Bench, task: Problem, what: str) -> list[Row]:
    """The ranks wait for each other hundreds of times in a solve, so whatever else slows one core
    slows both. The goal is therefore for the fastest runs, and the medians stand beside it."""
    params = task.write(bench.folder)
    one, two = [], []
    for _ in range(TURNS):
        one.append(run(bench, params, 0.05, 4, "-t", "1").milliseconds_a_step)
        two.append(
            run(bench, params, 0.05, 4, "-t", "1", "-rows", "2", ranks=2).milliseconds_a_step
        )
    return [
        at_least(f"{what}, fastest runs", 50 * min(one) / min(two), EFFICIENCY_PERCENT, "%"),
        Row(f"{what}, medians", f"{50 * median(one) / median(two):.2f} %"),
    ]


def cost(bench: Bench, task: Problem) -> tuple[float, float]:
    done = run(bench, task.write(bench.folder), 0.05, 3)
    return done.milliseconds_a_step, done.peak_megabytes[0]


def scaling(bench: Bench) -> list[Row]:
    """The larger picture is the smaller one repeated, so that both are as hard."""
    bench.clear()
    task = photos()
    rows = []
    for number, image in enumerate(task.images, 1):
        rows += efficiency(bench, replace(task, images=image[None]), f"2 ranks on picture {number}")
    small = replace(task, images=np.tile(task.images[:1], (1, 2, 2, 1)))
    large = replace(small, images=np.tile(small.images, (1, 2, 5, 1)))
    pairs = [(cost(bench, small), cost(bench, large)) for _ in range(REPEATS)]
    return rows + [
        at_most(f"{name} for 10 times the area", median(b[i] / a[i] for a, b in pairs), GROWTH, "x")
        for i, name in enumerate(("time", "memory"))
    ]
