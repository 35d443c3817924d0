"""PVP files as arrays."""

import math
import os
import weakref
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray

from ._arrays import Floats, Numbers
from ._library import Error, Handle, call, shape_from

LARGEST_EAGER_BYTES = 1 << 26


class Frames(NDArrayOperatorsMixin):
    """The frames of a PVP file: an array that is read as it is indexed.

    The shape is (frames, [nz,] ny, nx, nf) for a layer, which has a frame for each batch element at
    each time. For weights it is (frames, arbors, patches, [nzp,] nyp, nxp, nfp).
    Arithmetic, comparisons and NumPy's functions read all frames.
    """

    dtype = np.dtype(np.float32)

    def __init__(self, path: str | os.PathLike[str], growing: bool = False) -> None:
        self.path = os.fspath(path)
        self._handle = Handle(call("file_open", self.path, bool(growing)), "file", "file_close")
        weakref.finalize(self, self._handle.drop)
        self.shape = shape_from("file_shape", self._handle)
        self.ndim, self.size = len(self.shape), math.prod(self.shape)

    def close(self) -> None:
        self._handle.close()

    def __enter__(self) -> "Frames":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Frames of {self.path}, {self.shape}>"

    def __reduce__(self) -> str:
        raise TypeError("an open file cannot be copied or pickled; take its values")

    @property
    def nbytes(self) -> int:
        return 4 * self.size

    @cached_property
    def values(self) -> "Floats | Frames":
        """An array, or for more than 64 MB these frames themselves, which are indexed alike."""
        return self[:] if self.nbytes <= LARGEST_EAGER_BYTES else self

    @cached_property
    def times(self) -> NDArray[np.float64]:
        """One for each frame."""
        times = np.empty(len(self), np.float64)
        call("file_read", self._handle, 0, len(self), None, times.ctypes.data)
        return times

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Floats]:
        return map(self._frame, range(len(self)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Numbers:
        if copy is False:
            raise Error("the frames of a file can only be copied")
        return np.asarray(self[:], dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(item, Frames) for item in options.get("out", ())):
            raise Error("the frames of a file cannot be changed")
        arrays = (item[:] if isinstance(item, Frames) else item for item in inputs)
        return getattr(ufunc, method)(*arrays, **options)

    def _frame(self, number: int) -> Floats:
        values = np.empty(self.shape[1:], np.float32)
        call("file_read", self._handle, number, 1, values.ctypes.data, None)
        return values

    def __getitem__(self, key: Any) -> Floats:
        """Holds only one whole frame at a time, unless arrays index the axes of a frame."""
        first, *rest = key if isinstance(key, tuple) and key else (key,)
        if first is Ellipsis and len([part for part in rest if part is not None]) < self.ndim:
            first, rest = slice(None), [first, *rest]
        is_plain = all(part is None or part is ... or np.ndim(part) == 0 for part in rest)
        if first is None or first is Ellipsis or not is_plain:
            return np.asarray(self[:][key])
        numbers = np.arange(len(self))[first]
        part = np.broadcast_to(np.float32(0), self.shape[1:])[tuple(rest)].shape
        values = np.empty((numbers.size, *part), np.float32)
        for place, number in enumerate(numbers.flat):
            values[place] = self._frame(int(number))[tuple(rest)]
        return values.reshape(numbers.shape + part)


def read(path: str | os.PathLike[str], *, growing: bool = False) -> Frames:
    """Opens a PVP file of any kind. With `growing`, a run may still be writing it."""
    return Frames(path, growing)
