"""scikit-learn's conventions for an estimator, without the need for scikit-learn."""

import inspect
import sys
from typing import Any, TypeVar

import numpy as np

from ._library import Error

Self = TypeVar("Self", bound="Estimator")


class NotFittedError(Error, AttributeError):
    pass


def not_fitted(message: str) -> Exception:
    """scikit-learn's own exception, for a program that uses it."""
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", NotFittedError)
    return theirs(message)


def random_source(state: object) -> np.random.RandomState:
    if isinstance(state, np.random.Generator):
        return np.random.RandomState(state.integers(2**32))
    if isinstance(state, np.random.RandomState):
        return state
    if state is None or isinstance(state, int | np.integer):
        return np.random.RandomState(np.random.randint(2**31) if state is None else state)
    raise TypeError(f"random_state must be a seed or one of NumPy's generators, not {state!r}")


class Estimator:
    """Its constructor only stores its arguments, each under its own name."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self: Self, **params: Any) -> Self:
        known = self.get_params()
        for name in params.keys() - known.keys():
            raise Error(f"{type(self).__name__} has no parameter {name!r}, only {list(known)}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = [
            f"{name}=<array {value.shape}>"
            if isinstance(value, np.ndarray)
            else f"{name}={value!r}"
            for name, value in self.get_params().items()
            if isinstance(value, np.ndarray) or repr(value) != repr(defaults[name].default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"
