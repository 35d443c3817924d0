"""Non-shared weights, pooling and spiking, beside the PetaVision binary that PETAVISION names."""

import os
import time
from statistics import median

from goals import Row, at_least
from launch import CORES, REPEATS, Bench, output_of
from networks import RANDOM_V, column, conn, fixed_weights, layer

BINARY = os.environ.get("PETAVISION")
SHORT_STEPS, LONG_STEPS = 10, 210


def non_shared() -> str:
    weights = fixed_weights(7).replace(
        "plasticityFlag = false;", "sharedWeights = false; weightUpdatePeriod = 10; dWMax = 1e-3;"
    )
    return (
        column(64)
        + layer("ConstantLayer", "In", 4, 0, more=RANDOM_V)
        + layer("ANNLayer", "Out", 16, 1)
        + conn("HyPerConn", "In", "Out", more=weights)
    )


def pooling() -> str:
    window = 'pvpatchAccumulateType = "{0}pooling"; nxp = {1}; nyp = {1};'
    return (
        column(128)
        + layer("ConstantLayer", "In", 32, 0, more=RANDOM_V)
        + layer("ANNLayer", "Largest", 32, 1, 0.5)
        + layer("ANNLayer", "Mean", 32, 2, 0.25)
        + conn("PoolingConn", "In", "Largest", more=window.format("max", 1))
        + conn("PoolingConn", "Largest", "Mean", more=window.format("avg", 3))
    )


def spiking() -> str:
    cells = "sparseLayer = true; noiseAmpE = 0.3; noiseAmpI = 0.3;"
    return (
        column(128)
        + layer("Retina", "Eye", 1, 0, more="sparseLayer = true; backgroundRate = 50;")
        + layer("LIF", "Excite", 4, 1, more=cells)
        + layer("LIF", "Inhibit", 4, 1, 0.5, cells)
        + conn("HyPerConn", "Eye", "Excite", more=fixed_weights(7, 0, 1))
        + conn("HyPerConn", "Excite", "Inhibit", more=fixed_weights(5, 0, 1))
        + conn("HyPerConn", "Inhibit", "Excite", 1, fixed_weights(10, 0, 1))
    )


def milliseconds_a_step(bench: Bench, binary: str, params: str) -> float:
    """The difference of two whole runs, so both programs are timed alike."""
    seconds = []
    for steps in (SHORT_STEPS, LONG_STEPS):
        bench.clear()
        path = bench.folder / "network.params"
        path.write_text(params.replace("stopTime = 1;", f"stopTime = {steps};"))
        start = time.perf_counter()
        output_of([binary, "-p", str(path), "-t", str(CORES)], bench.folder)
        seconds.append(time.perf_counter() - start)
    return 1e3 * (seconds[1] - seconds[0]) / (LONG_STEPS - SHORT_STEPS)


def compare(bench: Bench, name: str, params: str) -> Row:
    if not BINARY:
        return Row(name, "PETAVISION names no binary", "at least 1 x")
    binaries = (str(bench.binary), os.path.abspath(BINARY))
    turns = [[milliseconds_a_step(bench, b, params) for b in binaries] for _ in range(REPEATS)]
    ours, theirs = map(median, zip(*turns, strict=True))
    return at_least(f"{name}: {ours:.3f} ms against {theirs:.3f}", theirs / ours, 1, "x")


def measure(bench: Bench) -> list[Row]:
    networks = {"non-shared": non_shared(), "pooling": pooling(), "spiking": spiking()}
    return [compare(bench, name, params) for name, params in networks.items()]
