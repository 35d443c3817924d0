"""Convolutions of every geometry, forward and transposed."""

from support.torch_cases import case
from support.training import Network


def chain(size, *links, batch=2, features=3, **shared):
    """A link is a layer's features and size, and its connection's settings. It is transposed if it
    enlarges. A first convolution of side 1 makes all the others pass their gradients on."""
    network = Network(size, batch, steps=3)
    network.samples("input", 2, count=5)
    network.layer("layer0", features, activation="tanh", **shared)
    network.conv("input", "layer0", nxp=1, nyp=1, nzp=1)
    names = [*(f"layer{i}" for i in range(len(links))), "output"]
    for pre, post, (nf, shape, settings) in zip(names, names[1:], links, strict=False):
        network.layer(post, nf, shape, activation="tanh", **shared)
        enlarges = shape > network.shapes[pre][:3]
        (network.transposed if enlarges else network.conv)(pre, post, **settings)
    network.samples("target", *links[-1][:2], count=5)
    network.train(learningRate=0.2, momentum=0.5)
    return network


@case(4, "-columns 2 -planes 2")
def padding_with_a_stride():
    return chain(
        (8, 9, 12),
        (9, (4, 5, 6), {"stride": 2, "padding": 1}),
        (4, (2, 5, 3), {"strideX": 3, "nxp": 5, "paddingX": 3, "paddingZ": 0}),
    )


@case(3, "-rows 3")
def sizes_that_do_not_divide():
    return chain(
        (7, 11, 15),
        (17, (3, 5, 7), {"maxPoolSize": 2}),
        (5, (2, 3, 4), {"stride": 2}),
        (3, (2, 1, 1), {"maxPoolSizeY": 2, "maxPoolSizeX": 3}),
    )


@case(4, "-rows 2 -batchwidth 2")
def dilated_kernels():
    return chain(
        (5, 8, 9),
        (4, (5, 8, 9), {"dilation": 2}),
        (6, (5, 4, 2), {"dilationY": 3, "strideY": 2, "dilationX": 2, "maxPoolSizeX": 4}),
    )


@case(4, "-columns 2 -rows 2")
def periodic_convolutions():
    return chain(
        (4, 8, 12),
        (5, (2, 4, 6), {"maxPoolSize": 2}),
        (4, (1, 2, 3), {"stride": 2, "padding": 1}),
        (3, (1, 2, 3), {"nxp": 5, "dilationY": 2}),
        periodicBCflag=True,
    )


@case(5, "-columns 5")
def even_kernels():
    return chain(
        (4, 6, 8),
        (5, (4, 6, 8), {"nxp": 4, "nyp": 2}),
        (4, (2, 3, 4), {"nxp": 2, "nyp": 4, "nzp": 1, "stride": 2}),
    )


@case(6, "-rows 2 -planes 3")
def transposed_convolutions():
    return chain(
        (6, 8, 12),
        (9, (1, 2, 2), {"stride": 3, "maxPoolSizeX": 2, "maxPoolSizeZ": 2, "paddingY": 0}),
        (5, (2, 4, 4), {"stride": 2, "nxp": 2, "nyp": 4}),
        (3, (3, 8, 12), {"stride": 2, "padding": 1, "strideX": 3, "dilationX": 2, "paddingX": 2}),
    )


@case(2, "-columns 2")
def flat_convolutions():
    return chain(
        (1, 12, 16),
        (20, (1, 6, 8), {"nzp": 1, "maxPoolSize": 2, "padding": 1}),
        (6, (1, 3, 4), {"nzp": 1, "nxp": 5, "nyp": 5, "maxPoolSize": 2}),
        (2, (1, 6, 8), {"nzp": 1, "stride": 2, "padding": 1}),
    )


@case(4, "-columns 2 -rows 2")
def transposed_convolution_of_the_input():
    network = Network((2, 6, 8), steps=3)
    network.samples("input", 3, 2, count=5, periodicBCflag=True)
    network.layer("output", 2, activation="tanh")
    network.transposed("input", "output", stride=2, nxp=4, nzp=2)
    network.samples("target", 2, count=5)
    network.train(learningRate=0.2, momentum=0.5)
    return network
