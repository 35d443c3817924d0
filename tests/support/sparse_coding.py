"""Sparse-coding problems as params files, and the same as matrices for a solver in NumPy."""

import csv
import itertools
import math
from dataclasses import dataclass, field

import numpy as np


@dataclass
class Input:
    values: np.ndarray  # sample, z, y, x, channel
    atoms: np.ndarray  # unit cell and feature, z, y, x, channel
    mask: np.ndarray | None = None
    is_broadcast: bool = False


@dataclass
class Problem:
    column: tuple  # nz, ny, nx
    code: tuple  # nz, ny, nx, nf
    inputs: list
    weight: float
    signed: bool = False
    is_broadcast: bool = False
    settings: dict = field(default_factory=dict)

    def matrix(self, source):
        """The dictionary of one input, with a column for each neuron of the code."""
        *size, channels = source.values.shape[1:]
        *positions, features = self.code
        patch = source.atoms.shape[1:4]
        shrink = [max(1, p // s) for p, s in zip(positions, size, strict=True)]
        stretch = [max(1, s // p) for p, s in zip(positions, size, strict=True)]
        atoms = source.atoms.reshape(*shrink, features, *patch, channels)
        columns = np.zeros((*positions, features, *size, channels))
        for at in itertools.product(*map(range, positions)):
            inside, part = [], []
            for x, n, side, down, up in zip(at, size, patch, shrink, stretch, strict=True):
                head = (up * x - (side - up) * down // 2) // down
                inside.append(slice(max(0, head), min(n, head + side)))
                part.append(slice(inside[-1].start - head, inside[-1].stop - head))
            cell = tuple(np.mod(at, shrink))
            columns[(*at, ..., *inside, slice(None))] = atoms[(*cell, ..., *part, slice(None))]
        return columns.reshape(math.prod(self.code), -1).T

    def lasso(self, sample):
        """The matrix and the target of one sample, with all inputs and their masks."""
        matrices, targets = [], []
        for source in self.inputs:
            mask = 1 if source.mask is None else source.mask[sample]
            mask = (mask * np.ones(source.values.shape[1:])).ravel()
            matrices.append(mask[:, None] * self.matrix(source))
            targets.append(mask * source.values[sample].ravel())
        return np.concatenate(matrices), np.concatenate(targets)

    def energy(self, matrix, target, code):
        return np.sum((target - matrix @ code) ** 2) / 2 + self.weight * np.abs(code).sum()

    def minimum(self, matrix, target):
        """By ADMM in float64, until the duality gap proves the answer to 1e-8."""
        norms = np.linalg.norm(matrix, axis=0)
        unit, norms = matrix[:, norms > 0] / norms[norms > 0], norms[norms > 0]
        weights, penalty = self.weight / norms, 0.5
        inverse = np.linalg.inv(unit.T @ unit + penalty * np.eye(len(norms)))
        drive, code, dual = unit.T @ target, np.zeros(len(norms)), np.zeros(len(norms))
        for _ in range(2000):
            for _ in range(50):
                dual += inverse @ (drive + penalty * (code - dual))
                low = -weights / penalty if self.signed else -np.inf
                code, dual = dual - (kept := np.clip(dual, low, weights / penalty)), kept
            residual = target - unit @ code
            ratios = unit.T @ residual / weights
            scale = 1 / max(1, np.max(np.abs(ratios) if self.signed else ratios))
            energy = residual @ residual / 2 + weights @ np.abs(code)
            bound = scale * target @ residual - scale**2 * residual @ residual / 2
            if energy - bound <= 1e-8 * energy:
                return energy
        raise AssertionError("the reference solver has not converged")

    def size_of(self, shape, is_broadcast):
        if is_broadcast:
            return f"broadcastFlag = true; nf = {shape[3]};"
        axes = zip("zyx", shape[:3], self.column, strict=True)
        scales = (f"n{axis}Scale = {side / whole};" for axis, side, whole in axes)
        return f"{' '.join(scales)} nf = {shape[3]};"

    def write(self, program, batch=None, steps=1):
        """Writes solve.params and its arrays."""
        nz, ny, nx = self.column
        groups, names = [], {"inputLayerName": [], "dictionaryConnName": [], "maskLayerName": []}
        for i, source in enumerate(self.inputs):
            for name, param, values in (
                (f"Input{i}", "inputLayerName", source.values),
                (f"Mask{i}", "maskLayerName", source.mask),
            ):
                if values is not None:
                    np.save(program.folder / f"{name}.npy", values.astype("<f4"))
                    size = self.size_of(values.shape[1:], source.is_broadcast)
                    files = f'inputPath = "{name}.npy"; writeStep = -1;'
                    groups.append(f'NpyLayer "{name}" = {{ {size} {files} }};')
                    names[param].append(name)
            np.save(program.folder / f"atoms{i}.npy", source.atoms.astype("<f4"))
            size = self.size_of(source.values.shape[1:], source.is_broadcast)
            _, nzp, nyp, nxp, _ = source.atoms.shape
            groups.append(f"""
                HyPerLayer "Recon{i}" = {{ {size} phase = 2; initialWriteTime = 1; }};
                HyPerConn "Atoms{i}" = {{
                    preLayerName = "Code"; postLayerName = "Recon{i}"; channelCode = 0;
                    nzp = {nzp}; nyp = {nyp}; nxp = {nxp}; plasticityFlag = false; writeStep = -1;
                    weightInitType = "FileWeight"; initWeightsFile = "atoms{i}.npy";
                    normalizeMethod = "none";
                }};""")
            names["dictionaryConnName"].append(f"Atoms{i}")
        settings = {param: f'"{", ".join(given)}"' for param, given in names.items() if given}
        settings |= {"lambda": self.weight, "signed": str(self.signed).lower(), **self.settings}
        return program.write(
            "solve.params",
            f"""HyPerCol "column" = {{
                nz = {nz}; ny = {ny}; nx = {nx}; nbatch = {batch or len(self.inputs[0].values)};
                stopTime = {steps}; randomSeed = 1234567890; outputPath = "output";
            }};
            SparseCodeLayer "Code" = {{
                {self.size_of(self.code, self.is_broadcast)} phase = 1;
                sparseLayer = false; initialWriteTime = 1;
                {" ".join(f"{name} = {value};" for name, value in settings.items())}
            }};
            """
            + "\n".join(groups),
        )


def random_input(rng, samples, size, code, patch, channels, mask_features=0, is_broadcast=False):
    """Its atoms have norms from 0.2 to 5. The second is the first again, and the third is dead."""
    cell = math.prod(max(1, p // s) for p, s in zip(code[:3], size, strict=True))
    atoms = rng.normal(size=(cell, code[3], *patch, channels))
    atoms *= 5 ** rng.uniform(-1, 1, (cell, code[3], 1, 1, 1, 1)) / math.sqrt(atoms[0, 0].size)
    if code[3] > 3:
        atoms[:, 1], atoms[:, 2] = atoms[:, 0], 0
    values = rng.normal(size=(samples, *size, channels))
    mask = rng.choice([0, 0.5, 1, 1, 2], (samples, *size, mask_features)) if mask_features else None
    return Input(
        values.astype("f4"), atoms.reshape(-1, *patch, channels).astype("f4"), mask, is_broadcast
    )


def read_log(path):
    """The columns of a solver's log, by name."""
    with open(path, newline="") as file:
        rows = list(csv.DictReader(file))
    return {name: np.array([float(row[name]) for row in rows]) for name in rows[0]}
