"""Keeps track of the layers that a module's values have become."""

from __future__ import annotations

import math
import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor, nn

from .._library import Error
from .graph import Group, Layer, Learned, Settings, Size, Stage
from .trace import Value


class NoCounterpartError(Exception):
    """The reason for refusing an operation. Its name and place are added later."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise NoCounterpartError(reason)


def size_of(shape: tuple[int, ...]) -> Size | None:
    """The z, y and x of a tensor in PyTorch's order; None for a batch of vectors."""
    require(2 <= len(shape) <= 5, f"the shape {shape} is not (batch, features) and up to 3 axes")
    return (1, 1, *shape[2:])[-3:] if len(shape) > 2 else None


@dataclass(frozen=True)
class Signal:
    """What a value has become."""

    layer: Layer
    is_private: bool = True  # no other value needs the layer as it is, so more can be fused into it
    is_flattened: bool = False  # PyTorch sees its features and pixels on other axes
    padding: Size | None = None  # that the next convolution must apply
    is_circular: bool = False


class Builder:
    def __init__(self, module: nn.Module, values: list[Value]) -> None:
        self.keys = {id(tensor): key for key, tensor in module.state_dict(keep_vars=True).items()}
        self.adopted: set[str] = set()
        self.names = {"input", "output", "truth", "prediction", "trainer", "column"}
        self.uses = Counter(operand for value in values for operand in value.operands())
        self.current = values[0]
        self.input = Layer("NpyLayer", "Input", stage=Stage.INPUT)
        self.input.size, self.input.features = size_of(values[0].shape), values[0].shape[1]
        self.signals = {values[0]: Signal(self.input, is_private=False)}
        self.obstacles: list[Error] = []  # to training, but not to prediction

    def require_for_training(self, condition: object, reason: str) -> None:
        if not condition:
            self.obstacles.append(self.current.refusal(reason))

    def signal(self, value: object, may_be_padded: bool = False) -> Signal:
        if not isinstance(value, Value):
            raise NoCounterpartError("its operands must all come from the module's input")
        signal = self.signals[value]
        require(may_be_padded or not signal.padding, "only a convolution can follow a pad")
        return replace(signal, is_private=signal.is_private and self.uses[value] == 1)

    def unflattened(self, value: object, may_be_padded: bool = False) -> Signal:
        signal = self.signal(value, may_be_padded)
        reason = "it cannot follow flattening or unflattening; linear layers and activations can"
        require(not signal.is_flattened, reason)
        return signal

    def name(self, suffix: str) -> str:
        """Unique even where file names ignore case."""
        path = re.sub(r"[^A-Za-z0-9]+", "_", self.current.path).strip("_")[-80:]
        name = stem = f"{path or self.current.operation}{suffix}"
        count = 1
        while name.lower() in self.names:
            count += 1
            name = f"{stem}{count}"
        self.names.add(name.lower())
        return name

    def layer(self, size: Size | None, features: int) -> Layer:
        return Layer("ActivationLayer", self.name("_out"), size=size, features=features)

    def result_layer(self) -> Layer:
        return self.layer(size_of(self.current.shape), self.current.shape[1])

    def connect(self, kind: str, pre: Layer, post: Layer, settings: Settings) -> Group:
        post.inputs.append((pre, Group(kind, self.name(""), settings)))
        return post.inputs[-1][1]

    def open_for(self, signal: Signal, stage: Stage) -> Signal:
        """The signal's layer if it can still do that, or else a copy of it."""
        layer = signal.layer
        if not signal.is_private or layer.stage > max(Stage.SUM, stage - 1):
            layer = self.layer(layer.size, layer.features)
            self.connect("IdentConn", signal.layer, layer, {})
        layer.stage = stage
        return replace(signal, layer=layer, is_private=True)

    def adopt(
        self,
        group: Group,
        name: str,
        tensor: object,
        view: tuple[int, ...] | None = None,
        axes: tuple[int, ...] = (0,),
    ) -> None:
        """Makes one of the module's tensors a group's."""
        if not isinstance(tensor, Tensor) or id(tensor) not in self.keys:
            raise NoCounterpartError("its weights must be parameters of the module, as they are")
        key = self.keys[id(tensor)]
        require(key not in self.adopted, f"{key} is used twice, and weights cannot be shared")
        self.adopted.add(key)
        view = view or (math.prod(tensor.shape),)
        values = tensor.detach().cpu().float().numpy().reshape(view).transpose(axes)
        group.learned[name] = Learned(key, view, axes, np.array(values, order="C"))
        if name not in ("mean", "variance"):
            learns = group.settings.setdefault("plasticityFlag", tensor.requires_grad)
            reason = f"{key} must be frozen with its neighbours"
            self.require_for_training(learns == tensor.requires_grad, reason)
