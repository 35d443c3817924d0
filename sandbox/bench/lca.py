"""Sparse coding with learning, beside PyTorch."""

from statistics import median

import peer
from goals import Row, close_to, under
from launch import REPEATS, Bench, Run

SHORT_STEPS, LONG_STEPS = 400, 2400
SPEEDUP, MEGABYTES, ENERGY_TOLERANCE = 2, 100, 0.01


def run_steps(bench: Bench, name: str, steps: int) -> Run:
    flags = ["--set", f"column.stopTime={steps}", "--set", "column.lastCheckpointDir="]
    return bench.run(f"{name}.params", *flags)


def final_energy(bench: Bench) -> float:
    return float((bench.output / "Energy_batchElement_0.txt").read_text().split(",")[-1])


def measure(name: str, energy: float, bench: Bench) -> list[Row]:
    """`energy` is what PetaVision reaches in the long run."""
    ours, theirs, peaks = [], [], []
    for _ in range(REPEATS):
        short = run_steps(bench, name, SHORT_STEPS)
        long = run_steps(bench, name, LONG_STEPS)
        ours.append(1e3 * (long.seconds - short.seconds) / (LONG_STEPS - SHORT_STEPS))
        peaks += long.peak_megabytes
        if peer.version():
            theirs.append(peer.milliseconds_a_step(name))
    return [
        Row("hypercol", f"{median(ours):.3f} ms a step"),
        *peer.compare(median(ours), theirs, SPEEDUP),
        under("peak memory", max(peaks), MEGABYTES, "MB"),
        close_to("final energy", final_energy(bench), energy, ENERGY_TOLERANCE),
    ]
