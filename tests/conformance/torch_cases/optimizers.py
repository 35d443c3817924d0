"""Optimisers, schedules, and the products of DenseConn."""

from support.torch_cases import case
from support.training import Network


def perceptron(size=(2, 3, 4), features=2, hidden=7, batch=2, steps=6, **trainer):
    network = Network(size, batch, steps)
    network.samples("input", features, count=5)
    network.samples("target", 3, None, count=5)
    network.layer("block", features, activation="tanh")
    network.layer("hidden", hidden, None, activation="tanh")
    network.layer("output", 3, None)
    network.conv("input", "block", nzp=1, nyp=1, nxp=1)
    network.dense("block", "hidden")
    network.dense("hidden", "output")
    network.train(**{"learningRate": 0.05, **trainer})
    return network


@case(3, "-rows 3")
def adamw_with_a_cosine():
    return perceptron(
        optimizer="adamw", weightDecay=0.5, schedule="cosine", scheduleSteps=6, finalRate=0.01
    )


@case(2, "-batchwidth 2")
def clipping_with_a_polynomial():
    """Only some of the steps exceed the norm."""
    return perceptron(
        maxGradientNorm=1, weightDecay=0.1, schedule="polynomial", scheduleSteps=5, decayPower=0.9
    )


@case(2, "-planes 2")
def accumulation_with_clipping():
    return perceptron(steps=7, optimizer="adam", accumulationSteps=3, maxGradientNorm=0.1)


@case(4, "-columns 2 -batchwidth 2")
def dense_in_stripes_over_a_large_batch():
    network = perceptron((3, 7, 11), 5, batch=70, steps=2)
    network["block_hidden"]["channelCode"] = 1
    network.dense("block", "output")
    return network


@case(2, "-columns 2")
def dense_onto_many_features():
    return perceptron((1, 1, 2), 3, hidden=401, batch=3, steps=2, learningRate=0.01)
