"""Activations and normalisations."""

from support.torch_cases import case
from support.training import Network


def chain(*layers, size=(3, 4, 6), batch=2, **trainer):
    """Each layer, given by its settings, follows a small convolution. The last is the output."""
    network = Network(size, batch, steps=3)
    network.samples("input", 2, count=5)
    names = ["input", *(f"layer{i}" for i in range(1, len(layers))), "output"]
    for pre, name, settings in zip(names, names[1:], layers, strict=False):
        network.layer(name, **settings)
        if settings.get("shrink", 1):
            network.conv(pre, name, nzp=1, nyp=1)
        else:
            network.dense(pre, name)
    network.samples("target", layers[-1]["nf"], layers[-1].get("shrink", 1), count=5)
    network.train(**{"learningRate": 0.2, "momentum": 0.5, **trainer})
    return network


@case(2, "-columns 2")
def plain_activations():
    return chain(
        {"nf": 9, "activation": "leakyRelu", "outputScale": -1.5},
        {"nf": 5, "activation": "tanh", "outputScale": 2},
        {"nf": 17, "activation": "relu"},
        {"nf": 4, "activation": "leakyRelu", "negativeSlope": -0.5},
        {"nf": 3, "activation": "sigmoid", "outputScale": 1.2},
    )
