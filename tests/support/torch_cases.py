"""Finds the networks in conformance/torch_cases, whose results PyTorch has computed."""

import hashlib
import runpy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parents[1] / "conformance" / "torch_cases"


@dataclass
class Case:
    build: Callable
    ranks: int
    layout: str
    tolerance: float

    @property
    def file(self):
        return FOLDER / f"{self.build.__name__}.npz"

    def network(self):
        network = self.build()
        network.show("output")
        return network

    def digest(self):
        network = self.network()
        return hashlib.sha256(f"{network.text()}{network.arrays}".encode()).hexdigest()

    def is_recorded(self):
        return self.file.exists() and np.load(self.file)["digest"] == self.digest()


def case(ranks=1, layout="", tolerance=2e-4):
    """Marks a function that returns a Network with the groups output, target and trainer.

    All but its first step are also run on the layout, from a checkpoint.
    """
    return lambda build: Case(build, ranks, layout, tolerance)


def all_cases():
    return {
        name: found
        for path in sorted(FOLDER.glob("*.py"))
        for name, found in runpy.run_path(str(path)).items()
        if isinstance(found, Case)
    }
