"""Writes .npy, TFRecord and PVP files and reads layer output, without the program's own code."""

import itertools
import math
import struct

from support.program import ProgramTest

# NumPy's type codes, and the struct module's.
CODES = {
    "i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I", "i8": "q", "u8": "Q",
    "f2": "e", "f4": "f", "f8": "d",
}  # fmt: skip
NX, NY, NZ, NF = 4, 2, 3, 2
SIZE = NX * NY * NZ * NF


def pack(values, descr):
    return struct.pack(f"{descr[0].replace('|', '<')}{len(values)}{CODES[descr[1:]]}", *values)


def npy(values, shape, descr="<f4", fortran=False, version=1):
    if fortran:
        strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        steps = [range(0, n * stride, stride) for n, stride in zip(shape, strides, strict=True)]
        values = [values[sum(place)] for place in itertools.product(*reversed(steps))]
    header = repr({"descr": descr, "fortran_order": fortran, "shape": shape}).encode() + b"\n"
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + pack(values, descr)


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
    size = nx * rows * nf
    header = (80, 20, 4, nx, rows, nf, 1, size, 4, 3, 1, 1, nx, rows, 0, depth, 1, len(frames))
    body = b"".join(struct.pack("<d", 0) + pack(frame, "<f4") for frame in frames)
    return struct.pack("<18id", *header, 0) + body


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
        data = (self.folder / folder / f"{name}.pvp").read_bytes()
        frame = struct.Struct(f"<8x{math.prod(struct.unpack_from('<3i', data, 12))}f")
        return [list(values) for values in frame.iter_unpack(data[80:])]

    def indices(self, name, folder="output"):
        return [int(frame[0]) for frame in self.frames(name, folder)]
