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


@case(3, "-planes 3")
def smooth_activations():
    return chain(
        {"nf": 9, "activation": "gelu", "outputScale": 3},
        {"nf": 5, "activation": "silu", "outputScale": 4},
        {"nf": 35, "activation": "softmax", "outputScale": 9},
        {"nf": 17, "activation": "geluTanh", "outputScale": 4},
        {"nf": 3, "activation": "softmax", "normalization": "instance"},
    )


@case(4, "-columns 2 -batchwidth 2")
def prelu():
    network = chain(
        {"nf": 9, "activation": "prelu", "outputScale": -1.5},
        {"nf": 5, "activation": "prelu", "sharedSlope": True, "normalization": "instance"},
        {"nf": 3, "activation": "prelu", "plasticityFlag": False},
        {"nf": 4, "activation": "prelu", "shrink": None},
        weightDecay=0.1,
        learningRate=0.05,
    )
    network["layer1"]["initSlopeFile"] = network.array("layer1_slope", (9,))
    return network


def unbiased(network):
    """A normalisation takes a bias away again, so its gradient would be mere rounding."""
    for _, settings in network.groups.values():
        if settings.pop("initBiasFile", None):
            settings["useBias"] = False
    return network


@case(4, "-rows 2 -batchwidth 2")
def batch_normalization():
    network = chain(
        {"nf": 19, "activation": "relu", "normalization": "batch", "normalizationMomentum": 0.3},
        {"nf": 3, "activation": "gelu", "normalization": "batch", "normalizationAffine": False},
        {"nf": 4, "activation": "tanh", "normalization": "batch", "plasticityFlag": False},
        {"nf": 5, "normalization": "batch", "normalizationEpsilon": 0.1, "shrink": None},
        batch=4,
        weightDecay=0.1,
    )
    for layer, nf in (("layer1", 19), ("layer3", 4)):
        for name in ("scale", "shift", "mean", "variance"):
            file = network.array(f"{layer}_{name}", (nf,))
            network[layer][f"init{name.title()}File"] = file
        shape, values = network.arrays[f"{layer}_variance"]
        network.arrays[f"{layer}_variance"] = (shape, [abs(value) for value in values])
    return unbiased(network)


@case(4, "-columns 2 -batchwidth 2")
def instance_and_group_normalization():
    return unbiased(
        chain(
            {"nf": 1, "activation": "silu", "normalization": "instance"},
            {"nf": 18, "activation": "leakyRelu", "normalization": "group", "numGroups": 3},
            {"nf": 5, "normalization": "instance", "normalizationAffine": False},
            {"nf": 6, "normalization": "group", "numGroups": 1, "shrink": None},
        )
    )


@case(2, "-rows 2")
def normalization_of_a_large_mean():
    """V is exact, and its mean is 100,000 times its deviation."""
    network = Network((3, 4, 6), steps=3)
    network.samples("input", 3, count=5)
    shape, values = network.arrays["input"]
    network.arrays["input"] = (shape, [60000 + round(128 * value) / 128 for value in values])
    network.layer("output", 3, activation="tanh", normalization="batch")
    network.connect("IdentConn", "input", "output")
    network.samples("target", 3, count=5)
    network.train(learningRate=0.5)
    return network
