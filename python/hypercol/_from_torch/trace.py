"""Runs a PyTorch module once, and records what it does to its input."""

from __future__ import annotations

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


@dataclass(eq=False)
class Value:
    """A tensor that depends on the input, and the call that made it."""

    shape: tuple[int, ...]
    operation: str = "input"
    place: str = ""
    path: str = "Input"
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)

    def operands(self) -> list[Value]:
        return [item for item in leaves((self.args, self.kwargs)) if isinstance(item, Value)]

    def refusal(self, reason: object) -> Error:
        return Error(f"cannot convert {self.operation} in {self.place}: {reason}")


def leaves(item: Any) -> list[Any]:
    if isinstance(item, dict):
        item = list(item.values())
    if isinstance(item, (list, tuple)):
        return [leaf for part in item for leaf in leaves(part)]
    return [item]


class Recorder(TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, example: Tensor) -> None:
        super().__init__()
        self.values = [Value(tuple(example.shape))]
        # Holding each tensor keeps its id from being used again.
        self.latest = {id(example): (example, self.values[0])}
        self.places: list[tuple[str, nn.Module]] = []

    def traced(self, item: Any) -> Any:
        if type(item) in (list, tuple):
            return tuple(self.traced(part) for part in item)
        return self.latest[id(item)][1] if id(item) in self.latest else item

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
        result = func(*args, **kwargs)
        if not value.operands():
            return result
        if not any(isinstance(leaf, Tensor) for leaf in leaves(result)):
            if value.operation in READS_OR_WRITES_VALUES:
                raise value.refusal("Python code may not read or set the values of a tensor")
            return result
        if not isinstance(result, Tensor):
            raise value.refusal("hypercol has no operation with several results")
        # Dropout hands its input back here, but not in training, so they must be told apart.
        if "dropout" in name and not kwargs.get("inplace") and not name.endswith("_"):
            result = result.clone()
        value.shape = tuple(result.shape)
        self.values.append(value)
        self.latest[id(result)] = (result, value)
        return result

    @contextmanager
    def following(self, path: str, module: nn.Module) -> Iterator[None]:
        """Keeps a module in evaluation mode, and notes when it is at work."""

        def leave(*_: object) -> None:
            self.places.pop()

        was_training, module.training = module.training, False
        try:
            with (
                module.register_forward_pre_hook(lambda *_: self.places.append((path, module))),
                module.register_forward_hook(leave),
            ):
                yield
        finally:
            module.training = was_training


def trace(module: nn.Module, example: Tensor) -> list[Value]:
    """The values that the module computes, from its input to its result, which is the last."""
    example = example.detach().clone()
    recorder = Recorder(example)
    recorder.places.append(("", module))
    with ExitStack() as stack, torch.no_grad():
        for path, part in module.named_modules():
            stack.enter_context(recorder.following(path, part))
        with recorder:
            result = module(example)
    output = recorder.traced(result)
    if not isinstance(output, Value):
        found = type(result).__name__
        raise Error(f"the module must return one tensor that depends on its input, not a {found}")
    return recorder.values[: recorder.values.index(output) + 1]
