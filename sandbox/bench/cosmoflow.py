"""A training step of CosmoFlow at full size: beside PyTorch, and from gzip TFRecords."""

import re
from pathlib import Path
from statistics import median

import peer
import universes
from goals import Row, at_most, spread, under
from launch import HERE, REPEATS, Bench

PARAMS = HERE / "cosmoflow.params"
# The long run takes many times more samples than are read ahead, so their decoding counts.
SHORT_STEPS, LONG_STEPS = 2, 22
SPEEDUP, MEGABYTES, EXTRA_PERCENT = 5, 600, 20

RECORD_LAYERS = """
TFRecordLayer "Universe" = {
   nf = 4; phase = 0; writeStep = -1; inputPath = "records"; samplesPerFile = 1;
   featureKey = "x"; dataType = "int16"; transform = "log1p";
};
TFRecordLayer "Truth" = {
   broadcastFlag = true; nf = 4; phase = 0; writeStep = -1;
   sameSamplesAs = "Universe"; featureKey = "y";
};
"""


def write_record_params(data: Path) -> Path:
    """The same network, with other input layers."""
    params = data / "records.params"
    params.write_text(re.sub(r"(?m)(^NpyLayer .*\n)+", RECORD_LAYERS, PARAMS.read_text()))
    return params


def time_a_step(bench: Bench, params: Path, data: Path) -> tuple[float, float]:
    """Its milliseconds, and the peak megabytes."""
    flags = ["-w", str(data), "--set", "column.lastCheckpointDir=", "--set"]
    short = bench.run(str(params), *flags, f"column.stopTime={SHORT_STEPS}")
    long = bench.run(str(params), *flags, f"column.stopTime={LONG_STEPS}")
    extra = LONG_STEPS * long.milliseconds_a_step - SHORT_STEPS * short.milliseconds_a_step
    return extra / (LONG_STEPS - SHORT_STEPS), long.peak_megabytes[0]


def measure_on(data: Path, bench: Bench) -> list[Row]:
    record_params = write_record_params(data)
    from_npy, from_records, theirs = [], [], []
    for _ in range(REPEATS):
        if peer.version():
            theirs.append(peer.milliseconds_a_step("cosmoflow"))
        from_npy.append(time_a_step(bench, PARAMS, data))
        from_records.append(time_a_step(bench, record_params, data))
    times = [milliseconds for milliseconds, _ in from_npy]
    npy = median(times)
    records = median(milliseconds for milliseconds, _ in from_records)
    return [
        Row("hypercol, synthetic .npy", spread(times, "ms a step")),
        *peer.compare(npy, theirs, SPEEDUP),
        under("peak memory", max(peak for _, peak in from_npy), MEGABYTES, "MB"),
        Row("hypercol, synthetic TFRecords", f"{records:.3f} ms a step"),
        at_most("extra time for TFRecords", 100 * (records / npy - 1), EXTRA_PERCENT, "%"),
        Row("peak memory with TFRecords", f"{max(peak for _, peak in from_records):.2f} MB"),
    ]


def measure(bench: Bench) -> list[Row]:
    with universes.beside(bench) as (data, runner):
        return measure_on(data, runner)
