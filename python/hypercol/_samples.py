"""A user's samples and masks on the library's five axes, and codes that remember their samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Numbers, Shape, numbers
from ._library import Error

FORMS = {0: "(N, nf)", 2: "(N, ny, nx[, nf])", 3: "(N, nz, ny, nx[, nf])"}


def is_sparse(values: object) -> bool:
    return hasattr(values, "tocsr")


def five_axes(shape: Shape, axes: int, what: str) -> Shape:
    """For samples or atoms that extend along so many axes."""
    if len(shape) not in ((axes + 1, axes + 2) if axes else (2,)):
        hint = ". Reshape your data, or give a patch for pictures" if axes == 0 else ""
        raise Error(f"{what} must have the shape {FORMS[axes]}, not {shape}{hint}")
    features = shape[-1] if len(shape) == axes + 2 else 1
    return shape[0], *(1,) * (3 - axes), *shape[1 : axes + 1], features


def as_samples(values: ArrayLike) -> Numbers:
    """The messages are those that scikit-learn's users know."""
    if is_sparse(values):
        raise TypeError("sparse samples are not supported; use toarray()")
    array = np.asarray(values)
    if array.dtype.kind == "c":
        raise Error("Complex data not supported")
    array = numbers(array.astype(np.float64) if array.dtype == object else array, "the samples")
    if array.size == 0:
        noun = "feature" if len(array) else "sample"
        raise Error(f"found 0 {noun}(s) (shape={array.shape}) while a minimum of 1 is required.")
    return array


def five_axis_mask(mask: ArrayLike, samples: Shape, axes: int) -> Numbers:
    """A mask is for each sample or for all, and has the samples' features or one."""
    array = numbers(mask, "the mask")
    count, *sides, features = samples
    own = tuple(sides[3 - axes :])
    for lead in (count,), (1,), ():
        for tail in (features,), (1,), ():
            if array.shape == lead + own + tail and (axes or tail == (features,)):
                array = array.reshape(*(lead or (1,)), *sides, *(tail or (1,)))
                return np.broadcast_to(array, (count, *array.shape[1:]))
    raise Error(f"the mask is {array.shape}, but must be {(count, *own, features)}, or one for all")


@dataclass(frozen=True)
class Samples:
    shape: Shape  # of one, as the user has it
    values: Numbers
    masks: Numbers | None

    @staticmethod
    def of(values: ArrayLike, mask: ArrayLike | None, axes: int) -> "Samples":
        array = as_samples(values)
        shape = five_axes(array.shape, axes, "the samples")
        masks = None if mask is None else five_axis_mask(mask, shape, axes)
        return Samples(array.shape[1:], array.reshape(shape), masks)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, key: Any) -> "Samples":
        masks = None if self.masks is None else self.masks[key]
        return Samples(self.shape, self.values[key], masks)

    def copy(self) -> "Samples":
        masks = None if self.masks is None else self.masks.copy()
        return Samples(self.shape, self.values.copy(), masks)


class Codes(np.ndarray[Any, Any]):
    """Codes that alone would not tell their samples' size or units, and so remember them.

    The samples follow a choice of codes, a copy and arithmetic. Otherwise only their size is kept.
    """

    sample_shape: Shape | None
    samples: Samples | None

    def __array_finalize__(self, source: object) -> None:
        self.sample_shape, self.samples = getattr(source, "sample_shape", None), None

    def __array_wrap__(self, array: Any, context: Any = None, is_scalar: bool = False) -> Any:
        if array.shape != self.shape:
            return np.asarray(array)[()]
        result = array.view(Codes)
        result.sample_shape, result.samples = self.sample_shape, self.samples
        return result

    def __getitem__(self, key: Any) -> Any:
        result = super().__getitem__(key)
        chooses_codes = isinstance(key, slice) or (
            isinstance(key, list | np.ndarray) and np.ndim(key) == 1
        )
        if self.samples is not None and chooses_codes:
            result.samples = self.samples[key]
        return result

    def copy(self, order: Any = "C") -> Any:
        return self.__array_wrap__(np.array(self, order=order))
