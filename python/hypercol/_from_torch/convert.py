"""Turns a traced module into layers and connections."""

from __future__ import annotations

import inspect
from collections.abc import Callable

from torch import nn

from .._library import Error
from . import activations, connections
from .builder import Builder, NoCounterpartError, Signal
from .graph import Layer, Stage
from .trace import Value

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
    activations.reshape: "flatten view reshape squeeze unsqueeze contiguous clone float",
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
    try:
        inspect.signature(function).bind(builder, *value.args, **value.kwargs)
    except TypeError as error:
        raise NoCounterpartError(error) from None
    return function(builder, *value.args, **value.kwargs)


def convert(module: nn.Module, values: list[Value]) -> tuple[Layer, Layer]:
    """The input layer and the output layer."""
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
    return builder.input, output.layer
