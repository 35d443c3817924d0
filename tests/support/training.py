"""Builds small networks for the tests of training, and reads what their runs leave."""

import csv
import json
import math
import random

import numpy as np

from support.program import ProgramTest, dense_frames
from support.sample_files import npy, read_npy

CHECKPOINTS = {
    "checkpointWrite": True,
    "checkpointWriteDir": "checkpoints",
    "checkpointWriteTriggerMode": "step",
    "checkpointWriteStepInterval": 3,
}


def noise(seed, count, size=1):
    """Uniform in (-size, size), and exact as float32."""
    draw = random.Random(seed).uniform
    return as_floats([draw(-size, size) for _ in range(count)])


def as_floats(values):
    return np.asarray(values, np.float32).tolist()


class Network:
    """A column whose groups can be changed by name: `network["column"]["stopTime"] = 3`.

    A layer's `shrink` is how many times smaller than the column it is; None makes it broadcast,
    and a tuple is its size along z, y and x.
    """

    def __init__(self, size=(4, 4, 4), batch=2, steps=1):
        self.size, self.groups, self.shapes, self.arrays = size, {}, {}, {}
        self.add("HyPerCol", "column", **dict(zip(("nz", "ny", "nx"), size, strict=True)))
        self["column"].update(nbatch=batch, stopTime=steps, randomSeed=12345678)
        self["column"].update(outputPath="output", lastCheckpointDir="last")

    def __getitem__(self, name):
        return self.groups[name][1]

    def add(self, kind, name, **settings):
        self.groups[name] = (kind, settings)

    def array(self, name, shape, size=1):
        self.arrays[name] = (shape, noise(name, math.prod(shape), size))
        return f"{name}.npy"

    def layer(self, name, nf, shrink=1, kind="ActivationLayer", **settings):
        if shrink:
            size = shrink if isinstance(shrink, tuple) else [int(n / shrink) for n in self.size]
            place = {f"n{a}Scale": n / m for a, n, m in zip("zyx", size, self.size, strict=True)}
            self.shapes[name] = (*size, nf)
        else:
            place = {"broadcastFlag": True}
            self.shapes[name] = (nf,)
        self.add(kind, name, nf=nf, phase=len(self.shapes), writeStep=-1, **place)
        self[name].update(settings)

    def samples(self, name, nf, shrink=1, count=2, validation=0, **settings):
        self.layer(name, nf, shrink, "NpyLayer", phase=0, **settings)
        self[name]["inputPath"] = self.array(name, (count, *self.shapes[name]))
        if validation:
            shape = (validation, *self.shapes[name])
            self[name]["validationPath"] = self.array(f"{name}Validation", shape)

    def labels(self, name, numbers, shrink=1, count=2, **settings):
        """Samples with one feature, which holds a random one of the numbers."""
        self.samples(name, 1, shrink, count, **settings)
        shape, values = self.arrays[name]
        self.arrays[name] = (shape, [numbers[int((v + 1) / 2 * len(numbers))] for v in values])

    def connect(self, kind, pre, post, **settings):
        name = f"{pre}_{post}"
        self.add(kind, name, preLayerName=pre, postLayerName=post, channelCode=0)
        self[name].update(settings)
        return name

    def weigh(self, name, shape):
        size = math.sqrt(3 * shape[-1] / math.prod(shape))
        self[name].update(
            weightInitType="FileWeight", initWeightsFile=self.array(f"{name}_W", shape, size)
        )
        if self[name].get("useBias", True):
            features = self.shapes[self[name]["postLayerName"]][-1:]
            self[name]["initBiasFile"] = self.array(f"{name}_bias", features, 0.3)

    def conv(self, pre, post, **settings):
        kernel = (settings.get(f"n{axis}p", 3) for axis in "zyx")
        shape = (*kernel, self.shapes[pre][-1], self.shapes[post][-1])
        self.weigh(self.connect("Conv3DConn", pre, post, **settings), shape)

    def transposed(self, pre, post, **settings):
        kernel = (settings.get(f"n{axis}p", 3) for axis in "zyx")
        name = self.connect("TransposeConv3DConn", pre, post, **settings)
        self.weigh(name, (*kernel, self.shapes[post][-1], self.shapes[pre][-1]))

    def dense(self, pre, post, **settings):
        shape = (math.prod(self.shapes[pre]), self.shapes[post][-1])
        self.weigh(self.connect("DenseConn", pre, post, **settings), shape)

    def train(self, **settings):
        self.add("BackpropTrainer", "trainer", outputLayerName="output", targetLayerName="target")
        self["trainer"].update({"exportWeightsDir": "weights", **settings})

    def show(self, *names):
        for name in names:
            self[name].update(writeStep=1, initialWriteTime=1)

    def parameters(self):
        return [name for name in self.arrays if name.endswith(("_W", "_bias"))]

    def text(self):
        return "".join(
            f'{kind} "{name}" = {{\n'
            + "".join(f"    {key} = {json.dumps(value)};\n" for key, value in settings.items())
            + "};\n"
            for name, (kind, settings) in self.groups.items()
        )


def regression(steps, count=6, validation=5, batch=2, **trainer):
    """CosmoFlow's shape in small, with shuffling, dropout and a residual branch."""
    network = Network((8, 8, 12), batch, steps)
    network.samples("input", 2, 1, count, validation, shuffle=True)
    network.samples("target", 3, None, count, validation, sameSamplesAs="input")
    network.layer("block", 19, 2, activation="leakyRelu", dropoutRate=0.25)
    network.layer("joined", 19, 2, activation="tanh")
    network.layer("pooled", 19, 4)
    network.layer("hidden", 21, None, activation="leakyRelu", dropoutRate=0.5)
    network.layer("output", 3, None, activation="tanh", outputScale=1.2)
    network.conv("input", "block", maxPoolSize=2)
    network.conv("block", "joined", nzp=1)
    network.layer("skip", 19, 2, phase=network["joined"]["phase"])
    network.connect("IdentConn", "block", "skip")
    for pre, kind in (("joined", "maxpooling"), ("skip", "avgpooling")):
        network.connect("PoolingConn", pre, "pooled", pvpatchAccumulateType=kind, **window(1))
    network.dense("pooled", "hidden")
    network.dense("hidden", "output")
    network.train(**{"learningRate": 0.01, **trainer})
    network.show("hidden", "output")
    return network


def window(side):
    return {"nxp": side, "nyp": side, "nzp": side}


def lay_out(program, network, place="."):
    """Writes the params file and the arrays. Returns the folder to run in."""
    for name, (shape, values) in network.arrays.items():
        program.write(f"{place}/{name}.npy", npy(values, shape))
    return program.write(f"{place}/net.params", network.text()).parent


class TrainingTest(ProgramTest):
    lay_out = lay_out

    def run_network(self, network, place=".", flags="-t 1", ranks=1):
        folder = self.lay_out(network, place)
        self.said = self.succeed(f"-p net.params {flags}", ranks=ranks, folder=folder)
        return folder

    def assert_close(self, found, expected, tolerance=1e-5):
        """Relative to the largest expected value."""
        assert len(found) == len(expected)
        assert np.isfinite(found).all()
        assert np.abs(np.subtract(found, expected)).max() <= tolerance * np.abs(expected).max()


def logged(folder, column, name="training.csv"):
    (path,) = folder.glob(f"output/**/{name}")
    return [float(row[column]) for row in csv.DictReader(path.read_text().splitlines())]


def exported(folder):
    return {path.stem: read_npy(path) for path in folder.glob("output/**/weights/*.npy")}


def shown(folder, layer):
    """All values that a layer has written, in order."""
    return [value for frame in dense_frames(folder / f"output/{layer}.pvp") for value in frame]
