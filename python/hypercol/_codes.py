"""What codes tell of the samples that they describe."""

import math
from typing import Any

import numpy as np

from ._arrays import Shape
from ._encoder import Settings
from ._samples import Samples, five_axes


def codes_fit(codes: Shape, sample: Shape, settings: Settings, axes: int) -> bool:
    """Whether codes of that shape, flat or not, can be those of such samples."""
    if len(sample) not in (axes, axes + 1) or not sample:
        return False
    shape = settings.code_shape(five_axes((1, *sample), axes, "the samples"))
    return codes[1:] in (shape[4 - axes :], (math.prod(shape),))


class Codes(np.ndarray[Any, Any]):
    """Codes that alone would not tell their samples' size or units, and so remember them.

    The samples follow a choice of codes, a copy, a pickle and arithmetic. Otherwise only their size
    is kept.
    """

    sample_shape: Shape | None
    samples: Samples | None

    def __array_finalize__(self, source: object) -> None:
        self.sample_shape, self.samples = getattr(source, "sample_shape", None), None

    def __array_wrap__(self, array: Any, context: Any = None, is_scalar: bool = False) -> Any:
        if array.shape != self.shape:
            return np.asarray(array)[()]
        return remembering(array, self.sample_shape, self.samples)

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

    def __reduce_ex__(self, protocol: Any) -> Any:
        return remembering, (np.asarray(self), self.sample_shape, self.samples)

    def __deepcopy__(self, memo: Any) -> Any:
        return self.copy("K")

    def __copy__(self) -> Any:
        return self.copy("K")


def remembering(codes: Any, sample_shape: Shape | None, samples: Samples | None) -> Any:
    """The same codes, dense or sparse, with a memory."""
    codes = codes.view(Codes) if isinstance(codes, np.ndarray) else codes
    codes.sample_shape, codes.samples = sample_shape, samples
    return codes
