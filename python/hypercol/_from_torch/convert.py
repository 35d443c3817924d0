"""Turns a traced module into layers and connections."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor, nn

from .._arrays import Shape
from .._library import Error
from . import activations, connections
from .builder import Builder, NoCounterpartError, Signal, require
from .graph import Layer, Stage
from .trace import Value, compare_with_training, trace

# `#` stands for each of 1, 2 and 3.
NAMES: dict[Callable[..., Signal], str] = {
    connections.conv: "conv#d",
    connections.conv_transpose: "conv_transpose#d",
    connections.linear: "linear",
    connections.pad: "pad",
    connections.max_pool: "max_pool#d",
    connections.avg_pool: "avg_pool#d",
    connections.adaptive_pool: "adaptive_avg_pool#d adaptive_max_pool#d",
    connections.reduce: "mean sum amax",
    connections.interpolate: "interpolate",
    connections.add: "add iadd radd sub isub",
    connections.cat: "cat concat concatenate",
    activations.batch_norm: "batch_norm",
    activations.instance_norm: "instance_norm",
    activations.group_norm: "group_norm",
    activations.layer_norm: "layer_norm",
    activations.activation: "relu tanh sigmoid silu",
    activations.leaky_relu: "leaky_relu",
    activations.gelu: "gelu",
    activations.prelu: "prelu",
    activations.softmax: "softmax",
    activations.scale: "mul imul rmul div truediv itruediv",
    activations.dropout: "dropout dropout#d",
    activations.reshape: "flatten unflatten view reshape squeeze unsqueeze "
    "contiguous clone float double",
}
OPERATIONS = {
    name.replace("#", axes): function
    for function, names in NAMES.items()
    for name in names.split()
    for axes in "123"
}


def convert_value(builder: Builder, value: Value) -> Signal:
    if value.operation not in OPERATIONS:
        raise NoCounterpartError("hypercol has no such operation")
    function = OPERATIONS[value.operation]
    if axes := re.fullmatch(r"(?!dropout).*(\d)d", value.operation):
        require(len(value.shape) == int(axes[1]) + 2, "its input needs a batch axis")
    try:
        inspect.signature(function).bind(builder, *value.args, **value.kwargs)
    except TypeError as error:
        raise NoCounterpartError(error) from None
    return function(builder, *value.args, **value.kwargs)


@dataclass
class Conversion:
    input: Layer
    output: Layer
    input_shape: Shape  # of one sample, as PyTorch has it
    output_shape: Shape
    obstacles: list[Error]  # to training


def convert(module: nn.Module, example: Tensor) -> Conversion:
    values, obstacles = trace(module, example, training=False), []
    try:
        compare_with_training(module, example, values)
    except Error as obstacle:
        obstacles.append(obstacle)
    except Exception as failure:  # of the module's own code, which need not be meant for training
        obstacles.append(Error(f"it fails in training mode: {failure}"))
    try:
        builder = Builder(module, values)
    except NoCounterpartError as reason:
        raise Error(f"cannot take the example: {reason}") from None
    try:
        for builder.current in values[1:]:
            builder.signals[builder.current] = convert_value(builder, builder.current)
        output = builder.signal(values[-1])
    except NoCounterpartError as reason:
        raise builder.current.refusal(reason) from None
    if output.layer is builder.input:
        output = builder.open_for(output, Stage.SUM)
    output.layer.name = "Output"
    shapes = values[0].shape[1:], values[-1].shape[1:]
    return Conversion(builder.input, output.layer, *shapes, obstacles + builder.obstacles)
