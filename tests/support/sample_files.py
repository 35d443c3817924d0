"""Makes .npy and TFRecord files, and columns that show their samples."""

import io
import struct

import numpy as np

from support import pvp_files
from support.program import ProgramTest, dense_frames

CODES = "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split()
NX, NY, NZ, NF = 4, 2, 3, 2
SIZE = NX * NY * NZ * NF


def pack(values, descr):
    return np.asarray(values, descr).tobytes()


def npy(values, shape, descr="<f4", fortran=False, version=1):
    array = np.asarray(np.reshape(np.asarray(values, descr), shape), order="F" if fortran else "C")
    file = io.BytesIO()
    np.lib.format.write_array(file, array, (version, 0))
    # NumPy gives single bytes no order, but other writers do.
    return file.getvalue().replace(array.dtype.str.encode(), descr.encode(), 1)


def npy_header(shape, descr="<f4"):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        file, {"descr": descr, "fortran_order": False, "shape": shape}
    )
    return file.getvalue()


def read_npy(path):
    """The shape and the values of a float32 file."""
    array = np.load(path, mmap_mode="r")
    assert (array.dtype.str, array.flags.c_contiguous) == ("<f4", True)
    assert path.stat().st_size == array.offset + array.nbytes
    return array.shape, array.ravel().tolist()


def checksum(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)


def framed(data):
    length = struct.pack("<Q", len(data))
    return length + checksum(length) + data + checksum(data)


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, body):
    return varint(number << 3 | 2) + varint(len(body)) + body


def byte_string(data):
    return field(1, field(1, data))


def float_list(values, packed=True):
    if packed:
        return field(2, field(1, pack(values, "<f4")))
    return field(2, b"".join(b"\x0d" + pack([value], "<f4") for value in values))


def int64_list(values, packed=True):
    if packed:
        return field(3, field(1, b"".join(map(varint, values))))
    return field(3, b"".join(b"\x08" + varint(value) for value in values))


def example(**features):
    entries = (field(1, field(1, key.encode()) + field(2, it)) for key, it in features.items())
    return field(1, b"".join(entries))


def volume(index):
    """A sample whose first value is its index."""
    return [index + 3 * i for i in range(SIZE)]


def record(index):
    return framed(example(x=byte_string(pack(volume(index), "<i2")), y=float_list([index])))


def dense_pvp(frames, nx, rows, nf, depth=0):
    return pvp_files.layer((nx, rows, nf), frames, depth=depth)


def layer(name, kind, settings):
    return f'{kind} "{name}" = {{ initialWriteTime = 1; {settings} }};\n'


class SampleTest(ProgramTest):
    def model(self, *groups, steps=2, batch=2, column=f"nx = {NX}; ny = {NY}; nz = {NZ};"):
        """Writes a params file, and returns the arguments that run it."""
        head = f"""HyPerCol "column" = {{
            {column} nbatch = {batch}; stopTime = {steps}; randomSeed = 12345678;
            outputPath = "output"; lastCheckpointDir = "last";
        }};\n"""
        self.write("model.params", head + "".join(groups))
        return "-p model.params -t 1"

    def frames(self, name, folder="output"):
        return dense_frames(self.folder / folder / f"{name}.pvp")

    def indices(self, name, folder="output"):
        return [int(frame[0]) for frame in self.frames(name, folder)]
