"""A converted module, which predicts, learns, and is saved as a project."""

from __future__ import annotations

import math
import operator
import pathlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .._arrays import Numbers, numbers, squeezed
from .._library import Error
from .._progress import ProgressBar
from ..column import Column, Path
from .convert import convert
from .graph import INITIAL_FILES, Group, Layer, Learned, Settings, format_group, format_network
from .graph import groups as groups_before

SMALLEST_SEED = 10_000_000
# PyTorch's losses take logits, and hypercol's the shares that these activations make of them.
ACTIVATION_OF_LOSS = dict.fromkeys(["crossEntropy", "dice", "diceCrossEntropy"], "softmax")
ACTIVATION_OF_LOSS["binaryCrossEntropy"] = "sigmoid"
TRAINER_NAMES = {"lr": "learningRate", "eps": "epsilon", "ignore_index": "ignoreLabel"}


@dataclass
class Job:
    """A run of the network. Samples are by layer, with their features first."""

    last: Layer
    batch: int
    steps: int
    samples: dict[str, Numbers]
    trainer: Settings | None = None
    shuffle: bool = False


def as_array(values: Any, what: str) -> Numbers:
    if isinstance(values, Tensor):
        values = values.detach().cpu()
        values = values.float() if values.dtype == torch.bfloat16 else values
    return numbers(values, what)


def samples_for(layer: Layer, array: Numbers) -> Numbers:
    return array.reshape(len(array), -1, *(layer.size or ()))


def at_least_one(value: int, name: str) -> int:
    if operator.index(value) < 1:
        raise Error(f"{name} is {value}, but must be at least 1")
    return value


def trainer_name(name: str) -> str:
    return TRAINER_NAMES.get(name) or re.sub("_(.)", lambda match: match[1].upper(), name)


def batch_counters(module: nn.Module, output: Layer) -> dict[str, int]:
    """The num_batches_tracked of the batch normalisations that learn, by their keys."""
    keys = [
        group.learned["mean"].key.removesuffix("running_mean") + "num_batches_tracked"
        for group in groups_before(output)
        if "mean" in group.learned and group.settings["plasticityFlag"]
    ]
    state = module.state_dict()
    return {key: int(state[key]) for key in keys if key in state}


class Network:
    """What `from_torch` returns. It has copies of the module's parameters, and its axis order."""

    def __init__(self, module: nn.Module, example: Any, seed: int, options: dict[str, Any]) -> None:
        if not isinstance(module, nn.Module) or isinstance(module, torch.jit.ScriptModule):
            raise TypeError(
                f"from_torch needs an nn.Module in Python, not a {type(module).__name__}"
            )
        self._example = as_array(example, "the example").astype(np.float32, order="C")
        if self._example.ndim == 0 or self._example.size == 0:
            raise Error(f"the example must be a batch of samples, not {self._example.shape}")
        example = torch.from_numpy(self._example)
        made = convert(module, example.to(next(module.parameters(), example)))
        self._input, self._output, self._obstacles = made.input, made.output, made.obstacles
        self._input_shape, self._output_shape = made.input_shape, made.output_shape
        self._counters = batch_counters(module, self._output)
        self.seed, self.options = seed, options
        self.losses: list[float] = []  # of each step that `fit` has taken

    def __repr__(self) -> str:
        count = sum(learned.values.size for _, _, learned in self._learned())
        return f"<Network from {self._input_shape} to {self._output_shape}, {count} parameters>"

    def predict(self, x: Any, batch_size: int | None = None) -> Any:
        """As `module.eval()(x)`: a tensor for a tensor, and otherwise an array."""
        job = self._prediction(x, batch_size)
        result = np.empty((len(job.samples["Input"]), *self._output_shape), np.float32)
        for step, column in enumerate(self._steps(job)):
            part = result[step * job.batch :][: job.batch]
            part[:] = np.moveaxis(column["Output"].activity[: len(part)], -1, 1).reshape(part.shape)
        return torch.from_numpy(result) if isinstance(x, Tensor) else result

    def fit(self, x: Any, y: Any, **training: Any) -> Network:
        """Trains from the present parameters, with a new optimiser. Ctrl-C loses nothing.

        batch_size: by default the example's. A short batch is filled from the next epoch.
        epochs: 1.  shuffle: False.
        Other keywords are the BackpropTrainer's, such as `loss`, `optimizer` or `learning_rate`.
        """
        for column in self._steps(self._training(x, y, **training)):
            self.losses.append(column["Trainer"].loss)
        return self

    def copy_to(self, module: nn.Module) -> None:
        """Sets the module's parameters and running statistics to the network's."""
        state = module.state_dict()
        values = {learned.key: learned.for_torch() for _, _, learned in self._learned()}
        values |= {key: np.array(count) for key, count in self._counters.items()}
        for key, array in values.items():
            if key not in state or state[key].numel() != array.size:
                raise Error(
                    f"this is another kind of module: it has no {key} of {array.size} values"
                )
        for key, array in values.items():
            state[key].copy_(torch.from_numpy(array).reshape(state[key].shape))

    def save(self, folder: Path, x: Any = None, y: Any = None, **training: Any) -> None:
        """Writes `net.params` and the weights, for `mpiexec hypercol -p net.params` in that folder.

        With `x` and `y` that run trains as `fit` would, and `load` reads its result. Otherwise it
        writes the prediction for `x`, or for the example, to output/Output.pvp.
        """
        if y is None:
            job = self._prediction(self._example if x is None else x, **training)
        else:
            job = self._training(x, y, export_weights_dir="weights", **training)
        root = pathlib.Path(folder)
        if root.exists() and any(root.iterdir()):
            raise FileExistsError(f"{root} is not empty; name a new folder")
        (root / "weights").mkdir(parents=True)
        extra: dict[Group, Settings] = {}
        if y is None:
            extra[self._output] = {"writeStep": 1, "initialWriteTime": 1}
        for group, name, learned in self._learned():
            file = f"weights/{group.name}_{name}.npy"
            np.save(root / file, learned.values)
            start = {"weightInitType": "FileWeight"} if name == "W" else {}
            extra[group] = extra.get(group, {}) | start | {INITIAL_FILES[name]: file}
        for layer, samples in job.samples.items():
            np.save(root / f"{layer}.npy", np.ascontiguousarray(samples))
        (root / "net.params").write_text(self._params(job, extra), encoding="utf-8")

    def load(self, folder: Path) -> Network:
        """Takes the weights that a saved project has learned, or a folder of exported ones."""
        root = pathlib.Path(folder)
        root = root / "output/weights" if (root / "net.params").exists() else root
        loaded = []
        for group, name, learned in self._learned():
            path = root / f"{group.name}_{name}.npy"
            values = numbers(np.load(path), str(path)).astype(np.float32)
            if squeezed(values.shape) != squeezed(learned.values.shape):
                raise Error(f"{path} has the shape {values.shape}, not {learned.values.shape}")
            loaded.append((learned, values.reshape(learned.values.shape)))
        for learned, values in loaded:
            learned.values = values
        return self

    def _learned(self) -> Iterator[tuple[Group, str, Learned]]:
        for group in groups_before(self._output):
            for name, learned in group.learned.items():
                yield group, name, learned

    def _prediction(self, x: Any, batch_size: int | None = None) -> Job:
        array = as_array(x, "x")
        if array.shape[1:] != self._input_shape or len(array) == 0:
            wanted = ", ".join(map(str, self._input_shape))
            raise Error(f"x must have the example's shape, (N, {wanted}), not {array.shape}")
        batch = at_least_one(len(self._example) if batch_size is None else batch_size, "batch_size")
        batch = min(batch, len(array))
        samples = {"Input": samples_for(self._input, array)}
        return Job(self._output, batch, math.ceil(len(array) / batch), samples)

    def _training(
        self,
        x: Any,
        y: Any,
        batch_size: int | None = None,
        epochs: int = 1,
        shuffle: bool = False,
        **settings: Any,
    ) -> Job:
        for obstacle in self._obstacles:
            raise Error(f"this module can predict, but not be trained: {obstacle}")
        job, last = self._prediction(x, batch_size), self._output
        trainer = {
            trainer_name(name): value.tolist() if isinstance(value, Tensor) else value
            for name, value in settings.items()
        }
        activation = ACTIVATION_OF_LOSS.get(trainer.get("loss", "mse"))
        if activation == "softmax" and self._output_shape[:1] != (last.features,):
            raise Error(f"{trainer['loss']} needs classes as features, but the output is flattened")
        if activation not in (None, last.settings.get("activation")):
            last = replace(last, name="Prediction", settings={"activation": activation}, learned={})
            last.inputs = [(self._output, Group("IdentConn", "OutputToPrediction"))]
        count = len(job.samples["Input"])
        job.samples["Truth"] = self._truth(as_array(y, "y"), count, activation == "softmax")
        steps = math.ceil(at_least_one(epochs, "epochs") * count / job.batch)
        trainer |= {"outputLayerName": last.name, "targetLayerName": "Truth"}
        return replace(job, last=last, steps=steps, trainer=trainer, shuffle=shuffle)

    def _truth(self, y: Numbers, count: int, has_classes: bool) -> Numbers:
        shapes = [(count, *self._output_shape)]
        shapes += [(count, *self._output_shape[1:])] if has_classes else []
        for shape in shapes:
            if y.shape[:1] == (count,) and squeezed(y.shape) == squeezed(shape):
                return samples_for(self._output, y)
        raise Error(f"y must have the shape {' or '.join(map(str, shapes))}, not {y.shape}")

    def _params(self, job: Job, extra: dict[Group, Settings]) -> str:
        size = self._input.size or (1, 1, 1)
        column = dict(zip(("nz", "ny", "nx"), size, strict=True))
        column |= {"nbatch": job.batch, "stopTime": job.steps, "errorOnUnusedParam": True}
        # Each call of `fit` drops and shuffles in other ways than the one before.
        column["randomSeed"] = SMALLEST_SEED + (self.seed + len(self.losses)) % 2**31
        text = format_group("HyPerCol", "column", column | {"outputPath": "output"})
        order = {"channelsFirst": True}
        extra = extra | {self._input: {"inputPath": "Input.npy", "shuffle": job.shuffle} | order}
        text += format_network(job.last, size, extra, trains=bool(job.trainer))
        if job.trainer:
            truth = Layer("NpyLayer", "Truth", {"inputPath": "Truth.npy", "sameSamplesAs": "Input"})
            truth.size, truth.features = job.last.size, job.samples["Truth"].shape[1]
            text += format_network(truth, size, {truth: order}, trains=True)
            text += format_group("BackpropTrainer", "Trainer", job.trainer)
        return text

    def _steps(self, job: Job) -> Iterator[Column]:
        """Yields the column after each step."""
        options: dict[str, Any] = {"samples": job.samples, "progress": False, "lean": True}
        with (
            Column(self._params(job, {}), **self.options | options) as column,
            ProgressBar(job.steps, "steps", self.options.get("progress")) as bar,
        ):
            for group, name, learned in self._learned():
                column[group.name].learned[name] = learned.values
            try:
                while bar.done < job.steps and column.step():
                    bar.done += 1
                    bar.show(bar.done)
                    yield column
            except (KeyboardInterrupt, GeneratorExit):
                self._keep(job, column)
                raise
            self._keep(job, column)

    def _keep(self, job: Job, column: Column) -> None:
        if job.trainer:
            self._counters = {key: n + int(column.time) for key, n in self._counters.items()}
            for group, name, learned in self._learned():
                learned.values = column[group.name].learned[name].reshape(learned.values.shape)
