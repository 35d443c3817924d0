"""A network as hypercol's layers and connections, and its params text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..column import params_value

Settings = dict[str, Any]
Size = tuple[int, ...]  # z, y, x

# The parameter that names the file from which each kind of learned values starts.
INITIAL_FILES = {"W": "initWeightsFile"} | {
    name: f"init{name.title()}File"
    for name in ("bias", "scale", "shift", "mean", "variance", "slope")
}
ONLY_FOR_TRAINING = {"dropoutRate", "normalizationMomentum", "plasticityFlag"}


class Stage(IntEnum):
    """The things that an ActivationLayer does, in their order."""

    INPUT = -1
    SUM = 0
    NORMALIZATION = 1
    ACTIVATION = 2
    SCALE = 3
    DROPOUT = 4


@dataclass
class Learned:
    """One of the module's tensors. Viewed as `view` and transposed by `axes`, it is hypercol's."""

    key: str
    view: tuple[int, ...]
    axes: tuple[int, ...]
    values: NDArray[np.float32]

    def for_torch(self) -> NDArray[np.float32]:
        ours = self.values.reshape([self.view[axis] for axis in self.axes])
        return ours.transpose(np.argsort(self.axes)).copy()


@dataclass(eq=False)
class Group:
    kind: str
    name: str
    settings: Settings = field(default_factory=dict)
    learned: dict[str, Learned] = field(default_factory=dict)


@dataclass(eq=False)
class Layer(Group):
    size: Size | None = None  # None for a broadcast layer
    features: int = 0
    inputs: list[tuple[Layer, Group]] = field(default_factory=list)
    stage: Stage = Stage.SUM

    def shape_settings(self, column: Size) -> Settings:
        if self.size is None:
            return {"broadcastFlag": True, "nf": self.features}
        sizes = zip("zyx", self.size, column, strict=True)
        return {f"n{axis}Scale": own / whole for axis, own, whole in sizes if own != whole} | {
            "nf": self.features
        }


def phases(output: Layer) -> dict[Layer, int]:
    """The layers that lead to the output, each after all that lead to it."""
    found: dict[Layer, int] = {}
    waiting = [output]
    while waiting:
        before = [pre for pre, _ in waiting[-1].inputs if pre not in found]
        if before:
            waiting.append(before[0])
        else:
            found[waiting.pop()] = len(found)
    return found


def groups(output: Layer) -> Iterator[Group]:
    for layer in phases(output):
        yield from (conn for _, conn in layer.inputs)
        yield layer


def format_group(kind: str, name: str, settings: Settings) -> str:
    lines = [f"    {key} = {params_value(value)};\n" for key, value in settings.items()]
    return f'{kind} "{name}" = {{\n{"".join(lines)}}};\n\n'


def format_network(output: Layer, column: Size, extra: dict[Group, Settings], trains: bool) -> str:
    """`extra` has further settings for some groups."""
    text = ""
    for layer, phase in phases(output).items():
        for pre, conn in layer.inputs:
            ends = {"preLayerName": pre.name, "postLayerName": layer.name, "channelCode": 0}
            quiet = {"writeStep": -1} if conn.learned else {}
            settings = ends | conn.settings | quiet | extra.get(conn, {})
            text += format_group(conn.kind, conn.name, settings)
        settings = layer.shape_settings(column) | {"phase": phase} | layer.settings
        if not trains:
            settings = {key: settings[key] for key in settings if key not in ONLY_FOR_TRAINING}
        text += format_group(
            layer.kind, layer.name, settings | {"writeStep": -1} | extra.get(layer, {})
        )
    return text
