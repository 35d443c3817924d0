"""Sparse coding with learning, beside PyTorch."""

from statistics import median

import peer
from goals import Row, at_least, close_to, spread, under
from launch import REPEATS, Bench, Run, output_of

SHORT_STEPS, LONG_STEPS = 400, 2400
SPEEDUP, MEGABYTES, ENERGY_TOLERANCE, PEAK_PERCENT = 3.5, 100, 0.01, 80


def run_steps(bench: Bench, name: str, steps: int) -> Run:
    flags = ["--set", f"column.stopTime={steps}", "--set", "column.lastCheckpointDir=", "--profile"]
    return bench.run(f"{name}.params", *flags)


def final_energy(bench: Bench) -> float:
    return float((bench.output / "Energy_batchElement_0.txt").read_text().split(",")[-1])


def gather_gigaflops(run: Run) -> float:
    (line,) = (line for line in run.log.splitlines() if line.startswith("ErrorToV1 "))
    return float(line.split()[-1])


def measure(name: str, energy: float, bench: Bench) -> list[Row]:
    """`energy` is what PetaVision reaches in the long run."""
    ours, theirs, peaks, gather = [], [], [], []
    for _ in range(REPEATS):
        short = run_steps(bench, name, SHORT_STEPS)
        long = run_steps(bench, name, LONG_STEPS)
        ours.append(1e3 * (long.seconds - short.seconds) / (LONG_STEPS - SHORT_STEPS))
        gather.append(gather_gigaflops(long))
        peaks += long.peak_megabytes
        if peer.version():
            theirs.append(peer.milliseconds_a_step(name))
    fma_peak = float(output_of([str(bench.binary.with_name("fma-peak"))]))
    return [
        Row("hypercol", spread(ours, "ms a step")),
        *peer.compare(median(ours), theirs, SPEEDUP),
        Row("FMA peak", f"{fma_peak:.0f} GFLOP/s"),
        at_least("dense gather, as if direct", 100 * median(gather) / fma_peak, PEAK_PERCENT, "%"),
        under("peak memory", max(peaks), MEGABYTES, "MB"),
        close_to("final energy", final_energy(bench), energy, ENERGY_TOLERANCE),
    ]
