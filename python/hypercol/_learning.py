"""Takes samples through an encoder that learns, a batch at a time."""

import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from ._arrays import Numbers
from ._coding import batch_of
from ._encoder import Encoder, Settings, whole
from ._progress import ProgressBar
from ._samples import Samples

# A batch has about so many places at which an atom can be active.
PLACES_IN_BATCH, LARGEST_BATCH = 1024, 256


def batch_size(given: int | None, settings: Settings, samples: Samples) -> int:
    if given is not None:
        return min(whole(given, "batch_size"), len(samples))
    places = math.prod(settings.code_shape(samples.values.shape)[1:4])
    return min(max(2, -(-PLACES_IN_BATCH // places)), LARGEST_BATCH, len(samples))


def shuffled(count: int, random: np.random.RandomState) -> Iterator[int]:
    """Epoch after epoch."""
    return itertools.chain.from_iterable(random.permutation(count) for _ in itertools.count())


def batches(order: Iterator[int], total: int, size: int) -> Iterator[Numbers]:
    return (np.fromiter(order, int, min(size, total - at)) for at in range(0, total, size))


def learn(encoder: Encoder, samples: Samples, batches: Iterable[Numbers], bar: ProgressBar) -> bool:
    """Says whether any code was not all zero."""
    has_been_active = False
    for chosen in batches:
        shape = encoder.settings.code_shape((len(chosen), *samples.values.shape[1:]))
        codes = None if has_been_active else np.empty(shape, np.float32)
        encoder.run("learn", batch_of(samples[chosen], codes), chosen, bar)
        has_been_active = codes is None or bool(codes.any())
    return has_been_active
