#!/usr/bin/env python3
"""Times other sparse-code solvers until their energy is down to a goal, and prints JSON.

Each is stopped in hindsight, and energies are worked out outside the timed part. SPORCO and SPAMS
are tried on the problems that they can solve; one that is not installed gets a time of 0.
"""

import argparse
import json
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

if find_spec("pyfftw"):
    import_module("pyfftw")  # before PyTorch, whose MKL has symbols of the same names

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch_peer import keep_freed_memory

WITHIN = 1e-3


@dataclass(frozen=True)
class Problem:
    images: Tensor  # sample, channel, y, x
    atoms: Tensor  # feature, channel, y, x
    stride: int
    weight: float
    signed: bool
    folds: bool = False  # reconstructs by a product of matrices and `fold`

    @property
    def geometry(self) -> dict[str, int]:
        return {"stride": self.stride, "padding": (self.atoms.shape[-1] - self.stride) // 2}

    def reconstruct(self, code: Tensor) -> Tensor:
        if self.folds:
            columns = self.atoms.flatten(1).T @ code.flatten(2)
            return F.fold(columns, self.images.shape[-2:], self.atoms.shape[-1], **self.geometry)
        return F.conv_transpose2d(code, self.atoms, **self.geometry)

    def correlate(self, images: Tensor) -> Tensor:
        return F.conv2d(images, self.atoms, **self.geometry)

    def shrink(self, values: Tensor, by: float) -> Tensor:
        return F.softshrink(values, by) if self.signed else F.relu(values - by)

    def energy(self, code: Tensor) -> float:
        error = self.images - self.reconstruct(code)
        return float(error.double().square().sum() / 2 + self.weight * code.double().abs().sum())

    def lipschitz(self) -> float:
        vector = torch.randn_like(self.correlate(self.images[:1]))
        for _ in range(40):
            vector = self.correlate(self.reconstruct(vector / vector.norm()))
        return 1.01 * float(vector.norm())


def fista(task: Problem, step: float) -> Iterator[tuple[Tensor, float]]:
    """Each code, and the seconds so far. It has the gradient restart of O'Donoghue and Candes."""
    code = ahead = torch.zeros_like(task.correlate(task.images))
    momentum, spent = 1.0, 0.0
    while True:
        start = time.perf_counter()
        drive = task.correlate(task.images - task.reconstruct(ahead))
        new = task.shrink(torch.add(ahead, drive, alpha=step), step * task.weight)
        change = new - code
        if ((ahead - new) * change).sum() > 0:
            momentum = 1.0
        previous, momentum = momentum, (1 + math.sqrt(1 + 4 * momentum**2)) / 2
        code, ahead = new, torch.add(new, change, alpha=(previous - 1) / momentum)
        spent += time.perf_counter() - start
        yield code, spent


def fastest_form(task: Problem) -> Problem:
    def seconds(form: Problem) -> float:
        times = [spent for _, (_, spent) in zip(range(11), fista(form, 1e-3), strict=False)]
        return times[-1] - times[0]

    forms = []
    for layout in (torch.contiguous_format, torch.channels_last):
        images, atoms = (t.contiguous(memory_format=layout) for t in (task.images, task.atoms))
        forms += [replace(task, images=images, atoms=atoms, folds=folds) for folds in (False, True)]
    return min(forms, key=seconds)


def fista_seconds(task: Problem, goal: float) -> float:
    codes = fista(fastest_form(task), 1 / task.lipschitz())
    return next(spent for code, spent in codes if task.energy(code) <= goal)


def sporco_seconds(task: Problem) -> float:
    """ADMM in the Fourier domain. Its borders wrap, so it is held to its own minimum."""
    admm = import_module("sporco.admm.cbpdn").ConvBPDN
    atoms, images = (t[:, 0].permute(1, 2, 0).numpy() for t in (task.atoms, task.images))
    options = admm.Options({"MaxMainIter": 300, "RelStopTol": 0, "AuxVarObj": True})
    solver = admm(atoms, images, task.weight, options, dimK=1)
    solver.solve()
    history = solver.getitstat()
    energies = np.array(history.ObjFun)
    return float(history.Time[np.argmax(energies <= energies.min() * (1 + WITHIN))])


def spams_seconds(task: Problem, threads: int) -> float:
    """LARS, which is exact."""
    signals = np.asfortranarray(task.images.transpose(0, 1).flatten(1).numpy())
    atoms = np.asfortranarray(task.atoms.flatten(1).T.numpy())
    lasso = import_module("spams").lasso
    start = time.perf_counter()
    lasso(signals, D=atoms, lambda1=task.weight, numThreads=threads)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with images.npy, atoms.npy and code.npy")
    kinds = {"patch": int, "stride": int, "weight": float, "signed": int, "goal": float}
    for name, kind in (kinds | {"threads": int}).items():
        parser.add_argument(name, type=kind)
    given = parser.parse_args()
    torch.set_num_threads(given.threads)
    keep_freed_memory()
    images, atoms, code = (
        torch.tensor(np.load(given.folder / f"{name}.npy")) for name in ("images", "atoms", "code")
    )
    atoms = atoms.reshape(-1, given.patch, given.patch, images.shape[-1])
    images, atoms, code = (t.permute(0, 3, 1, 2) for t in (images, atoms, code))
    task = Problem(images, atoms, given.stride, given.weight, bool(given.signed))
    found = {"energy": task.energy(code), "FISTA in PyTorch": fista_seconds(task, given.goal)}
    if task.signed and given.patch == 1:
        has_it = find_spec("spams")
        found["SPAMS"] = min(spams_seconds(task, given.threads) for _ in range(3)) if has_it else 0
    elif task.signed and task.stride == 1:
        found["SPORCO"] = sporco_seconds(task) if find_spec("sporco") else 0
    print(json.dumps(found))


if __name__ == "__main__":
    main()
