"""Each differentiable type's gradient, against finite differences of the logged loss."""

import math
import random

from support.training import Network, TrainingTest, as_floats, exported, logged, window

TOLERANCE = 0.01  # of the gradient's length
GRID = "-t 1 -rows 2 -columns 2"


def stem(size=(4, 4, 4), nf=3, **settings):
    """A learning convolution, whose gradient has to pass through all that follows it."""
    network = Network(size)
    network["column"]["lastCheckpointDir"] = ""
    network.samples("input", 2)
    network.layer("stem", nf, **settings)
    network.conv("input", "stem")
    return network


def finish(network, nf, shrink=1, loss="mse"):
    network.layer("output", nf, shrink)
    network.samples("target", nf, shrink)
    network.train(learningRate=1, loss=loss)
    return network


def pointwise(kind="IdentConn", loss="mse", conn=None, **settings):
    network = finish(stem(**settings), 3, loss=loss)
    network.connect(kind, "stem", "output", **conn or {})
    return network


def clear_of_the_kink(network):
    """A difference that spans V = 0 is no slope of a ReLU. As drawn, one V is 4e-5."""
    shape, bias = network.arrays["input_stem_bias"]
    network.arrays["input_stem_bias"] = (shape, as_floats([value + 8e-4 for value in bias]))
    return network


def convolution(size, shrink, nf=5, **settings):
    network = stem(size)
    finish(network, nf, shrink).conv("stem", "output", **settings)
    return network


def pooling(kind, side, shrink=2, nf=3, size=(4, 4, 4), **settings):
    network = finish(stem(size, nf), nf, shrink)
    # A Conv3DConn's input needs a zero border, but its output may have any.
    network["stem"].update(settings)
    network.connect("PoolingConn", "stem", "output", pvpatchAccumulateType=kind, **window(side))
    return network


def dense():
    network = stem()
    network.layer("hidden", 7, None, activation="tanh")
    network.dense("stem", "hidden")
    finish(network, 3, None).dense("hidden", "output", channelCode=1)
    return network


class GradientTest(TrainingTest):
    step = 3e-5  # small, so that no maximum or ReLU changes sides

    def gradients(self, network, **options):
        """One plain step at the rate 1 subtracts them."""
        after = exported(self.run_network(network, **options))
        assert sorted(after) == sorted(network.parameters())
        return {
            name: [a - b for a, b in zip(network.arrays[name][1], values, strict=True)]
            for name, (_, values) in after.items()
        }

    def loss_with(self, network, name, values):
        original = network.arrays[name]
        network.arrays[name] = (original[0], values)
        (loss,) = logged(self.run_network(network), "loss")
        network.arrays[name] = original
        return loss

    def mismatch(self, network, name, gradient):
        """Random signs find errors across the gradient, and its own signs those along it."""
        draw = random.Random(name)
        directions = [[draw.choice((-self.step, self.step)) for _ in gradient]]
        if name.endswith("_W"):
            directions.append([math.copysign(self.step, value) for value in gradient])
        return max(self.mismatch_along(network, name, gradient, moves) for moves in directions)

    def mismatch_along(self, network, name, gradient, moves):
        values = network.arrays[name][1]
        high, low = (
            as_floats([value + sign * move for value, move in zip(values, moves, strict=True)])
            for sign in (1, -1)
        )
        measured = self.loss_with(network, name, high) - self.loss_with(network, name, low)
        predicted = sum(g * (a - b) for g, a, b in zip(gradient, high, low, strict=True))
        return abs(measured - predicted) / (2 * self.step * math.hypot(*gradient))

    def check(self, network, on_grid=False):
        gradients = self.gradients(network)
        for name, gradient in gradients.items():
            assert self.mismatch(network, name, gradient) < TOLERANCE, name
        if on_grid:
            for name, gradient in self.gradients(network, flags=GRID, ranks=4).items():
                self.assert_close(gradient, gradients[name], 1e-4)


class TheCheckItself(GradientTest):
    def test_it_notices_wrong_gradients(self):
        network = clear_of_the_kink(pointwise(activation="leakyRelu"))
        right = self.gradients(network)["input_stem_W"]
        assert self.mismatch(network, "input_stem_W", right) < TOLERANCE
        other_slope = pointwise(activation="leakyRelu", negativeSlope=0.2)
        for wrong in (
            [1.1 * value for value in right],
            right[::-1],
            [0] * 6 + right[6:],
            self.gradients(other_slope)["input_stem_W"],
        ):
            assert self.mismatch(network, "input_stem_W", wrong) > TOLERANCE


class Layers(GradientTest):
    def test_activations_with_a_scale(self):
        for activation in ("linear", "relu", "leakyRelu", "tanh", "sigmoid"):
            with self.subTest(activation):
                network = pointwise(activation=activation, outputScale=-1.5)
                self.check(clear_of_the_kink(network))

    def test_dropout(self):
        self.check(pointwise(activation="tanh", dropoutRate=0.4), on_grid=True)

    def test_mean_absolute_error(self):
        self.check(pointwise(loss="mae"))


class Connections(GradientTest):
    def test_rescale_on_the_inhibitory_channel(self):
        self.check(pointwise("RescaleConn", conn={"scale": 0.7, "channelCode": 1}))

    def test_a_layer_that_feeds_two(self):
        network = stem(activation="tanh")
        network.layer("inner", 3, activation="sigmoid")
        network.conv("stem", "inner", useBias=False)
        finish(network, 3).connect("IdentConn", "stem", "output")
        network.connect("IdentConn", "inner", "output", channelCode=1)
        self.check(network)

    def test_dense_from_a_volume_and_from_a_broadcast_layer(self):
        self.step = 2e-4  # all is smooth, and six outputs average little rounding away
        self.check(dense(), on_grid=True)


class Convolutions(GradientTest):
    def test_an_uneven_kernel_on_the_inhibitory_channel(self):
        self.check(convolution((2, 4, 6), 1, nxp=5, nyp=1, channelCode=1))

    def test_stride(self):
        self.check(convolution((4, 4, 8), 2, stride=2), on_grid=True)

    def test_pool_of_two(self):
        self.check(convolution((4, 4, 4), 2, maxPoolSize=2))

    def test_pool_of_two_over_incomplete_blocks(self):
        self.check(convolution((6, 8, 12), 2, nf=17, maxPoolSize=2))

    def test_pool_of_three(self):
        self.check(convolution((3, 6, 6), 3, maxPoolSize=3))

    def test_stride_and_pool(self):
        self.check(convolution((4, 8, 8), 4, stride=2, maxPoolSize=2, nzp=5))


class Pooling(GradientTest):
    KINDS = ("maxpooling", "sumpooling", "avgpooling")

    def test_blocks(self):
        for kind in self.KINDS:
            with self.subTest(kind):
                self.check(pooling(kind, 1))

    def test_overlapping_windows(self):
        for kind in self.KINDS:
            with self.subTest(kind):
                self.check(pooling(kind, 3, shrink=1, valueBC=0.25))

    def test_mirrored_border(self):
        for kind in self.KINDS:
            with self.subTest(kind):
                self.check(pooling(kind, 3, mirrorBCflag=True), on_grid=kind == "avgpooling")

    def test_onto_a_larger_layer(self):
        self.check(pooling("avgpooling", 4, shrink=0.5))

    def test_more_features_than_a_few_vectors_hold(self):
        self.step = 1e-5  # among so many maxima some are nearly tied
        self.check(pooling("maxpooling", 1, nf=67, size=(2, 2, 4)))

    def test_into_and_out_of_a_broadcast_layer(self):
        for kind in ("maxpooling", "avgpooling"):
            with self.subTest(kind):
                network = stem()
                network.layer("whole", 3, None)
                finish(network, 3)
                for pre, post, side in (("stem", "whole", 1), ("whole", "output", 4)):
                    settings = {"pvpatchAccumulateType": kind, **window(side)}
                    network.connect("PoolingConn", pre, post, **settings)
                self.check(network, on_grid=kind == "maxpooling")
