"""Sparse coding with a matrix for a dictionary, from a broadcast layer, beside PyTorch."""

import peer
from goals import Row
from launch import Bench
from networks import MatrixLca

SHAPES = {"10% active": MatrixLca(), "all active": MatrixLca(activity=1)}


def measure(bench: Bench) -> list[Row]:
    return [
        peer.beside(name, bench.milliseconds_a_step(shape.params()), shape.for_peer())
        for name, shape in SHAPES.items()
    ]
