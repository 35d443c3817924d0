"""Pooling and unpooling against their definitions, on small integers, which tie and sum exactly."""

import itertools
import math
import random

from pytest import approx

from support.groups import BATCH, BROADCAST, NX, NY, column, conn, group, shaped
from support.program import ProgramTest, dense_frames, printed_settings
from support.sample_files import dense_pvp

LAYOUTS = {"-t 3": 1, "-t 1 -rows 2 -columns 2": 4}


def sides(scale):
    return (1, 1) if scale is BROADCAST else (int(NX * scale), int(NY * scale))


def axis(pre, post, patch):
    """The halo, and the post neurons that each pre neuron reaches."""
    if pre >= post:
        halo = (patch - 1) * (pre // post) // 2
        heads = {x: (x - halo) // (pre // post) for x in range(-halo, pre + halo)}
    else:
        stretch = post // pre
        halo = patch // (2 * stretch)
        heads = {x: stretch * x - (patch - stretch) // 2 for x in range(-halo, pre + halo)}
    return halo, {x: range(max(0, head), min(post, head + patch)) for x, head in heads.items()}


class Pooling:
    """A source, its pooling with indices, and the unpooling of other values."""

    def __init__(self, name, kind, nf, scales, patch, sparse=False, start=None):
        self.name, self.kind, self.nf, self.scales, self.patch = name, kind, nf, scales, patch
        self.sparse, self.start = sparse, start
        self.pre, self.post = map(sides, scales)
        (self.hx, self.xs), (self.hy, self.ys) = map(axis, self.pre, self.post, patch)
        draw = random.Random(name)
        choices = [-2, -1, 0, 0, 0, 0, 0, 0, 2] if sparse else range(-4, 3)
        self.source, self.sent = (
            [draw.choices(choices, k=nx * ny * nf) for _ in range(BATCH)]
            for nx, ny in (self.pre, self.post)
        )

    def write(self, test):
        """With `start`, unpooling comes so early that it finds the index layer's initial V."""
        name = self.name
        large, small = (shaped(scale, self.nf) for scale in self.scales)
        test.write(f"{name}In.pvp", dense_pvp(self.source, *self.pre, self.nf))
        test.write(f"{name}Sent.pvp", dense_pvp(self.sent, *self.post, self.nf))
        source = {"inputPath": f"{name}In.pvp", "sparseLayer": self.sparse, **large}
        sent = {"inputPath": f"{name}Sent.pvp", **small}
        pool = {"pvpatchAccumulateType": f"{self.kind}pooling", "needPostIndexLayer": True}
        pool.update(nxp=self.patch[0], nyp=self.patch[1], postIndexLayerName=f"{name}Index")
        return (
            group("PvpLayer", f"{name}In", displayPeriod=0, writeStep=-1, **source)
            + group("PvpLayer", f"{name}Sent", displayPeriod=0, writeStep=-1, **sent)
            + group("PoolingIndexLayer", f"{name}Index", phase=1, valueV=self.start or 0, **small)
            + group("HyPerLayer", f"{name}Out", phase=1, **small)
            + group("HyPerLayer", f"{name}Back", phase=1 if self.start else 2, **large)
            + conn("PoolingConn", f"{name}In", f"{name}Out", name, **pool)
            + conn("TransposePoolingConn", f"{name}Sent", f"{name}Back", originalConnName=name)
        )

    def windows(self):
        """For each post neuron, its pre neurons in order: extended index, and index or None."""
        (nx, ny), nf = self.pre, self.nf
        found = [[] for _ in self.sent[0]]
        for extended, (y, x, f) in enumerate(itertools.product(self.ys, self.xs, range(nf))):
            inside = (y * nx + x) * nf + f if 0 <= x < nx and 0 <= y < ny else None
            for j, i in itertools.product(self.ys[y], self.xs[x]):
                found[(j * self.post[0] + i) * nf + f].append((extended, inside))
        return found

    def expected(self, source, sent):
        out, indices, back = [], [], [0] * len(source)
        windows = self.windows()
        places = dict(itertools.chain(*windows))
        for window, value in zip(windows, sent, strict=True):
            values = [(0 if at is None else source[at], index) for index, at in window]
            if self.kind == "max":
                best, index = max((v for v in values if v[0] or not self.sparse), default=(0, -1))
                at = places.get(self.start or index)
                if at is not None and abs(value) > abs(back[at]):
                    back[at] = value
            else:
                is_mean = self.kind == "avg"
                best, index = sum(v for v, _ in values) / (len(window) if is_mean else 1), -1
                for at in (at for _, at in window if at is not None):
                    back[at] += value / (math.prod(self.patch) if is_mean else 1)
            out.append(best)
            indices.append(index)
        return {"Out": out, "Index": indices, "Back": back}


def poolings():
    geometries = [
        ((1, 0.5), (1, 1)),
        ((1, 0.25), (3, 2)),
        ((0.5, 0.5), (3, 5)),
        ((0.25, 0.5), (4, 6)),
        ((1, BROADCAST), (1, 1)),
        ((BROADCAST, 0.5), sides(0.5)),
        ((BROADCAST, BROADCAST), (1, 1)),
    ]
    features = itertools.cycle((1, 3, 2, 19, 5))
    rules = (("max", False), ("max", True), ("sum", False), ("avg", False))
    cases = [
        Pooling(f"P{number}", kind, next(features), scales, patch, sparse)
        for number, ((scales, patch), (kind, sparse)) in enumerate(
            itertools.product(geometries, rules)
        )
    ]
    return [*cases, Pooling("Early", "max", 2, (1, 0.5), (1, 1), start=201)]


class Definitions(ProgramTest):
    def test_every_kind_and_geometry_on_threads_and_ranks(self):
        cases = poolings()
        self.write("p.params", column() + "".join(case.write(self) for case in cases))
        expected = {
            (case.name + layer, element): values
            for case in cases
            for element in range(BATCH)
            for layer, values in case.expected(case.source[element], case.sent[element]).items()
        }
        for flags, ranks in LAYOUTS.items():
            self.succeed(f"-p p.params {flags}", ranks=ranks)
            for (layer, element), values in expected.items():
                found = dense_frames(self.folder / f"output/{layer}.pvp")[BATCH + element]
                error = max(abs(a - b) for a, b in zip(found, values, strict=True))
                assert error < 1e-06, f"{layer}[{element}] with {flags}"


def small_network(post=None, index=None, **pool):
    pool = {"pvpatchAccumulateType": "maxpooling", "nxp": 1, "nyp": 1, **pool}
    pool = {"needPostIndexLayer": True, "postIndexLayerName": "Index", **pool}
    return (
        group("ConstantLayer", "In", InitVType="UniformRandomV", nf=2)
        + group("HyPerLayer", "Out", phase=1, **shaped(0.5, 2), **post or {})
        + group("PoolingIndexLayer", "Index", phase=1, **{**shaped(0.5, 2), **(index or {})})
        + conn("PoolingConn", "In", "Out", "Pool", **pool)
    )


class Settings(ProgramTest):
    def run_network(self, network, steps=1, flags=""):
        self.write("p.params", column(steps, randomSeed=12345678) + network)
        self.succeed(f"-p p.params -t 1 {flags}")
        return [dense_frames(self.folder / f"output/{name}.pvp")[-1] for name in ("Out", "Index")]

    def test_it_adds_to_its_channel(self):
        other = group("ConstantLayer", "Other", valueV=8, **shaped(0.5, 2))
        out, _ = self.run_network(small_network())
        added, _ = self.run_network(conn("IdentConn", "Other", "Out") + small_network() + other)
        for alone, both in zip(out, added, strict=True):
            assert both == approx(alone + 8, abs=5e-6)

    def test_indices_come_from_a_channel_that_the_layer_ignores(self):
        _, indices = self.run_network(small_network())
        assert self.run_network(small_network(channelCode=2)) == [[0] * 64, indices]

    def test_a_resume_keeps_the_indices_of_a_resting_layer(self):
        self.write("clock.pvp", dense_pvp([[0] * NX * NY] * 4, NX, NY, 1))
        network = group("PvpLayer", "Clock", inputPath="clock.pvp", displayPeriod=3)
        network += small_network(post={"triggerLayerName": "Clock"})
        before = self.run_network(network, 4)
        assert min(before[1]) >= 0
        assert self.run_network(network, 5, "-c last") == before

    def test_there_is_no_winner_before_the_first_pooling(self):
        late = "--set Out.phase=2"
        assert self.run_network(small_network(), flags=late)[1] == [-1] * 64
        assert "has the index 0" in self.succeed(f"-p p.params -t 1 {late}")
        assert "has the index 0" not in self.succeed("-p p.params -t 1")

    def test_the_kind_is_printed_as_given(self):
        self.run_network(small_network(pvpatchAccumulateType="Max_Pooling"))
        printed = printed_settings(self.folder / "output/pv.params")
        assert printed["Pool.pvpatchAccumulateType"] == "Max_Pooling"

    def test_refusals(self):
        back = group("HyPerLayer", "Back", nf=2)
        unpool = back + conn("TransposePoolingConn", "Out", "Back", originalConnName="Pool")
        for network, words in (
            (small_network(pvpatchAccumulateType="ma"), ["Pool", "pvpatchAccumulateType"]),
            (small_network(postIndexLayerName="Out"), ["Pool", "needs a PoolingIndexLayer"]),
            (small_network(index={"nf": 3}), ["Pool", "postIndexLayerName", "8 x 4 x 3"]),
            (small_network(needPostIndexLayer=False) + unpool, ["Out_Back", "needPostIndexLayer"]),
            (small_network() + unpool.replace("nf = 2", "nf = 1"), ["Out_Back", "16 x 8 x 1"]),
            (small_network() + unpool.replace('"Pool"', '"Out_Back"'), ["needs a PoolingConn"]),
        ):
            with self.subTest(words):
                self.write("p.params", column() + network)
                self.refuse("-p p.params -n", *words)
