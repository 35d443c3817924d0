"""The layers, connections, probes and trainers of an open column.

Each array that is read is a copy, and is whole on every rank. To change values, assign to the name.
"""

import ctypes
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Floats, Shape, drawn, fitted
from ._library import Error, Handle, call, names, shape_from


def get(function: str, shape: Shape, *owner: object) -> Floats:
    values = np.empty(shape, np.float32)
    call(function, *owner, values.ctypes.data, values.size)
    return values


def put(function: str, shape: Shape, values: ArrayLike, what: str, *owner: object) -> None:
    array = fitted(values, shape, what)
    call(function, *owner, array.ctypes.data, array.size)


def checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a name must be a string, not {name!r}")
    return name


class Params:
    """A group's numbers and flags, by their names in the params file. Some can be assigned."""

    def __init__(self, handle: Handle, group: str) -> None:
        self._owner = handle, group

    def __getitem__(self, name: str) -> float:
        value = ctypes.c_double()
        call("get_param", *self._owner, checked_name(name), ctypes.byref(value))
        return value.value

    def __setitem__(self, name: str, value: float) -> None:
        call("set_param", *self._owner, checked_name(name), float(value))


class Learned(Mapping[str, Floats]):
    """What training learns in a group, such as "W", "bias" or "scale", as in its .npy files."""

    def __init__(self, handle: Handle, group: str) -> None:
        self._owner = handle, group

    def __iter__(self) -> Iterator[str]:
        return iter(names("learned_name", *self._owner))

    def __len__(self) -> int:
        return len(names("learned_name", *self._owner))

    def __getitem__(self, name: str) -> Floats:
        return get("get_learned", self._shape(name), *self._owner, name)

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        what = f"{name} of {self._owner[1]}"
        put("set_learned", self._shape(name), values, what, *self._owner, name)

    def _shape(self, name: str) -> Shape:
        if name not in list(self):
            raise KeyError(f"{self._owner[1]} has no learned values {name!r}, only {list(self)}")
        return shape_from("learned_shape", *self._owner, name)


class Group:
    """One group of the params file. `type` is its keyword, such as "HyPerConn"."""

    __slots__ = ("_batch", "_column", "_owner", "name", "type")

    def __init__(self, column: object, handle: Handle, name: str, batch: int) -> None:
        self._column = column  # stays open while one of its groups is in use
        self._owner, self._batch = (handle, name), batch
        self.name = name
        self.type: str = call("group_type", *self._owner)

    def __repr__(self) -> str:
        return f'<{self.type} "{self.name}">'

    def _repr_png_(self) -> bytes | None:
        try:
            weights = self.weights
        except Error:
            return None
        return drawn(weights.reshape(-1, *weights.shape[2:]))

    @property
    def params(self) -> Params:
        return Params(*self._owner)

    @property
    def learned(self) -> Learned:
        return Learned(*self._owner)

    @property
    def shape(self) -> Shape:
        """Of a layer's activity, or of a connection's weights."""
        if call("group_kind", *self._owner) == "connection":
            return shape_from("weights_shape", *self._owner, axes=6)
        return shape_from("activity_shape", *self._owner, axes=5)

    @property
    def activity(self) -> Floats:
        """A layer's, as (batch, nz, ny, nx, nf). What is assigned lasts until it next updates."""
        return get("get_activity", self.shape, *self._owner)

    @activity.setter
    def activity(self, values: ArrayLike) -> None:
        put("set_activity", self.shape, values, f"the activity of {self.name}", *self._owner)

    @property
    def potential(self) -> Floats:
        """A layer's V, in the same shape."""
        return get("get_potential", self.shape, *self._owner)

    @potential.setter
    def potential(self, values: ArrayLike) -> None:
        put("set_potential", self.shape, values, f"the potential of {self.name}", *self._owner)

    @property
    def weights(self) -> Floats:
        """A connection's, as (arbors, patches, nzp, nyp, nxp, nfp)."""
        return get("get_weights", self.shape, *self._owner)

    @weights.setter
    def weights(self, values: ArrayLike) -> None:
        put("set_weights", self.shape, values, f"the weights of {self.name}", *self._owner)

    @property
    def bias(self) -> Floats:
        """A trainable connection's."""
        return self.learned["bias"]

    @bias.setter
    def bias(self, values: ArrayLike) -> None:
        self.learned["bias"] = values

    def _measure(self, name: str, count: int) -> NDArray[np.float64]:
        values = np.empty(count, np.float64)
        call("get_measure", *self._owner, name, values.ctypes.data, count)
        return values

    @property
    def values(self) -> NDArray[np.float64]:
        """A probe's, by batch element."""
        return self._measure("values", self._batch)

    @property
    def energy(self) -> NDArray[np.float64]:
        """Of a SparseCodeLayer's latest solve, by batch element."""
        return self._measure("energy", self._batch)

    @property
    def gap(self) -> NDArray[np.float64]:
        """The share of that energy by which it may lie above the minimum; NaN if interrupted."""
        return self._measure("gap", self._batch)

    @property
    def loss(self) -> float:
        """A trainer's, on the latest step's batch."""
        return float(self._measure("loss", 1)[0])
