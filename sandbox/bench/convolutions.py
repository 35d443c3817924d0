"""Each convolution of CosmoFlow, forward alone, beside PyTorch's oneDNN."""

import peer
from goals import Row
from launch import Bench
from networks import RANDOM_V, column, conn, layer

SIDE, FEATURES = 128, (4, 32, 64, 128, 256, 512)


def block(side: int, inputs: int, outputs: int) -> str:
    return (
        column(side, depth=side)
        + layer("ConstantLayer", "In", inputs, 0, more=RANDOM_V)
        + layer("ActivationLayer", "Out", outputs, 1, 0.5, "nzScale = 0.5;")
        + conn("Conv3DConn", "In", "Out", more="maxPoolSize = 2; writeStep = -1;")
    )


def measure(bench: Bench) -> list[Row]:
    rows = []
    for index in range(len(FEATURES) - 1):
        side, inputs, outputs = SIDE >> index, FEATURES[index], FEATURES[index + 1]
        ours = bench.milliseconds_a_step(block(side, inputs, outputs))
        workload = f"conv:{side},{inputs},{outputs}"
        rows.append(peer.beside(f"{side}^3, {inputs} to {outputs} features", ours, workload))
    return rows
