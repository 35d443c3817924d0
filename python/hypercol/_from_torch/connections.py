"""PyTorch's operations that become connections. Each has the signature of its original."""

from __future__ import annotations

import math
import operator
from dataclasses import replace
from typing import Any

from torch import Tensor

from .builder import Builder, NoCounterpartError, Signal, require, size_of
from .graph import Group, Layer, Settings, Size, Stage
from .trace import Value

LARGEST_FUSED_POOL = 4


def by_axis(value: Any, operand: Value, other_axes: int) -> Size:
    """One of PyTorch's sizes, for z, y and x."""
    axes = len(operand.shape) - 2
    sizes = tuple(value) if isinstance(value, (list, tuple)) else (value,)
    return (other_axes,) * (3 - axes) + (sizes * axes if len(sizes) == 1 else sizes)


def axis_settings(name: str, sizes: Size, default: int | None) -> Settings:
    return {name + axis: size for axis, size in zip("ZYX", sizes, strict=True) if size != default}


def add_bias(b: Builder, conn: Group, bias: Tensor | None) -> None:
    conn.settings["useBias"] = bias is not None
    if bias is not None:
        b.adopt(conn, "bias", bias)


def linear(b: Builder, input: Value, weight: Tensor, bias: Tensor | None = None) -> Signal:
    pre = b.signal(input).layer
    require(math.prod(input.shape[2:]) == 1, "flatten its input to (batch, features) first")
    post = b.layer(None, weight.shape[0])
    require(math.prod(b.current.shape[1:]) == post.features, "it must act on the features")
    conn = b.connect("DenseConn", pre, post, {})
    b.adopt(conn, "W", weight, (post.features, pre.features, math.prod(pre.size or ())), (2, 1, 0))
    conn.learned["W"].values = conn.learned["W"].values.reshape(-1, post.features)
    add_bias(b, conn, bias)
    return Signal(post)


def connect_kernel(
    b: Builder,
    kind: str,
    pre: Layer,
    input: Value,
    weight: Tensor,
    bias: Tensor | None,
    **sizes: Any,
) -> Signal:
    require(sizes["groups"] == 1, f"groups is {sizes['groups']}, but must be 1")
    require(pre.size, "it cannot follow a pool over the whole layer, unless its kernel is 1 x 1")
    kernel = by_axis(tuple(weight.shape[2:]), input, 1)
    settings = dict(zip(("nzp", "nyp", "nxp"), kernel, strict=True))
    settings |= axis_settings("stride", by_axis(sizes["stride"], input, 1), 1)
    settings |= axis_settings("dilation", by_axis(sizes["dilation"], input, 1), 1)
    if sizes["padding"] != "same":
        settings |= axis_settings("padding", by_axis(sizes["padding"], input, 0), None)
    post = b.result_layer()
    conn = b.connect(kind, pre, post, settings)
    b.adopt(conn, "W", weight, (*weight.shape[:2], *kernel), (2, 3, 4, 1, 0))
    add_bias(b, conn, bias)
    return Signal(post)


def conv(
    b: Builder,
    input: Value,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Signal:
    signal = b.unflattened(input, may_be_padded=True)
    padding = 0 if padding == "valid" else padding
    own = (0, 0, 0) if padding == "same" else by_axis(padding, input, 0)
    is_pointwise = groups == 1 and math.prod(weight.shape[2:]) == 1 and not any(own)
    if signal.layer.size is None and is_pointwise:
        return linear(b, input, weight, bias)
    if signal.padding:
        require(padding != "same" and not (signal.is_circular and any(own)), "it pads again")
        padding = tuple(map(operator.add, signal.padding, own))[5 - len(input.shape) :]
    if signal.is_circular:
        covered = map(operator.mul, size_of(b.current.shape) or (), by_axis(stride, input, 1))
        reason = "a wrap must keep the size, or divide it by the stride"
        require(tuple(covered) == signal.layer.size, reason)
        signal = signal if signal.is_private else b.open_for(signal, Stage.SUM)
        signal.layer.settings["periodicBCflag"] = True
    sizes = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
    return connect_kernel(b, "Conv3DConn", signal.layer, input, weight, bias, **sizes)


def conv_transpose(
    b: Builder,
    input: Value,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: int = 1,
    dilation: Any = 1,
) -> Signal:
    fits = map(operator.lt, by_axis(output_padding, input, 0), by_axis(stride, input, 1))
    require(all(fits), "output_padding must be below the stride")
    sizes = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
    pre = b.unflattened(input).layer
    return connect_kernel(b, "TransposeConv3DConn", pre, input, weight, bias, **sizes)


def pad(
    b: Builder, input: Value, pad: Size, mode: str = "constant", value: float | None = None
) -> Signal:
    if not any(pad):
        return b.signal(input)
    require(
        mode == "circular" or (mode == "constant" and not value), "only zeros or a wrap can pad"
    )
    require(pad[::2] == pad[1::2] and min(pad) >= 0, "both sides must get the same padding")
    require(len(pad) <= 2 * (len(input.shape) - 2), "features cannot be padded")
    padding = (0, 0, *reversed(pad[::2]))[-3:]
    return replace(b.unflattened(input), padding=padding, is_circular=mode == "circular")


def resample(b: Builder, input: Value, settings: Settings) -> Signal:
    pre, post = b.unflattened(input).layer, b.result_layer()
    if pre.size is None:
        is_padded = any(key.startswith("padding") for key in settings)
        require(
            post.size == (1, 1, 1) and not is_padded, "it cannot follow a pool over the whole layer"
        )
        return b.signal(input)
    b.connect("ResampleConn", pre, post, settings)
    return Signal(post)


def pool(
    b: Builder, input: Value, kernel: Any, stride: Any, padding: Any, more: Settings
) -> Signal:
    window = by_axis(kernel, input, 1)
    settings = more | axis_settings("window", window, None)
    settings |= axis_settings("stride", by_axis(stride or kernel, input, 1), None)
    return resample(b, input, settings | axis_settings("padding", by_axis(padding, input, 0), 0))


def commutes_with_maximum(signal: Signal) -> bool:
    """Whether the layer is a rising function of one convolution that has no pool yet."""
    layer, settings = signal.layer, signal.layer.settings
    return (
        signal.is_private
        and [conn.kind for _, conn in layer.inputs] == ["Conv3DConn"]
        and layer.inputs[0][1].settings.get("channelCode", 0) == 0
        and "periodicBCflag" not in layer.inputs[0][0].settings
        and not any(key.startswith("maxPool") for key in layer.inputs[0][1].settings)
        and set(settings) <= {"activation", "negativeSlope"}
        and settings.get("activation") in (None, "relu", "leakyRelu", "tanh", "sigmoid")
        and settings.get("negativeSlope", 0) >= 0
    )


def max_pool(
    b: Builder,
    input: Value,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,  # the trace has refused it
) -> Signal:
    require(max(by_axis(dilation, input, 1)) == 1, "a pool cannot be dilated")
    signal, window = b.unflattened(input), by_axis(kernel_size, input, 1)
    is_tiling = by_axis(stride or kernel_size, input, 1) == window and not ceil_mode
    is_tiling &= max(window) <= LARGEST_FUSED_POOL and not any(by_axis(padding, input, 0))
    if not (is_tiling and commutes_with_maximum(signal)):
        return pool(b, input, kernel_size, stride, padding, {"method": "max"})
    # The convolution then never stores its full result, and its gradients are sparse.
    signal.layer.inputs[0][1].settings |= axis_settings("maxPoolSize", window, 1)
    signal.layer.size = size_of(b.current.shape)
    return signal


def avg_pool(
    b: Builder,
    input: Value,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,  # follows from the size of the result
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Signal:
    require(divisor_override is None, "divisor_override must be None")
    more = {"method": "average", "countPadding": count_include_pad}
    return pool(b, input, kernel_size, stride, padding, more)


def pool_whole_layer(b: Builder, input: Value, kind: str) -> Signal:
    signal = b.unflattened(input)
    if signal.layer.size is None:
        return signal
    post = b.layer(None, signal.layer.features)
    settings = {"pvpatchAccumulateType": f"{kind}pooling", "nxp": 1, "nyp": 1}
    b.connect("PoolingConn", signal.layer, post, settings)
    return Signal(post)


def adaptive_pool(
    b: Builder, input: Value, output_size: Any, return_indices: bool = False
) -> Signal:
    is_maximum = "max" in b.current.operation
    if math.prod(b.current.shape[2:]) == 1:
        return pool_whole_layer(b, input, "max" if is_maximum else "avg")
    return resample(b, input, {"method": "max" if is_maximum else "average"})


def reduce(b: Builder, input: Value, dim: Any = None, keepdim: bool = False) -> Signal:
    dims = dim if isinstance(dim, tuple) else (dim or 0,)
    axes = sorted(axis % len(input.shape) for axis in dims)
    require(axes == list(range(2, len(input.shape))), "it must run over all axes of space, alone")
    return pool_whole_layer(
        b, input, {"mean": "avg", "amax": "max"}.get(b.current.operation, "sum")
    )


def interpolate(
    b: Builder,
    input: Value,
    size: Any = None,  # follows from the size of the result
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Signal:
    require(not antialias, "antialias must be False")
    if scale_factor is not None and not recompute_scale_factor:
        factors = by_axis(scale_factor, input, 1)[5 - len(input.shape) :]
        sizes = zip(input.shape[2:], factors, b.current.shape[2:], strict=True)
        is_exact = all(math.isclose(before * factor, after) for before, factor, after in sizes)
        require(is_exact, "scale_factor must give whole sizes; or set recompute_scale_factor")
    if mode.endswith("linear"):
        return resample(b, input, {"method": "linear", "alignCorners": bool(align_corners)})
    if mode in ("nearest", "area"):
        return resample(b, input, {"method": "average" if mode == "area" else mode})
    raise NoCounterpartError(f"mode is {mode!r}, but must be nearest, area, or (bi, tri)linear")


def is_open_sum(signal: Signal) -> bool:
    """A layer's gradient wraps around for all of its convolutions or for none."""
    wraps = any("periodicBCflag" in pre.settings for pre, _ in signal.layer.inputs)
    return signal.is_private and signal.layer.stage == Stage.SUM and not wraps


def add(b: Builder, input: Value, other: Value, alpha: float = 1) -> Signal:
    if isinstance(other, (int, float)) and other == 0:  # as Python's sum() begins
        return b.signal(input)
    first, second = b.signal(input), b.signal(other)
    alpha = -alpha if "sub" in b.current.operation else alpha
    is_alike = (first.layer.size, first.layer.features) == (
        second.layer.size,
        second.layer.features,
    )
    require(is_alike and input.shape == other.shape, "both operands must have the same shape")
    if alpha == 1 and not is_open_sum(first):
        first, second = second, first
    total = b.open_for(replace(first, is_private=is_open_sum(first)), Stage.SUM)
    if alpha != 1:
        b.connect("RescaleConn", second.layer, total.layer, {"scale": alpha})
    elif is_open_sum(second):
        total.layer.inputs += second.layer.inputs
    else:
        b.connect("IdentConn", second.layer, total.layer, {})
    return total


def cat(b: Builder, tensors: tuple[Value, ...], dim: int = 0) -> Signal:
    require(dim % len(b.current.shape) == 1, f"dim is {dim}, but only features (1) can be joined")
    parts = [b.unflattened(tensor).layer for tensor in tensors]
    require(len({part.size for part in parts}) == 1, "all or none must be pools of whole layers")
    post, offset = b.layer(parts[0].size, b.current.shape[1]), 0
    for part in parts:
        b.connect("IdentConn", part, post, {"featureOffset": offset})
        offset += part.features
    return Signal(post)
