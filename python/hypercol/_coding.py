"""Takes any number of samples through an encoder, a part at a time."""

import math
from typing import Any

import numpy as np

from ._arrays import Floats, Numbers, Shape
from ._encoder import POOLINGS, Batch, Encoder
from ._progress import ProgressBar
from ._samples import Samples, is_sparse


def batch_of(samples: Samples, *results: Numbers | None) -> Batch:
    return Batch(samples.values, samples.masks, *results)


def encode(
    encoder: Encoder,
    samples: Samples,
    progress: bool | None,
    *,
    codes: Floats | None = None,
    reconstructions: Floats | None = None,
    energies: Numbers | None = None,
    pool: str | None = None,
    shifts: int = 1,
) -> None:
    """Fills the results that are given. With `pool`, the codes' sides are the grid."""
    with ProgressBar(len(samples), "samples", progress) as bar:
        for part in encoder.parts(samples.values.shape):
            arrays = (None if a is None else a[part] for a in (codes, reconstructions, energies))
            batch = batch_of(samples[part], *arrays)
            batch.struct.shifts, batch.struct.pooling = shifts, POOLINGS[pool]
            if codes is not None:
                batch.struct.grid = codes.shape[1:4]
            encoder.run("encode", batch, range(len(samples))[part], bar)


def encode_sparse(encoder: Encoder, samples: Samples, progress: bool | None) -> Any:
    from scipy.sparse import csr_matrix, vstack

    size = math.prod(encoder.settings.code_shape(samples.values.shape)[1:])
    rows, room = [], None
    with ProgressBar(len(samples), "samples", progress) as bar:
        for part in encoder.parts(samples.values.shape):
            count = part.stop - part.start
            room = np.empty(count * size, np.float32) if room is None else room[: count * size]
            batch = batch_of(samples[part], room)
            encoder.run("encode", batch, range(len(samples))[part], bar)
            places = np.flatnonzero(room != 0)
            starts = np.searchsorted(places, size * np.arange(count + 1))
            rows.append(csr_matrix((room[places], places % size, starts), (count, size)))
    return vstack(rows, "csr")


def decode(
    encoder: Encoder,
    codes: Any,
    shape: Shape,
    samples: Samples | None,
    progress: bool | None,
) -> Floats:
    """The codes may be flat, or the rows of a CSR matrix."""
    result = np.empty(shape, np.float32)
    with ProgressBar(len(result), "samples", progress) as bar:
        for part in encoder.parts(shape):
            dense = codes[part].toarray() if is_sparse(codes) else codes[part]
            dense = np.ascontiguousarray(dense, np.float32)
            batch = (
                Batch(result[part].shape, None, dense, result[part])
                if samples is None
                else batch_of(samples[part], dense, result[part])
            )
            encoder.run("decode", batch, range(len(result))[part], bar)
    return result
