"""The statistics of dropout and of the initial weights. Bounds are four standard errors or more."""

import itertools
import math
import statistics

from pytest import approx

from support.training import Network, TrainingTest, exported, shown


class Dropout(TrainingTest):
    def test_share_scale_and_independence(self):
        rate, size = 0.3, 8 * 8 * 8 * 4
        network = Network((8, 8, 8), batch=2, steps=2)
        network.samples("target", 4)
        network.arrays["target"] = ((2, 8, 8, 8, 4), [7] * 2 * size)
        for name in ("first", "second"):
            network.layer(name, 4, dropoutRate=rate)
            network.connect("IdentConn", "target", name)
        network.layer("output", 4)
        for name in ("first", "second"):
            network.conv(name, "output")
        network.train()
        network.show("first", "second")
        folder = self.run_network(network)

        values = shown(folder, "first") + shown(folder, "second")
        self.assert_close(sorted(set(values)), [0, 10])
        # One for each layer, step and batch element.
        masks = [[v == 0 for v in values[at : at + size]] for at in range(0, 8 * size, size)]
        for mask in masks:
            assert sum(mask) / size == approx(rate, abs=0.041)
        for one, other in itertools.combinations(masks, 2):
            both = sum(a and b for a, b in zip(one, other, strict=True))
            assert both / size == approx(rate**2, abs=0.026)


class InitialWeights(TrainingTest):
    FANS = {  # in and out
        "input_a_W": (27 * 8, 27 * 40),
        "a_b_W": (15 * 40, 15 * 16),
        "b_hidden_W": (8 * 16, 90),
        "hidden_output_W": (90, 200),
    }

    def draw(self, **settings):
        network = Network((4, 8, 16))
        network.samples("input", 8)
        network.samples("target", 200, None)
        for name, nf, shrink in (("a", 40, 2), ("b", 16, 4), ("hidden", 90, None)):
            network.layer(name, nf, shrink)
        network.layer("output", 200, None)
        network.connect("Conv3DConn", "input", "a", maxPoolSize=2, **settings)
        network.connect("Conv3DConn", "a", "b", stride=2, nxp=5, nzp=1, **settings)
        network.connect("DenseConn", "b", "hidden", **settings)
        network.connect("DenseConn", "hidden", "output", **settings)
        network.train(learningRate=0)
        arrays = exported(self.run_network(network))
        assert arrays["input_a_bias"] == ((40,), [0] * 40)
        return {name: values for name, (_, values) in arrays.items()}

    def assert_spread(self, values, deviation, limit):
        assert statistics.fmean(values) / deviation == approx(0, abs=0.045)
        assert statistics.pstdev(values) / deviation == approx(1, abs=0.03)
        for extreme in (max(values), -min(values)):
            assert 0.98 < extreme / limit < 1.000001, extreme / limit

    def test_glorot_is_the_default(self):
        weights = self.draw()
        for name, fans in self.FANS.items():
            with self.subTest(name):
                limit = math.sqrt(6 / sum(fans))
                self.assert_spread(weights[name], limit / math.sqrt(3), limit)

    def test_he_is_cut_off_at_two_deviations(self):
        weights = self.draw(weightInitType="HeNormalWeight")
        for name, (fan_in, _) in self.FANS.items():
            with self.subTest(name):
                deviation = math.sqrt(2 / fan_in)
                self.assert_spread(weights[name], deviation, 2 * deviation / 0.87962566)
