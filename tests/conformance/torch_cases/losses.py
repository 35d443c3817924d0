"""The losses, with each kind of target."""

from support.torch_cases import case
from support.training import Network, as_floats


def classifier(loss, classes, activation="softmax", shrink=1, numbers=None, output=(), **trainer):
    """Without `numbers` the target holds shares."""
    network = Network((2, 4, 6), batch=2, steps=3)
    network.samples("input", 2, count=5)
    network.layer("output", classes, shrink, activation=activation, **dict(output))
    (network.conv if shrink else network.dense)("input", "output")
    if numbers:
        network.labels("target", numbers, shrink, count=5)
    else:
        network.samples("target", classes, shrink, count=5)
        shape, values = network.arrays["target"]
        network.arrays["target"] = (shape, as_floats([abs(value) for value in values]))
    network.train(loss=loss, learningRate=0.5, **trainer)
    return network


@case()
def mean_absolute_error():
    return classifier("mae", 3, "tanh")


@case(2, "-columns 2")
def weighted_cross_entropy():
    options = {"classWeights": [0.5, 2, 1], "ignoreLabel": 255}
    return classifier("crossEntropy", 3, numbers=(0, 1, 2, 255), **options)


@case()
def cross_entropy_of_shares():
    return classifier("crossEntropy", 3, classWeights=[0.5, 2, 1])


@case(2, "-batchwidth 2")
def cross_entropy_of_many_classes():
    output = {"normalization": "group", "numGroups": 1}
    return classifier("crossEntropy", 37, shrink=None, numbers=range(37), output=output)


@case()
def dice_of_shares():
    return classifier("dice", 2)


@case(4, "-rows 2 -batchwidth 2")
def weighted_dice_and_cross_entropy():
    options = {"classWeights": [0.5, 2, 1, 3], "ignoreLabel": -1}
    return classifier("diceCrossEntropy", 4, numbers=(-1, 0, 1, 3), **options)


@case()
def binary_cross_entropy_of_shares():
    return classifier("binaryCrossEntropy", 3, "sigmoid", classWeights=[0.5, 2, 1])


@case(2, "-planes 2")
def binary_cross_entropy_of_a_mask():
    return classifier("binaryCrossEntropy", 1, "sigmoid", numbers=(0, 1, 2), ignoreLabel=2)
