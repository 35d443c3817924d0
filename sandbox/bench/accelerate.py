"""`lca-photos.params` as it is, beside what `hypercol accelerate` makes of it."""

from statistics import median

from goals import Row, at_least, under
from launch import REPEATS, Bench, output_of
from lca import final_energy

OLD, SPEEDUP = "lca-photos.params", 5


def measure(bench: Bench) -> list[Row]:
    """Whole runs, with their start-up. Both learn the dictionary from the same six photographs."""
    bench.clear()
    new = str(bench.folder / "accelerated.params")
    output_of([str(bench.binary), "accelerate", OLD, "-o", new])
    runner = Bench(bench.binary, bench.folder / "run")
    seconds: dict[str, list[float]] = {OLD: [], new: []}
    energies = {}
    for _ in range(REPEATS):
        for params, times in seconds.items():
            times.append(runner.run(params, "--set", "column.lastCheckpointDir=").seconds)
            energies[params] = final_energy(runner)
    before, after = median(seconds[OLD]), median(seconds[new])
    return [
        Row("LCA", f"{before:.2f} s"),
        Row("accelerated", f"{after:.2f} s"),
        at_least("speed over the LCA", before / after, SPEEDUP, "times"),
        under("final energy, of the LCA's", 100 * energies[new] / energies[OLD], 100, "%"),
    ]
