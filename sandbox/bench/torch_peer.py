#!/usr/bin/env python3
"""Time the benchmark workloads in PyTorch, in float32, and print the fastest variant's time."""

import argparse
import ctypes
import itertools
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence

import torch
import torch.nn.functional as F
from torch import nn

Step = Callable[[], None]

# batch, image side, features, patch side, stride: the same as in NAME.params
LCA_SHAPES = {"lca-tiles": (4, 32, 128, 8, 2), "lca-photos": (1, 128, 128, 16, 4)}


def lca(shape: Sequence[int], device: str, channels_last: bool, fold: bool) -> Step:
    """One LCA step in the residual form. Its cost does not depend on the data."""
    batch, side, features, patch, stride = shape
    layout = torch.channels_last if channels_last else torch.contiguous_format
    geometry = {"stride": stride, "padding": (patch - stride) // 2}
    atoms = F.normalize(torch.randn(features, 3, patch, patch, device=device), dim=(1, 2, 3))
    atoms = atoms.contiguous(memory_format=layout)
    image = torch.randn(batch, 3, side, side, device=device).contiguous(memory_format=layout)
    potential = torch.zeros_like(F.conv2d(image, atoms, **geometry))
    columns = atoms.reshape(features, -1).T

    def reconstruct(activity: torch.Tensor) -> torch.Tensor:
        if fold:
            return F.fold(columns @ activity.flatten(2), side, patch, **geometry)
        return F.conv_transpose2d(activity, atoms, **geometry)

    def step() -> None:
        activity = F.relu(potential - 0.55)
        error = image - reconstruct(activity)
        potential.lerp_(F.conv2d(error, atoms, **geometry).add_(activity), 0.01)

    return step


def matrix_lca(shape: Sequence[int], device: str, keeps_transpose: bool) -> Step:
    """One LCA step in the residual form, with a matrix for a dictionary."""
    batch, inputs, features = shape
    atoms = F.normalize(torch.randn(features, inputs, device=device), dim=1)
    transpose = atoms.T.contiguous() if keeps_transpose else atoms.T
    image = torch.randn(batch, inputs, device=device)
    potential = torch.zeros(batch, features, device=device)

    def step() -> None:
        activity = F.relu(potential - 0.55)
        error = torch.addmm(image, activity, atoms, alpha=-1)
        potential.lerp_(torch.addmm(activity, error, transpose), 0.01)

    return step


def cosmoflow(device: str, channels_last: bool, batch: int, side: int) -> Step:
    """One training step of MLPerf HPC's CosmoFlow network, on data already in memory."""
    layout = torch.channels_last_3d if channels_last else torch.contiguous_format
    parts: list[nn.Module] = []
    for pre, post in zip((4, 32, 64, 128, 256), (32, 64, 128, 256, 512), strict=True):
        parts += [nn.Conv3d(pre, post, 3, padding=1), nn.MaxPool3d(2), nn.LeakyReLU(0.3)]
    parts += [
        nn.Flatten(),
        nn.Linear(512 * (side // 32) ** 3, 128),
        nn.LeakyReLU(0.3),
        nn.Dropout(),
    ]
    parts += [nn.Linear(128, 64), nn.LeakyReLU(0.3), nn.Dropout(), nn.Linear(64, 4), nn.Tanh()]
    model = nn.Sequential(*parts).to(device, memory_format=layout)
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-4, momentum=0.9)
    volume = torch.rand(batch, 4, side, side, side, device=device).contiguous(memory_format=layout)
    target = torch.rand(batch, 4, device=device)

    def step() -> None:
        optimizer.zero_grad()
        F.mse_loss(1.2 * model(volume), target).backward()
        optimizer.step()

    return step


def convolution(shape: Sequence[int], device: str, channels_last: bool) -> Step:
    """One 3 x 3 x 3 convolution, without its pool."""
    side, inputs, outputs = shape
    layout = torch.channels_last_3d if channels_last else torch.contiguous_format
    weights = torch.randn(outputs, inputs, 3, 3, 3, device=device).contiguous(memory_format=layout)
    volume = torch.rand(1, inputs, side, side, side, device=device).contiguous(memory_format=layout)

    def step() -> None:
        F.conv3d(volume, weights, padding=1)

    return step


def seconds_per_step(step: Step, device: str) -> float:
    """The median of three turns of about 0.2 s, after one that finds how many steps that takes."""
    times: list[float] = []
    steps = 1
    step()
    for _ in range(4):
        start = time.perf_counter()
        for _ in range(steps):
            step()
        if device == "cuda":
            torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / steps)
        steps = max(1, round(0.2 / times[0]))
    return statistics.median(times[1:])


def keep_freed_memory() -> None:
    """Otherwise glibc unmaps each large tensor, and a third of PyTorch's time is page faults."""
    trim_threshold, mmap_max = -1, -4
    libc = ctypes.CDLL(None)
    libc.mallopt(trim_threshold, 2**31 - 1)
    libc.mallopt(mmap_max, 0)


def variants(workload: str, options: argparse.Namespace) -> Iterator[Step]:
    kind, _, sizes = workload.partition(":")
    shape = [int(size) for size in sizes.split(",")] if sizes else LCA_SHAPES.get(kind, ())
    device, both = options.device, (False, True)
    if kind == "cosmoflow":
        return (cosmoflow(device, last, options.batch, options.side) for last in both)
    if kind == "conv":
        return (convolution(shape, device, last) for last in both)
    if kind == "matrix":
        return (matrix_lca(shape, device, keeps) for keeps in both)
    if not shape:
        sys.exit(f"there is no workload {workload}")
    return (lca(shape, device, *choice) for choice in itertools.product(both, both))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "workload",
        help=f"{', '.join(LCA_SHAPES)}, cosmoflow, lca:BATCH,SIDE,FEATURES,PATCH,STRIDE, "
        "matrix:BATCH,INPUTS,FEATURES, conv:SIDE,INPUTS,OUTPUTS, "
        "or - to read one from each line of standard input",
    )
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--batch", type=int, default=1, help="for cosmoflow")
    parser.add_argument("--side", type=int, default=128, help="for cosmoflow")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.backends.cudnn.benchmark = True
    keep_freed_memory()

    for name in map(str.strip, sys.stdin) if options.workload == "-" else [options.workload]:
        best = min(seconds_per_step(step, options.device) for step in variants(name, options))
        print(f"{name} torch-{torch.__version__} {1e3 * best:.3f} ms/step", flush=True)


if __name__ == "__main__":
    main()
