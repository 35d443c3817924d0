"""Runs a PyTorch module once, and records what it does to its input."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from .._library import Error

# These return no tensor, but what follows would depend on the example's values.
READS_OR_WRITES_VALUES = {"item", "tolist", "numpy", "equal", "allclose"}
READS_OR_WRITES_VALUES |= {"bool", "float", "int", "index", "array", "setitem"}
# These mostly hand back the tensor itself.
CONVERSIONS = {"to", "cpu", "cuda", "type", "type_as", "float", "double"}


@dataclass(eq=False)
class Value:
    """A tensor that depends on the input, and the call that made it."""

    shape: tuple[int, ...]
    operation: str = "input"
    place: str = ""
    path: str = "Input"
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    number: int = 0  # in the trace
    is_training: bool = False  # while the module is trained, it drops values or takes statistics
    cuts_gradient: bool = False

    def operands(self) -> list[Value]:
        return [item for item in leaves((self.args, self.kwargs)) if isinstance(item, Value)]

    def summary(self) -> tuple[object, ...]:
        """What must be the same in training and in evaluation."""
        given = leaves((self.args, self.kwargs | {"training": None}))
        plain = [item for item in given if not isinstance(item, (Value, Tensor))]
        return self.operation, self.place, self.shape, plain, [v.number for v in self.operands()]

    def refusal(self, reason: object) -> Error:
        return Error(f"cannot convert {self.operation} in {self.place}: {reason}")


def leaves(item: Any) -> list[Any]:
    if isinstance(item, dict):
        item = list(item.values())
    if isinstance(item, (list, tuple)):
        return [leaf for part in item for leaf in leaves(part)]
    return [item]


class Recorder(TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, module: nn.Module, example: Tensor) -> None:
        super().__init__()
        self.values = [Value(tuple(example.shape))]
        # Holding each tensor keeps its id from being used again. Its views share its version.
        self.latest = {id(example): (example, example._version, self.values[0])}
        self.places = [("", module)]

    def traced(self, item: Any) -> Any:
        if type(item) in (list, tuple):
            return tuple(self.traced(part) for part in item)
        return self.latest[id(item)][2] if id(item) in self.latest else item

    def is_unchanged(self, item: object) -> bool:
        tensor, version, _ = self.latest[id(item)]
        return bool(tensor._version == version)

    def refuse_changed_views(self, items: Any) -> None:
        for item in leaves(items):
            if id(item) in self.latest and not self.is_unchanged(item):
                raise self.traced(item).refusal("its result is changed in place through a view")

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        name = func.__self__.__name__ if func.__name__ == "__get__" else func.__name__  # type: ignore[attr-defined]
        path, module = self.places[-1]
        place = f"{path or 'the forward method'} ({type(module).__name__})"
        keywords = {key: self.traced(item) for key, item in kwargs.items()}
        value = Value((), name.strip("_"), place, path, self.traced(args), keywords)
        if not value.operands():
            return func(*args, **kwargs)
        if name not in ("shape", "size", "dim", "ndim"):
            self.refuse_changed_views((args, kwargs))
        tensors = [leaf for leaf in leaves((args, kwargs)) if isinstance(leaf, Tensor)]
        value.cuts_gradient = not torch.is_grad_enabled() and any(t.requires_grad for t in tensors)
        # Training would change the statistics, and would refuse an example of one vector.
        result = func(*args, **kwargs | ({"training": False} if "training" in kwargs else {}))
        if not any(isinstance(leaf, Tensor) for leaf in leaves(result)):
            if value.operation in READS_OR_WRITES_VALUES:
                raise value.refusal("Python code may not read or set the values of a tensor")
            return result
        if not isinstance(result, Tensor):
            raise value.refusal("hypercol has no operation with several results")
        if not result.is_floating_point() and name == "view":
            raise value.refusal("all values must be floats")
        if "dropout" in name:  # has handed its input back, but would not in training
            is_in_place = kwargs.get("inplace") or name.endswith("_")
            result = result.mul_(1) if is_in_place else result.clone()
        elif result is tensors[0] and self.is_unchanged(result) and name in CONVERSIONS:
            return result
        value.shape, value.number = tuple(result.shape), len(self.values)
        self.values.append(value)
        self.latest[id(result)] = (result, result._version, value)
        return result

    @contextmanager
    def following(self, path: str, module: nn.Module, training: bool) -> Iterator[None]:
        """Keeps a module in that mode, and notes when it is at work."""

        def leave(*_: object) -> None:
            self.places.pop()

        was_training, module.training = module.training, training
        try:
            with (
                module.register_forward_pre_hook(lambda *_: self.places.append((path, module))),
                module.register_forward_hook(leave),
            ):
                yield
        finally:
            module.training = was_training


def trains(part: nn.Module, whole: nn.Module) -> bool:
    """In a module that is being trained, a part in evaluation mode has been frozen on purpose."""
    own = list(part.parameters(recurse=False))
    is_frozen_norm = hasattr(part, "running_mean") and own and not own[0].requires_grad
    return bool(part.training or not (whole.training or is_frozen_norm))


def trace(module: nn.Module, example: Tensor, training: bool) -> list[Value]:
    """The values that the module computes, from its input to its result, which is the last."""
    modes = [
        (path, part, training and trains(part, module)) for path, part in module.named_modules()
    ]
    with torch.inference_mode(False), torch.random.fork_rng([]), ExitStack() as stack:
        stack.enter_context(torch.set_grad_enabled(training))
        example = example.detach().clone()
        recorder = Recorder(module, example)
        for mode in modes:
            stack.enter_context(recorder.following(*mode))
        for buffer in module.buffers() if training else ():
            stack.callback(buffer.data.copy_, buffer.clone())
        with recorder:
            result = module(example)
    output = recorder.traced(result)
    if not isinstance(output, Value):
        found = type(result).__name__
        raise Error(f"the module must return one tensor that depends on its input, not a {found}")
    recorder.refuse_changed_views(result)
    return recorder.values[: recorder.values.index(output) + 1]


def compare_with_training(module: nn.Module, example: Tensor, values: list[Value]) -> None:
    """Notes which operations have a training mode, and refuses any other difference."""
    for own, other in itertools.zip_longest(values, trace(module, example, training=True)):
        if not own or not other or own.summary() != other.summary():
            raise (other or own).refusal("the module does other things in training")
        if other.cuts_gradient:
            raise other.refusal("it runs under no_grad; set requires_grad = False instead")
        own.is_training = other.kwargs.get("training", own.is_training)
