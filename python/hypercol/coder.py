"""Sparse coding as a scikit-learn transformer."""

import math
import os
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _coding, _learning
from ._arrays import Floats, Numbers, Shape, can_hold, drawn, numbers
from ._codes import codes_fit, remembering
from ._encoder import POOLINGS, Encoder, Settings, given_atoms, patch_sides, sides, stride_of, whole
from ._estimator import Estimator, not_fitted, random_source
from ._library import Error, warn
from ._progress import ProgressBar
from ._samples import Samples, five_axes, is_sparse

OUTPUTS = "array", "flat", "sparse"

# Each coder's latest encoder, with what it was made of: to make one takes as long as a small solve.
ENCODERS: weakref.WeakKeyDictionary[object, tuple[object, Encoder]] = weakref.WeakKeyDictionary()


class SparseCoder(Estimator):
    """Finds the codes a that minimise |x - D a|^2 / 2 + alpha |a|_1, and learns the atoms D.

    n_atoms: how many atoms `fit` learns.
    patch: an atom's size: one number or two for pictures, three for volumes, None for vectors.
    stride: between the places of atoms, a power of two; one number, or one for each axis.
    alpha: the solver's lambda. A larger one makes the codes sparser.
    signed: whether a code may be negative.
    dictionary: atoms that are used as they are, in place of n_atoms and patch. Nothing is learned.
    dict_init: atoms that learning starts from, likewise, in place of noise.
    standardize, local_mean: bring each sample to mean 0 and deviation 1, after removing its mean in
        a Gaussian window of this width. Reconstructions have the samples' own units.
    output: codes as an "array" of (N, [nz,] ny, nx, atoms), "flat", or "sparse" as a CSR matrix.
    pool, grid: "mean" or "max" reduces each code to so many cells on each axis, in a flat array.
    tolerance, max_iterations: stop once the energy is proven to be within this share of its
        minimum, or after so many iterations.
    n_steps, batch_size: the updates that `fit` makes, and the samples in each.
    threads: by default all cores. They change no result.
    progress: whether long calls show a bar; by default in a terminal or a notebook.
    """

    components_: Floats  # (atoms, [nz,] ny, nx, nf), or (atoms, nf)
    sample_shape_: Shape  # of the latest samples that were fitted

    def __init__(
        self,
        n_atoms: int = 64,
        patch: int | Sequence[int] | None = None,
        stride: int | Sequence[int] = 1,
        alpha: float = 1.0,
        *,
        signed: bool = False,
        dictionary: ArrayLike | None = None,
        dict_init: ArrayLike | None = None,
        standardize: bool = False,
        local_mean: float = 0.0,
        output: str = "array",
        pool: str | None = None,
        grid: int | Sequence[int] = 1,
        tolerance: float = 0.05,
        max_iterations: int = 1000,
        n_steps: int = 200,
        batch_size: int | None = None,
        threads: int | None = None,
        progress: bool | None = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
    ) -> None:
        self.n_atoms, self.patch, self.stride = n_atoms, patch, stride
        self.alpha, self.signed = alpha, signed
        self.dictionary, self.dict_init = dictionary, dict_init
        self.standardize, self.local_mean = standardize, local_mean
        self.output, self.pool, self.grid = output, pool, grid
        self.tolerance, self.max_iterations = tolerance, max_iterations
        self.n_steps, self.batch_size, self.random_state = n_steps, batch_size, random_state
        self.threads, self.progress = threads, progress

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=["float32"]),
            input_tags=InputTags(
                two_d_array=self.patch is None, three_d_array=self.patch is not None
            ),
            requires_fit=self.dictionary is None,
        )

    def __sklearn_is_fitted__(self) -> bool:
        return self.dictionary is not None or hasattr(self, "components_")

    def __getattr__(self, name: str) -> Any:
        if name == "components_" and self.dictionary is not None:
            return self._atoms()
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def _repr_png_(self) -> bytes | None:
        if not self.__sklearn_is_fitted__():
            return None
        atoms = self._atoms()
        return drawn(atoms.reshape(five_axes(atoms.shape, atoms.ndim - 2, "the atoms")))

    def _atoms(self) -> Floats:
        if self.dictionary is not None:
            return given_atoms(self.dictionary, self.patch, "the dictionary")
        if not hasattr(self, "components_"):
            raise not_fitted("this SparseCoder has no atoms yet; call fit, or give it a dictionary")
        return np.asarray(self.components_, np.float32)

    def _settings(self, atoms: Shape) -> Settings:
        if self.output not in OUTPUTS or self.pool not in list(POOLINGS):
            raise Error(f"output must be one of {OUTPUTS}, and pool one of {tuple(POOLINGS)}")
        if self.pool and (self.output == "sparse" or len(atoms) == 2):
            raise Error("pool gives dense features of pictures or volumes")
        axes = len(atoms) - 2
        shape = five_axes(atoms, axes, "the atoms")
        return Settings(
            shape,
            stride_of(self.stride, axes, shape),
            float(self.alpha),
            bool(self.signed),
            float(self.tolerance),
            self.max_iterations,
            self.threads,
            float(self.local_mean or 0),
            bool(self.standardize),
        )

    def _encoder(self, atoms: Floats) -> Encoder:
        settings = self._settings(atoms.shape)
        key = settings, atoms.tobytes(), os.getpid()
        known = ENCODERS.get(self)
        if not known or known[0] != key:
            known = ENCODERS[self] = key, Encoder(settings, atoms)
        return known[1]

    def _samples(self, X: ArrayLike, mask: ArrayLike | None, atoms: Shape) -> Samples:
        samples = Samples.of(X, mask, len(atoms) - 2)
        features = samples.values.shape[-1]
        if features != atoms[-1]:
            raise Error(
                f"X has {features} features, but SparseCoder is expecting {atoms[-1]} features as "
                f"input: its shape is {np.shape(X)}, and the atoms' is {atoms}"
            )
        return samples

    def fit(
        self, X: ArrayLike, y: object = None, *, mask: ArrayLike | None = None
    ) -> "SparseCoder":
        """Learns atoms afresh, from shuffled batches. After Ctrl-C it has those of that moment."""
        return self._fit(X, mask, goes_on=False, takes_all=False)

    def partial_fit(
        self, X: ArrayLike, y: object = None, *, mask: ArrayLike | None = None
    ) -> "SparseCoder":
        """Learns on from each of these samples once, in their order."""
        return self._fit(X, mask, goes_on=hasattr(self, "_learned"), takes_all=True)

    def _first_atoms(self, X: ArrayLike, goes_on: bool) -> tuple[Floats | None, Shape]:
        if goes_on or self.dictionary is not None:
            atoms = self._atoms()
        elif self.dict_init is not None:
            atoms = given_atoms(self.dict_init, self.patch, "dict_init")
        else:
            patch = patch_sides(self.patch, "patch")
            features = Samples.of(X, None, len(patch)).values.shape[-1]
            return None, (whole(self.n_atoms, "n_atoms"), *patch, features)
        return atoms, atoms.shape

    def _fit(
        self, X: ArrayLike, mask: ArrayLike | None, goes_on: bool, takes_all: bool
    ) -> "SparseCoder":
        atoms, shape = self._first_atoms(X, goes_on)
        samples, settings = self._samples(X, mask, shape), self._settings(shape)
        if self.dictionary is not None:
            for learned in "components_", "_learned":
                vars(self).pop(learned, None)
            self._note_samples(samples)
            return self
        random = random_source(self.random_state)
        seed, history = self._learned if goes_on else (int(random.randint(2**31)), b"")
        encoder = Encoder(settings, atoms, seed, history)
        size = _learning.batch_size(self.batch_size, settings, samples)
        total = len(samples) if takes_all else size * whole(self.n_steps, "n_steps")
        order = iter(range(total)) if takes_all else _learning.shuffled(len(samples), random)
        batches = _learning.batches(order, total, size)
        try:
            with ProgressBar(total, "samples", self.progress) as bar:
                has_been_active = _learning.learn(encoder, samples, batches, bar)
        except KeyboardInterrupt:
            self._keep(encoder, shape, seed, samples)
            raise
        self._keep(encoder, shape, seed, samples)
        if not has_been_active and not takes_all:
            warn("all codes are zero, so nothing is learned; lower alpha")
        return self

    def _keep(self, encoder: Encoder, shape: Shape, seed: int, samples: Samples) -> None:
        if history := encoder.history():
            self.components_, self._learned = encoder.atoms().reshape(shape), (seed, history)
            self._note_samples(samples)

    def _note_samples(self, samples: Samples) -> None:
        self.sample_shape_, self.n_features_in_ = samples.shape, samples.values.shape[-1]

    def _result_shape(self, samples: Shape, atoms: Shape) -> tuple[Shape, Shape]:
        """Of the codes of samples that have five axes: on five axes too, and as they are given."""
        axes = len(atoms) - 2
        shape = self._settings(atoms).code_shape(samples)
        if self.pool:
            shape = (shape[0], *sides(self.grid, axes, "grid"), shape[-1])
        if self.pool or self.output != "array":
            return shape, (shape[0], math.prod(shape[1:]))
        return shape, (shape[0], *shape[4 - axes :])

    def transform(
        self, X: ArrayLike, mask: ArrayLike | None = None, *, out: Floats | None = None
    ) -> Any:
        """The code of each sample. A side of a code is the sample's over the stride, rounded up.

        mask: 0 marks values that are unknown, and may be NaN. It is for each sample or for all.
        out: a float32 array for the codes, which may be mapped from a file.
        """
        atoms = self._atoms()
        samples, encoder = self._samples(X, mask, atoms.shape), self._encoder(atoms)
        shape, given = self._result_shape(samples.values.shape, atoms.shape)
        if out is not None and (self.output == "sparse" or not can_hold(out, given)):
            raise Error(
                f"out must be a writable float32 array of {given} in C order, for dense codes"
            )
        if self.output == "sparse":
            codes = _coding.encode_sparse(encoder, samples, self.progress)
        else:
            codes = np.empty(given, np.float32) if out is None else out
            _coding.encode(
                encoder, samples, self.progress, codes=codes.reshape(shape), pool=self.pool
            )
        if out is not None or self.pool:
            return codes
        if self.standardize or self.local_mean:
            kept = samples if isinstance(X, np.memmap) else samples.copy()
            return remembering(codes, samples.shape, kept)
        is_implied = self._sample_shape(codes, atoms.shape) == samples.shape
        return codes if is_implied else remembering(codes, samples.shape, None)

    def get_feature_names_out(self, input_features: object = None) -> Numbers:
        """Of flat or pooled codes, for samples of the size that was fitted."""
        atoms = self._atoms().shape
        if not hasattr(self, "sample_shape_"):
            raise not_fitted("the names depend on the samples' size; call fit")
        sample = five_axes((1, *self.sample_shape_), len(atoms) - 2, "the samples")
        count = math.prod(self._result_shape(sample, atoms)[0])
        return np.array([f"sparsecoder{number}" for number in range(count)], object)

    def fit_transform(
        self, X: ArrayLike, y: object = None, *, mask: ArrayLike | None = None
    ) -> Any:
        return self.fit(X, mask=mask).transform(X, mask)

    def _sample_shape(self, codes: Any, atoms: Shape) -> Shape | None:
        """What the codes remember, or else what was fitted, or else what the stride gives."""
        settings, axes = self._settings(atoms), len(atoms) - 2
        stride = settings.stride[3 - axes :]
        plain = tuple(side * step for side, step in zip(codes.shape[1:-1], stride, strict=False))
        is_grey = (
            atoms[-1] == 1 and self.dictionary is not None and np.ndim(self.dictionary) < len(atoms)
        )
        shapes = [getattr(codes, "sample_shape", None), getattr(self, "sample_shape_", None)]
        if len(codes.shape) == len(atoms):
            shapes.append(plain if is_grey else (*plain, atoms[-1]))
        return next((s for s in shapes if s and codes_fit(codes.shape, s, settings, axes)), None)

    def inverse_transform(
        self, X: Any, *, like: ArrayLike | None = None, mask: ArrayLike | None = None
    ) -> Floats:
        """What the codes describe, in their samples' own size and units.

        like, mask: what `transform` was given. Only codes that have been saved or rebuilt need it.
        """
        atoms, codes = self._atoms(), X.tocsr() if is_sparse(X) else numbers(X, "the codes")
        encoder = self._encoder(atoms)
        if self.pool:
            raise Error("pooled codes cannot be inverted; use reconstruct")
        samples = (
            getattr(X, "samples", None) if like is None else self._samples(like, mask, atoms.shape)
        )
        if samples is None and (self.standardize or self.local_mean):
            raise Error(
                "these codes do not remember their samples' units; give the samples as `like`"
            )
        shape = (
            self._sample_shape(X if hasattr(X, "shape") else codes, atoms.shape)
            if samples is None
            else samples.shape
        )
        if not shape or not codes_fit(codes.shape, shape, encoder.settings, atoms.ndim - 2):
            raise Error(
                f"codes of {codes.shape} do not fit atoms of {atoms.shape} and samples of "
                f"{shape or 'any size that is known; give the samples as `like`'}"
            )
        whole_shape = five_axes((codes.shape[0], *shape), atoms.ndim - 2, "the samples")
        if samples is not None and samples.values.shape != whole_shape:
            raise Error(f"there are {codes.shape[0]} codes for {len(samples)} samples")
        result = _coding.decode(encoder, codes, whole_shape, samples, self.progress)
        return result.reshape(-1, *shape)

    def reconstruct(
        self, X: ArrayLike, mask: ArrayLike | None = None, *, shifts: int = 1
    ) -> Floats:
        """Encodes and decodes, which removes noise and fills in what the mask hides.

        shifts: averages over so many offsets within the stride, which removes more noise.
        """
        atoms = self._atoms()
        samples = self._samples(X, mask, atoms.shape)
        result = np.empty(samples.values.shape, np.float32)
        _coding.encode(
            self._encoder(atoms),
            samples,
            self.progress,
            reconstructions=result,
            shifts=whole(shifts, "shifts"),
        )
        return result.reshape(-1, *samples.shape)

    def score(self, X: ArrayLike, y: object = None, *, mask: ArrayLike | None = None) -> float:
        """Minus the mean energy. It compares dictionaries at one alpha."""
        atoms = self._atoms()
        samples = self._samples(X, mask, atoms.shape)
        energies = np.empty(len(samples), np.float64)
        _coding.encode(self._encoder(atoms), samples, self.progress, energies=energies)
        return -float(energies.mean())
