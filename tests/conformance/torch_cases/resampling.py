"""Upsampling, pools and concatenation."""

from support.torch_cases import case
from support.training import Network


def resampled(size, *steps, **first):
    """Each step is the size that it leads to, and its settings. A convolution comes first."""
    network = Network(size, steps=3)
    network.samples("input", 2, count=5)
    names = [*(f"layer{i}" for i in range(len(steps))), "output"]
    network.layer(names[0], 5, activation="tanh", **first)
    network.conv("input", names[0], nzp=1, nyp=1, nxp=1)
    for pre, name, (to, settings) in zip(names, names[1:], steps, strict=False):
        network.layer(name, 5, to)
        network.connect("ResampleConn", pre, name, **settings)
    network.samples("target", 5, steps[-1][0], count=5)
    network.train(learningRate=0.5, momentum=0.5)
    return network


@case(3, "-columns 3")
def upsampling():
    return resampled(
        (2, 3, 4),
        ((4, 6, 8), {"method": "linear"}),
        ((3, 7, 11), {"method": "nearest"}),
        ((5, 4, 9), {"method": "linear", "alignCorners": True}),
        ((2, 3, 4), {"method": "linear"}),
    )


@case(4, "-planes 2 -rows 2")
def pools_with_padding():
    padded = {"window": 3, "stride": 2, "padding": 1}
    return resampled(
        (9, 14, 11),
        ((5, 7, 6), {"method": "max", **padded}),
        ((5, 7, 6), {"method": "average", **padded, "stride": 1, "countPadding": False}),
        ((3, 4, 4), {"method": "average", **padded}),  # along x the last window is cut short
        ((1, 2, 2), {"method": "max", "window": 2}),
    )


@case(2, "-rows 2")
def adaptive_and_periodic_pools():
    return resampled(
        (1, 10, 14),
        ((1, 5, 7), {"method": "max", "window": 3, "stride": 2, "padding": 1}),
        ((1, 4, 5), {"method": "average"}),
        ((1, 3, 2), {"method": "max"}),
        periodicBCflag=True,
    )


@case(2, "-planes 2")
def concatenation():
    network = Network((2, 3, 4), steps=3)
    network.samples("input", 2, count=5)
    for name, features in (("first", 3), ("second", 9)):
        network.layer(name, features, activation="tanh")
        network.conv("input", name, nzp=1, nyp=1, nxp=1)
    network.layer("output", 14)
    for pre, offset in (("first", 0), ("input", 3), ("second", 5)):
        network.connect("IdentConn", pre, "output", featureOffset=offset)
    network.samples("target", 14, count=5)
    network.train(learningRate=0.5)
    return network
