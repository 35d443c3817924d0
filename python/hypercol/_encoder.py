"""The library's encoder. Here every array has the five axes (count, nz, ny, nx, nf)."""

import ctypes
import math
import operator
import weakref
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _library
from ._arrays import Floats, Numbers, Shape, c_shape, described, numbers, readable
from ._library import Error, Handle, call
from ._progress import ProgressBar
from ._samples import five_axes, patch_axes

# A call takes about so many values of samples and codes, which bounds the copies that it needs.
VALUES_IN_A_CALL = 1 << 21
POOLINGS = {None: 0, "mean": 1, "max": 2}


def whole(value: object, name: str, least: int = 1) -> int:
    """An integer that fits a C int, which ctypes would cut short without a word."""
    if not isinstance(value, int | np.integer) or isinstance(value, bool):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not least <= operator.index(value) < 2**31:
        raise Error(f"{name} is {value}, but must be at least {least} and below 2^31")
    return int(value)


def sides(value: object, axes: int, name: str) -> Shape:
    """(z, y, x), from one size for all of the last `axes`, or one for each."""
    given = list(value) if isinstance(value, list | tuple | np.ndarray) else [value] * axes
    if len(given) != axes:
        raise Error(f"{name} is {value!r}, but must be one size or {axes}")
    return (1,) * (3 - axes) + tuple(whole(size, name) for size in given)


def patch_sides(patch: object, name: str) -> Shape:
    """Without the axes that the samples lack."""
    axes = patch_axes(patch)
    return sides(patch, axes, name)[3 - axes :] if axes else ()


def given_atoms(given: ArrayLike, patch: object, name: str) -> Floats:
    """With an axis for their features, so that two fewer than their axes are the samples'."""
    atoms = numbers(given, name)
    axes = patch_axes(patch) or {2: 0, 5: 3}.get(atoms.ndim, 2)
    shape = five_axes(atoms.shape, axes, name)
    if patch is not None and shape[1:4] != sides(patch, axes, "patch"):
        raise Error(f"patch is {patch}, but {name} has the shape {atoms.shape}")
    return np.asarray(atoms, np.float32).reshape(shape[0], *shape[4 - axes :])


def stride_of(stride: object, axes: int, atoms: Shape) -> Shape:
    """One number serves the axes along which the atoms extend. Vectors have zeros."""
    if axes == 0:
        if stride != 1:
            raise Error(f"stride is {stride!r}, but vectors have none; give a patch for pictures")
        return 0, 0, 0
    steps = sides(stride, axes, "stride")
    if not isinstance(stride, int | np.integer):
        return steps
    return tuple(step if side > 1 else 1 for step, side in zip(steps, atoms[1:4], strict=True))


@dataclass(frozen=True)
class Settings:
    shape: Shape  # of the atoms
    stride: Shape
    alpha: float
    signed: bool
    tolerance: float
    max_iterations: int
    threads: int | None
    local_mean: float = 0
    standardize: bool = False

    def code_shape(self, samples: Shape) -> Shape:
        pairs = zip(samples[1:4], self.stride, strict=True)
        return samples[0], *(-(-side // (step or side)) for side, step in pairs), self.shape[0]


def address(array: Numbers | None) -> int | None:
    return None if array is None else int(array.ctypes.data)


class Batch:
    """A hypercol_batch, and the arrays that it points to. Samples that are only a shape are for
    decoding. The results must be float32, or for the energies float64, and in C order."""

    def __init__(
        self,
        samples: Numbers | Shape,
        masks: Numbers | None = None,
        codes: Floats | None = None,
        reconstructions: Floats | None = None,
        energies: Numbers | None = None,
    ) -> None:
        samples = samples if isinstance(samples, tuple) else readable(samples)
        if masks is not None:  # which say only what is known, whether by 1 or by 255
            masks = np.ascontiguousarray(
                np.where(np.isfinite(masks), masks != 0, masks), np.float32
            )
        self.arrays = samples, masks, codes, reconstructions, energies
        self.struct = _library.Batch(
            size=ctypes.sizeof(_library.Batch),
            samples=(
                _library.Array(None, None, 5, samples)
                if isinstance(samples, tuple)
                else described(samples)
            ),
            masks=address(masks),
            mask_features=0 if masks is None else masks.shape[-1],
            codes=address(codes),
            reconstructions=address(reconstructions),
            energies=address(energies),
            culprit=-1,
        )


class Encoder:
    def __init__(
        self, settings: Settings, atoms: Numbers | None, seed: int = 0, history: bytes = b""
    ) -> None:
        self.settings = settings
        if atoms is not None:
            atoms = np.ascontiguousarray(atoms, np.float32).reshape(settings.shape)
        threads = _library.usable_threads(settings.threads)
        dictionary = _library.Dictionary(
            size=ctypes.sizeof(_library.Dictionary),
            atoms=address(atoms),
            shape=settings.shape,
            stride=settings.stride,
            alpha=settings.alpha,
            tolerance=settings.tolerance,
            max_iterations=whole(settings.max_iterations, "max_iterations"),
            is_signed=settings.signed,
            local_mean_width=settings.local_mean,
            standardizes=settings.standardize,
            threads=0 if threads is None else whole(threads, "threads"),
            seed=seed,
            history=history,
            history_size=len(history),
        )
        opened = call("encoder_open", ctypes.byref(dictionary))
        self.handle = Handle(opened, "encoder", "encoder_close")
        weakref.finalize(self, self.handle.drop)

    def parts(self, samples: Shape) -> Iterator[slice]:
        """Cuts the samples into the parts for one call each."""
        batch = call("encoder_batch", self.handle, c_shape(samples))
        values = math.prod(samples[1:]) + math.prod(self.settings.code_shape(samples)[1:])
        size = batch * max(1, VALUES_IN_A_CALL // (batch * values))
        return (slice(at, min(at + size, samples[0])) for at in range(0, samples[0], size))

    def run(self, task: str, batch: Batch, known_as: range | Numbers, bar: ProgressBar) -> None:
        """`known_as` has the numbers by which the user knows the samples."""
        try:
            bar.call("encoder_watch", task, self.handle, ctypes.byref(batch.struct))
        except Error as error:
            if batch.struct.culprit < 0:
                raise
            raise Error(f"sample {known_as[batch.struct.culprit]}: {error}") from None

    def atoms(self) -> Floats:
        atoms = np.empty(self.settings.shape, np.float32)
        call("encoder_atoms", self.handle, address(atoms), atoms.size)
        return atoms

    def history(self) -> bytes:
        return _library.bytes_from("encoder_history", self.handle)
