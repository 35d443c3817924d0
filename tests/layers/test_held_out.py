"""validationShare divides a data set: each sample is in exactly one of the two parts."""

import numpy as np
import pytest

from support.training import Network, lay_out, logged, shown


def counting(count, share, **settings):
    """Sample n has the target 2^n, and the output stays 0."""
    network = Network((1, 1, 1), batch=1, steps=100)
    network.samples("input", 1, None, count, validationShare=share, shuffle=True, **settings)
    network.samples("target", 1, None, count, sameSamplesAs="input")
    network.arrays["target"] = ((count, 1), [2.0**n for n in range(count)])
    network.layer("output", 1, None, outputScale=0)
    network.dense("input", "output")
    network.train(maxEpochs=1, loss="mae")
    network.show("target")
    return network


@pytest.mark.parametrize(("count", "share", "held"), [(20, 0.25, 5), (2, 0.01, 1), (7, 0.99, 6)])
def test_each_sample_is_in_one_part(program, count, share, held):
    lay_out(program, counting(count, share))
    program.succeed("-p net.params")
    trained = sorted(np.log2(shown(program.folder, "target")))
    rest = [n for n in range(count) if n not in trained]
    assert (len(trained), len(rest)) == (count - held, held)
    assert all(run * count // held <= n < (run + 1) * count // held for run, n in enumerate(rest))
    (error,) = logged(program.folder, "mae", "validation.csv")
    assert error == pytest.approx(np.mean(np.exp2(rest)), rel=1e-7)


def test_what_cannot_be_held_out(program):
    lay_out(program, counting(1, 0.5))
    program.refuse("-p net.params", "one sample")
    lay_out(program, counting(4, 0.5, validation=2))
    program.refuse("-p net.params", "not both")
