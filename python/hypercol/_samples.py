"""A user's samples and masks on the library's five axes."""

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


def patch_axes(patch: Any) -> int:
    return 0 if patch is None else 3 if np.shape(patch) == (3,) else 2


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
        if isinstance(values, np.ma.MaskedArray) and np.any(values.mask):
            if mask is not None:
                raise Error("give a masked array or a mask, not both")
            mask = ~values.mask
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
