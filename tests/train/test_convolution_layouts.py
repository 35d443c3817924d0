"""Random convolutions, large enough for every method, train to the same bytes on random layouts."""

import math
import random

import pytest

from support.layouts import PERCENT, random_layouts
from support.program import snapshot
from support.training import Network, lay_out


def random_axis(draw, size, periodic, is_plain):
    """The settings of a convolution along one axis, and the size that they make."""
    while True:
        taps, pool = 3 if is_plain else draw.randint(1, 5), draw.randint(1, 2)
        stride, dilation = (1, 1) if is_plain else (draw.randint(1, 3), draw.randint(1, 2))
        padding = draw.choice([-1, -1, 0, 1, 2])
        span = (taps - 1) * dilation + 1
        sums = -(-size // stride) if padding < 0 else (size + 2 * padding - span) // stride + 1
        fits = not periodic or (sums * stride == size and sums % pool == 0)
        if sums >= pool and stride <= span and fits:
            return (taps, stride, dilation, padding, pool), sums


def random_network(seed):
    """Down by a convolution, up by its transpose, and down again by three that pool."""
    draw = random.Random(seed)
    size, periodic = tuple(draw.randint(6, 22) for _ in "zyx"), draw.random() < 0.3
    settings, pools, sums, pooled = {}, {}, [], []
    for axis, n in zip("ZYX", size, strict=True):
        (*values, pool), count = random_axis(draw, n, periodic, seed % 2 == 0)
        names = (f"n{axis.lower()}p", f"stride{axis}", f"dilation{axis}", f"padding{axis}")
        settings.update(zip(names, values, strict=True))
        pools[f"maxPoolSize{axis}"] = pool
        sums.append(count)
        pooled.append(count // pool)
    network = Network(size, steps=2)
    shared = {"activation": "tanh", "periodicBCflag": periodic}
    network.samples("input", 2, periodicBCflag=periodic)
    for name, shape in (("top", size), ("low", sums), ("up", size), ("output", pooled)):
        network.layer(name, draw.choice([3, 16, 24, 33]), tuple(shape), **shared)
    network.samples("target", network.shapes["output"][-1], tuple(pooled))
    network.conv("input", "top")
    network.conv("top", "low", **settings)
    network.transposed("low", "up", **settings)
    for name in ("input", "top", "up"):
        network.conv(name, "output", **settings, **pools)
    network.train(learningRate=0.1)
    return network


@pytest.mark.parametrize("seed", range(math.ceil(4 * PERCENT / 100)))
def test_same_bytes(program, seed):
    layout = next(random_layouts(seed, 1, depth=2, batch=2, most=6))
    flags = "-t {} -columns {} -rows {} -planes {} -batchwidth {}"
    found = []
    for place, threads, grid in (("one", 1, (1, 1, 1, 1)), ("many", layout.threads, layout.grid)):
        folder = lay_out(program, random_network(seed), place)
        arguments = f"-p net.params {flags.format(threads, *grid)}"
        program.succeed(arguments, ranks=math.prod(grid), folder=folder)
        found.append(snapshot(folder / "output", ["*.npy", "*.csv"]))
    assert found[0]
    program.assert_same_files(*found)
