"""NumPy's arrays in the forms that the library takes."""

import ctypes
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library
from ._library import Error

Floats: TypeAlias = NDArray[np.float32]
Numbers: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]


def numbers(values: ArrayLike, what: str) -> Numbers:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{what} must be an array of real numbers, not of {array.dtype}")
    return array


def readable(array: Numbers) -> Numbers:
    """The array itself if the library can read it where it lies, and otherwise a copy."""
    if array.dtype.kind == "b":
        array = array.view(np.uint8)
    dtype = array.dtype.newbyteorder("=") if array.itemsize <= 8 else np.dtype(np.float64)
    return np.ascontiguousarray(array, dtype)


def described(array: Numbers) -> _library.Array:
    """For an array that is `readable`, and that the caller keeps alive."""
    shape = array.shape[: _library.MOST_AXES]
    return _library.Array(array.ctypes.data, array.dtype.name.encode(), array.ndim, shape)


def squeezed(shape: Shape) -> Shape:
    return tuple(size for size in shape if size != 1)


def fitted(values: ArrayLike, shape: Shape, what: str) -> Floats:
    """Takes one number for all, or an array that differs from the shape only in axes of 1."""
    array = numbers(values, what)
    if array.ndim == 0:
        return np.full(shape, array, np.float32)
    if squeezed(array.shape) != squeezed(shape):
        raise Error(f"{what} must have the shape {shape}, not {array.shape}")
    return np.ascontiguousarray(array, np.float32)


def can_hold(out: object, shape: Shape) -> bool:
    return (
        isinstance(out, np.ndarray)
        and (out.shape, out.dtype) == (shape, np.float32)
        and out.flags.carray
    )


def c_shape(shape: Shape) -> ctypes.Array[ctypes.c_int64]:
    return (ctypes.c_int64 * len(shape))(*shape)


def drawn(atoms: Numbers) -> bytes:
    """A PNG of weights whose shape is (count, nz, ny, nx, nf)."""
    atoms = np.ascontiguousarray(atoms, np.float32)
    return _library.bytes_from("draw_atoms", atoms.ctypes.data, c_shape(atoms.shape))
