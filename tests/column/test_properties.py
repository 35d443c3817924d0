"""Properties that hold for any network and any data, tried on seeded random ones."""

import math
import random

from support.checkpointing import FAULTY
from support.program import dense_frames, printed_settings
from support.sample_files import npy, read_npy
from support.training import Network, TrainingTest, noise

SHRINKS = (1, 2, 4)
LAYERS = {
    "HyPerLayer": {},
    "ANNLayer": {"VThresh": -0.3, "AMin": -0.3, "AMax": 0.7},
    "LeakyIntegrator": {"integrationTime": 2.5},
    "HyPerLCALayer": {"timeConstantTau": 3.3, "VThresh": 0.1, "AMin": 0, "AShift": 0.1},
}
GRIDS = ((2, 1, 1), (1, 2, 1), (2, 2, 1), (4, 1, 1), (1, 4, 1), (2, 1, 2), (1, 2, 2))


def patch(draw, pre_shrink, post_shrink):
    """The sides of a patch that fits the two scales."""
    if pre_shrink == post_shrink:
        return {side: draw.choice((1, 3, 5)) for side in ("nxp", "nyp")}
    return {side: draw.randint(1, 3) * max(1, pre_shrink // post_shrink) for side in ("nxp", "nyp")}


def weigh(network, draw, pre, post, shrinks, **settings):
    settings |= patch(draw, shrinks[pre], shrinks[post])
    settings |= {"weightInitType": "UniformRandomWeight", "wMinInit": -0.3, "wMaxInit": 0.3}
    defaults = {"normalizeMethod": "none", "plasticityFlag": False, "writeStep": -1}
    return network.connect("HyPerConn", pre, post, **defaults | settings)


def flat_layer(network, name, nf, shrink, kind, **settings):
    network.layer(name, nf, shrink, kind, **settings)
    del network[name]["nzScale"]
    network.show(name)


def random_network(seed):
    draw = random.Random(seed)
    network, shrinks = Network((1, 16, 16), batch=2, steps=4), {}
    for index in range(draw.randint(3, 5)):
        name, kind = f"layer{index}", draw.choice(list(LAYERS)) if index else "ConstantLayer"
        earlier, shrinks[name] = list(shrinks), draw.choice(SHRINKS)
        start = {"InitVType": "UniformRandomV", "minV": -draw.random(), "maxV": draw.random()}
        start |= draw.choice(({"mirrorBCflag": True}, {"valueBC": draw.random()}, {}))
        nf = draw.randint(1, 5)
        flat_layer(network, name, nf, shrinks[name], kind, **start, **LAYERS.get(kind, {}))
        for pre in draw.sample(earlier, min(index, 2)):
            rule = {"sharedWeights": draw.random() < 0.6, "delay": draw.randint(0, 2)}
            if draw.random() < 0.5:
                rule |= {"plasticityFlag": True, "weightUpdatePeriod": 1, "dWMax": 0.01}
                rule["normalizeMethod"] = draw.choice(("none", "normalizeL2"))
            weigh(network, draw, pre, name, shrinks, **rule)
    # Seeds are handed out in the order of the groups, and pv.params puts the layers first.
    network.groups = dict(sorted(network.groups.items(), key=lambda it: "Conn" in it[1][0]))
    return network


class Properties(TrainingTest):
    def run_quickly(self, network, place):
        folder = self.lay_out(network, place)
        self.succeed("-p net.params -t 1", program=FAULTY, folder=folder)
        return folder

    def activity(self, folder, name):
        return [value for frame in dense_frames(folder / f"{name}.pvp") for value in frame]

    def test_printed_params_make_the_same_column(self):
        for seed in range(8):
            with self.subTest(seed=seed):
                network = random_network(seed)
                folder = self.run_quickly(network, str(seed))
                first = (folder / "output").rename(folder / "first")
                (folder / "last").rename(first / "last")
                self.succeed("-p first/pv.params -t 1", program=FAULTY, folder=folder)
                again = folder / "output"
                assert printed_settings(first / "pv.params") == printed_settings(
                    again / "pv.params"
                )
                for name in network.shapes:
                    assert self.activity(again, name) == self.activity(first, name)

    def test_a_layout_changes_no_value(self):
        for seed, grid in enumerate(GRIDS):
            with self.subTest(seed=seed, grid=grid):
                network = random_network(100 + seed)
                folder = self.run_quickly(network, str(seed))
                flags = "-p net.params -t 1 -o grid -columns {} -rows {} -batchwidth {}"
                ranks = math.prod(grid)
                self.succeed(flags.format(*grid), ranks=ranks, program=FAULTY, folder=folder)
                for name in network.shapes:
                    expected = self.activity(folder / "output", name)
                    assert self.activity(folder / "grid", name) == expected

    def test_a_transpose_is_the_adjoint(self):
        for seed in range(24):
            draw, network = random.Random(seed), Network((1, 8, 12), batch=1)
            shrinks = dict.fromkeys(("x", "back"), draw.choice(SHRINKS))
            shrinks |= dict.fromkeys(("y", "forth"), draw.choice(SHRINKS))
            for source, result in (("x", "back"), ("y", "forth")):
                nf, shrink = draw.randint(1, 19), shrinks[source]
                start = {"InitVType": "UniformRandomV", "minV": -1, "maxV": 1, "phase": 0}
                flat_layer(network, source, nf, shrink, "ConstantLayer", **start)
                flat_layer(network, result, nf, shrink, "HyPerLayer")
            original = weigh(network, draw, "x", "forth", shrinks, sharedWeights=seed % 2 == 0)
            network.connect("TransposeConn", "y", "back", originalConnName=original, writeStep=-1)
            output = self.run_quickly(network, str(seed)) / "output"
            left, right = (
                [a * b for a, b in zip(*(self.activity(output, n) for n in pair), strict=True)]
                for pair in (("forth", "y"), ("x", "back"))
            )
            size = sum(map(abs, left))
            assert abs(sum(left) - sum(right)) < 1e-05 * size, network.text()

    def test_arrays_survive_the_way_through_a_pvp_file(self):
        for seed, flags in enumerate(("", "--sparse") * 3):
            draw = random.Random(seed)
            shape = tuple(draw.randint(2, 5) for _ in range(4))
            values = [value * (value > -0.2) for value in noise(seed, math.prod(shape))]
            self.write(f"{seed}.npy", npy(values, shape, "<f8"))
            self.succeed(f"convert {seed}.npy {seed}.pvp {flags}")
            self.succeed(f"convert {seed}.pvp {seed}-back.npy")
            self.succeed(f"convert {seed}-back.npy {seed}-back.pvp {flags}")
            found_shape, found = read_npy(self.folder / f"{seed}-back.npy")
            assert (found_shape[-3:], found) == (shape[-3:], values)
            first, second = (self.folder / f"{seed}{end}.pvp" for end in ("", "-back"))
            assert first.read_bytes() == second.read_bytes()
