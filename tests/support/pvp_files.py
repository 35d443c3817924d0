"""Makes PVP files of every kind, and reads and writes .npy files, for the tests of the tools."""

import ast
import struct

BINARY, NONSHARED, DENSE, SHARED, SPARSE = 2, 3, 4, 5, 6


def header(kind, shape, count, time=0, records=1, size=80, depth=0, item=None):
    nx, ny, nf = shape
    record = nx * ny * nf % 2**31 if kind == DENSE else 0
    item = item or (8 if kind == SPARSE else 4)
    data_type = 2 if kind == BINARY else 1 if item == 1 else 3
    fields = [size, size // 4, kind, nx, ny, nf, records, record, item, data_type, 1, 1, nx, ny]
    return struct.pack("<18id", *fields, 0, depth, 1, count, time)


def floats(values):
    return struct.pack(f"<{len(values)}f", *values)


def layer(shape, *writes, depth=0):
    """Each write is a list of batch elements."""
    frames = [struct.pack("<d", t) + floats(e) for t, batch in enumerate(writes) for e in batch]
    return header(DENSE, shape, len(frames), depth=depth) + b"".join(frames)


def sparse(shape, *frames, kind=SPARSE):
    """Each frame maps indices to values, in the order in which they are stored."""
    parts = [header(kind, shape, len(frames))]
    for time, frame in enumerate(frames):
        parts.append(struct.pack("<di", time, len(frame)))
        parts += [struct.pack("<If", *pair)[: 8 if kind == SPARSE else 4] for pair in frame.items()]
    return b"".join(parts)


def weights(patch, kernels, arbors=1, time=0, kind=SHARED, byte_range=None, depth=0, cell=None):
    """One frame. With a `byte_range` the kernels hold bytes."""
    count = len(kernels) // arbors
    item = 1 if byte_range else 4
    start = header(kind, cell or (1, 1, count), arbors, time, arbors, 104, depth, item)
    values = [value for kernel in kernels for value in kernel]
    start += struct.pack("<3i2fi", *patch, *(byte_range or (min(values), max(values))), count)
    pack = bytes if byte_range else floats
    return start + b"".join(struct.pack("<HHI", *patch[:2], 0) + pack(k) for k in kernels)


def npy(shape, values):
    text = repr({"descr": "<f8", "fortran_order": False, "shape": shape}).encode() + b"\n"
    return b"\x93NUMPY\1\0" + struct.pack(f"<H{len(text)}s{len(values)}d", len(text), text, *values)


def read_npy(path):
    """The shape and the values of a float32 file."""
    data = path.read_bytes()
    start = 10 + struct.unpack_from("<H", data, 8)[0]
    shape = ast.literal_eval(data[10:start].decode())["shape"]
    return shape, [value for (value,) in struct.iter_unpack("<f", data[start:])]
