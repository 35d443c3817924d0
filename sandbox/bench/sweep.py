"""Sparse coding of many shapes, each beside PyTorch, to find any cliff."""

from dataclasses import asdict, replace

import peer
from goals import Row
from launch import Bench
from networks import Lca

BASE = Lca()
PATCHES = ((3, 1), (7, 1), (4, 4), (16, 2), (16, 4), (32, 8))
SHAPES = [
    BASE,
    *(replace(BASE, features=features) for features in (1, 3, 17, 1024)),
    *(replace(BASE, patch=patch, stride=stride) for patch, stride in PATCHES),
    *(replace(BASE, batch=batch) for batch in (3, 32)),
    *(replace(BASE, activity=activity) for activity in (0.001, 0.01, 0.1, 0.3, 1)),
    *(replace(BASE, features=features, activity=1) for features in (1, 3, 17, 1024)),
    replace(BASE, features=3, patch=7, stride=1, activity=1),
    replace(BASE, patch=32, stride=8, activity=1),
]


def describe(shape: Lca) -> str:
    usual = asdict(BASE)
    changes = [f"{name} {value}" for name, value in asdict(shape).items() if value != usual[name]]
    return ", ".join(changes) or "the base"


def measure(bench: Bench) -> list[Row]:
    rows = []
    for shape in SHAPES:
        ours = bench.milliseconds_a_step(shape.params())
        rows.append(peer.beside(describe(shape), ours, shape.for_peer()))
    return rows
