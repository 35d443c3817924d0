"""What the Python package adds to the solver's time, on the problem of solve-photos."""

import os
import sys
import time
from collections.abc import Callable

import numpy as np
from code_problems import photos
from goals import Row, under
from launch import HERE, Bench

TURNS, PERCENT = 25, 5


def seconds_of(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def measure(bench: Bench) -> list[Row]:
    """Against the step of a column that only solves. Each has one thread, and its fastest turn."""
    os.environ["HYPERCOL_LIBRARY"] = str(max(bench.binary.parent.glob("libhypercol.so.*")))
    sys.path.insert(0, str(HERE.parents[1] / "python"))
    import hypercol

    bench.clear()
    task = photos()
    images = task.images.astype(np.float32)
    only_solves = {
        "column.stopTime": TURNS,
        "Dictionary.channelCode": -1,
        "Dictionary.initWeightsFile": HERE / task.atoms,
    }
    with hypercol.Column(task.write(bench.folder), set=only_solves, threads=1) as column:
        atoms = column["Dictionary"].weights[0, :, 0]
        coder = hypercol.SparseCoder(
            dictionary=atoms, stride=task.stride, alpha=task.weight, threads=1
        )
        calls = column.step, lambda: coder.transform(images)
        solver, package = np.min([list(map(seconds_of, calls)) for _ in range(TURNS)], axis=0)
    return [
        Row("the solver", f"{1e3 * solver:.1f} ms"),
        under("SparseCoder.transform adds", 100 * (package / solver - 1), PERCENT, "%"),
    ]
