"""PyTorch's operations that an ActivationLayer does, with the signatures of their originals."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from torch import Tensor

from .builder import Builder, Signal, require, size_of
from .graph import Settings, Stage
from .trace import Value


def fuse(b: Builder, signal: Signal, stage: Stage, settings: Settings) -> Signal:
    signal = b.open_for(signal, stage)
    signal.layer.settings |= settings
    return signal


def normalize(
    b: Builder, input: Value, settings: Settings, weight: Tensor | None, bias: Tensor | None
) -> Signal:
    require((weight is None) == (bias is None), "it needs both a weight and a bias, or neither")
    signal = fuse(b, b.unflattened(input), Stage.NORMALIZATION, settings)
    if weight is None:
        signal.layer.settings["normalizationAffine"] = False
    else:
        b.adopt(signal.layer, "scale", weight)
        b.adopt(signal.layer, "shift", bias)
    return signal


def batch_norm(
    b: Builder,
    input: Value,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Signal:
    require(not training, "it needs track_running_stats")
    learns = b.current.is_training
    b.require_for_training(momentum or not learns, "it needs a momentum")
    b.require_for_training(
        weight is None or weight.requires_grad == learns,
        "to freeze it, give it both eval() and requires_grad_(False); to train it, neither",
    )
    settings = {"normalization": "batch", "normalizationEpsilon": eps, "plasticityFlag": learns}
    settings |= {"normalizationMomentum": momentum} if learns else {}
    signal = normalize(b, input, settings, weight, bias)
    b.adopt(signal.layer, "mean", running_mean)
    b.adopt(signal.layer, "variance", running_var)
    return signal


def instance_norm(
    b: Builder,
    input: Value,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,  # only for running statistics
    eps: float = 1e-5,
) -> Signal:
    require(use_input_stats and running_mean is None, "track_running_stats must be False")
    settings = {"normalization": "instance", "normalizationEpsilon": eps}
    return normalize(b, input, settings, weight, bias)


def group_norm(
    b: Builder,
    input: Value,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Signal:
    settings = {"normalization": "group", "numGroups": num_groups, "normalizationEpsilon": eps}
    return normalize(b, input, settings, weight, bias)


def layer_norm(
    b: Builder,
    input: Value,
    normalized_shape: tuple[int, ...],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Signal:
    is_whole = tuple(normalized_shape) == input.shape[1:]
    require(is_whole and (weight is None or len(input.shape) == 2), "use GroupNorm(1, features)")
    return group_norm(b, input, 1, weight, bias, eps)


def activation(b: Builder, input: Value, inplace: bool = False) -> Signal:
    """One that has the same name in both, and no parameters."""
    return fuse(b, b.signal(input), Stage.ACTIVATION, {"activation": b.current.operation})


def leaky_relu(
    b: Builder, input: Value, negative_slope: float = 0.01, inplace: bool = False
) -> Signal:
    settings = {"activation": "leakyRelu", "negativeSlope": negative_slope}
    return fuse(b, b.signal(input), Stage.ACTIVATION, settings)


def gelu(b: Builder, input: Value, approximate: str = "none") -> Signal:
    name = "gelu" if approximate == "none" else "geluTanh"
    return fuse(b, b.signal(input), Stage.ACTIVATION, {"activation": name})


def prelu(b: Builder, input: Value, weight: Tensor) -> Signal:
    is_shared = weight.numel() == 1
    signal = b.signal(input) if is_shared else b.unflattened(input)
    if signal.layer.settings.get("plasticityFlag", weight.requires_grad) != weight.requires_grad:
        signal = replace(signal, is_private=False)
    signal = fuse(b, signal, Stage.ACTIVATION, {"activation": "prelu", "sharedSlope": is_shared})
    b.adopt(signal.layer, "slope", weight)
    return signal


def softmax(
    b: Builder, input: Value, dim: int | None = None, _stacklevel: int = 3, dtype: None = None
) -> Signal:
    require(dim is not None and dim % len(input.shape) == 1, "it must run over the features, dim=1")
    return fuse(b, b.unflattened(input), Stage.ACTIVATION, {"activation": "softmax"})


def scale(b: Builder, input: Value, other: object) -> Signal:
    require(isinstance(other, (int, float)), "only a number can multiply or divide")
    factor: Any = other
    factor = factor if "mul" in b.current.operation else 1 / factor
    return fuse(b, b.signal(input), Stage.SCALE, {"outputScale": factor})


def dropout(
    b: Builder, input: Value, p: float = 0.5, training: bool = True, inplace: bool = False
) -> Signal:
    require(not (training and p), "it drops values in evaluation too; pass training=self.training")
    if p == 0 or not b.current.is_training:
        return b.signal(input)
    reason = "only single values can be dropped, as by Dropout"
    b.require_for_training(b.current.operation == "dropout", reason)
    return fuse(b, b.signal(input), Stage.DROPOUT, {"dropoutRate": p})


def reshape(b: Builder, input: Value, *_: object, **__: object) -> Signal:
    """Any operation that keeps the order of the values."""
    signal, shape = b.signal(input), b.current.shape
    layer = signal.layer
    require(shape[:1] == input.shape[:1], "the batch must stay the first axis")
    if math.prod(layer.size or ()) == 1 and (*shape, 1)[1] == layer.features:
        return replace(signal, is_flattened=False)
    if 2 < len(shape) <= 5 and shape[1] == layer.features and size_of(shape) == layer.size:
        return replace(signal, is_flattened=False)
    if len(shape) > 2 and input.number == 0 and b.uses[input] == 1:  # read it that way
        layer.size, layer.features = size_of(shape), shape[1]
        return signal
    return replace(signal, is_flattened=True)
