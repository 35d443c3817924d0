"""Makes and reads PVP files of every kind, without the program's own code."""

import math
import struct
from dataclasses import dataclass

import numpy as np

BINARY, NONSHARED, DENSE, SHARED, SPARSE = 2, 3, 4, 5, 6
HEADER_SIZE, WEIGHT_HEADER_SIZE = 80, 104


def header(kind, shape, count, time=0, records=1, size=HEADER_SIZE, depth=0, item=None):
    nx, ny, nf = shape
    record = nx * ny * nf % 2**31 if kind == DENSE else 0
    item = item or (8 if kind == SPARSE else 4)
    data_type = 2 if kind == BINARY else 1 if item == 1 else 3
    fields = [size, size // 4, kind, nx, ny, nf, records, record, item, data_type, 1, 1, nx, ny]
    return struct.pack("<18id", *fields, 0, depth, 1, count, time)


def floats(values):
    return np.asarray(values, "<f4").tobytes()


def frame_type(size):
    return np.dtype([("time", "<f8"), ("values", "<f4", (size,))])


def patch_type(size, code="<f4"):
    return np.dtype([("nx", "<u2"), ("ny", "<u2"), ("offset", "<u4"), ("values", code, (size,))])


def layer(shape, *writes, depth=0):
    """Each write is a list of batch elements."""
    frames = [(time, element) for time, batch in enumerate(writes) for element in batch]
    body = np.array(frames, frame_type(math.prod(shape))).tobytes()
    return header(DENSE, shape, len(frames), depth=depth) + body


def sparse(shape, *frames, kind=SPARSE):
    """Each frame maps indices to values, in the order in which they are stored."""
    parts = [header(kind, shape, len(frames))]
    for time, frame in enumerate(frames):
        entries = np.array(list(frame.items()), [("index", "<u4"), ("value", "<f4")])
        parts.append(struct.pack("<di", time, len(frame)))
        parts.append((entries if kind == SPARSE else entries["index"]).tobytes())
    return b"".join(parts)


def weights(patch, kernels, arbors=1, time=0, kind=SHARED, byte_range=None, depth=0, cell=None):
    """One frame. With a `byte_range` the kernels hold bytes."""
    count = len(kernels) // arbors
    code, item = ("u1", 1) if byte_range else ("<f4", 4)
    patches = np.array([(*patch[:2], 0, k) for k in kernels], patch_type(len(kernels[0]), code))
    extremes = byte_range or (np.nanmin(kernels), np.nanmax(kernels))
    start = header(
        kind, cell or (1, 1, count), arbors, time, arbors, WEIGHT_HEADER_SIZE, depth, item
    )
    return start + struct.pack("<3i2fi", *patch, *extremes, count) + patches.tobytes()


def read_layer(path):
    """The values of a dense activity file, by frame and neuron."""
    data = path.read_bytes()
    start, _, _, *shape = struct.unpack_from("<6i", data)
    return np.frombuffer(data, frame_type(math.prod(shape)), offset=start)["values"]


@dataclass
class WeightFrame:
    header: bytes  # up to the extremes
    extremes: list
    values: np.ndarray  # by arbor, patch and weight


def read_weights(path):
    """The frames of a file of weights that are not compressed."""
    data, frames = path.read_bytes(), []
    while data:
        (arbors,) = struct.unpack_from("<i", data, 24)
        *sides, least, greatest, count = struct.unpack_from("<3i2fi", data, HEADER_SIZE)
        kind = patch_type(math.prod(sides))
        patches = np.frombuffer(data, kind, arbors * count, WEIGHT_HEADER_SIZE)
        values = patches.reshape(arbors, count)["values"]
        frames.append(WeightFrame(data[:92], [least, greatest], values))
        data = data[WEIGHT_HEADER_SIZE + patches.nbytes :]
    return frames
