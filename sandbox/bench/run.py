#!/usr/bin/env python3
"""Runs the benchmarks. The status is 1 if a goal is missed, and 2 if something could not run."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import accelerate
import checkpoint
import convolutions
import cosmoflow
import lca
import learning
import many_ranks
import matrix
import package
import petavision
import projects
import recipes
import scaling
import solve
import sweep
import training
from goals import Row, table
from launch import Bench, BenchError, keep_to_cores

WORKLOADS: dict[str, Callable[[Bench], list[Row]]] = {
    **{f"solve-{name}": partial(solve.time_to_a_code, name) for name in solve.SPEEDUPS},
    "solve-scaling": solve.scaling,
    "solve-package": package.measure,
    "lca-tiles": partial(lca.measure, "lca-tiles", 258.381),
    "lca-photos": partial(lca.measure, "lca-photos", 1742.935),
    "accelerate": accelerate.measure,
    "lca-matrix": matrix.measure,
    "learning": learning.measure,
    "classify": recipes.classify,
    "denoise": recipes.denoise,
    "segment": projects.unet,
    "fashion": projects.fashion,
    "cosmoflow": cosmoflow.measure,
    "cosmoflow-64": many_ranks.measure,
    "training": training.chains,
    "unet": training.unet,
    "convolutions": convolutions.measure,
    "sweep": sweep.measure,
    "scaling": scaling.measure,
    "petavision": petavision.measure,
    "checkpoint": checkpoint.measure,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("workdir", type=Path, help="each workload empties a folder of its name")
    parser.add_argument("only", nargs="*", help=f"any of {', '.join(WORKLOADS)} (default: all)")
    options = parser.parse_args()
    for name in options.only:
        if name not in WORKLOADS:
            parser.error(f"there is no workload {name}; there are {', '.join(WORKLOADS)}")
    return options


def main() -> int:
    options = parse_arguments()
    keep_to_cores()
    results = {}
    has_failed = False
    for name in options.only or WORKLOADS:
        print(f"Measuring {name}", flush=True)
        bench = Bench(options.binary.resolve(), options.workdir.resolve() / name)
        try:
            results[name] = WORKLOADS[name](bench)
        except BenchError as error:
            print(f"error: {error}", file=sys.stderr)
            has_failed = True
    print(f"\n{table(results)}")
    has_missed = any(row.met is False for rows in results.values() for row in rows)
    return 2 if has_failed else int(has_missed)


if __name__ == "__main__":
    sys.exit(main())
