"""Synthetic CosmoFlow samples, as gzip TFRecords and again as x.npy and y.npy."""

import gzip
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from launch import Bench, output_of

COUNT, SIDE, CHANNELS, LABELS = 6, 128, 4, 4
RECORD_HEAD, RECORD_TAIL = 12, 4


def fields(message: bytes) -> Iterator[bytes]:
    """The contents of a protocol buffer's fields, which are all length-delimited here."""
    at = 0
    while at < len(message):
        length = shift = 0
        at += 1
        while message[at] >= 128:
            length |= (message[at] - 128) << shift
            at, shift = at + 1, shift + 7
        length |= message[at] << shift
        yield message[at + 1 : at + 1 + length]
        at += 1 + length


def features_of(path: Path) -> dict[bytes, bytes]:
    """The raw values of the one tf.train.Example in a file, by key."""
    (features,) = fields(gzip.decompress(path.read_bytes())[RECORD_HEAD:-RECORD_TAIL])
    return {key: next(fields(next(fields(value)))) for key, value in map(fields, fields(features))}


def npy_header(dtype: str, *shape: int) -> bytes:
    text = repr({"descr": dtype, "fortran_order": False, "shape": shape}).ljust(117) + "\n"
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text.encode()


def generate(generator: Path, folder: Path) -> None:
    records = folder / "records"
    size = ["--count", str(COUNT), "--side", str(SIDE)]
    output_of([str(generator), "--folder", str(records), *size])
    with (folder / "x.npy").open("wb") as x, (folder / "y.npy").open("wb") as y:
        x.write(npy_header("<i2", COUNT, SIDE, SIDE, SIDE, CHANNELS))
        y.write(npy_header("<f4", COUNT, LABELS))
        for features in map(features_of, sorted(records.glob("*.tfrecord"))):
            x.write(features[b"x"])
            y.write(features[b"y"])


@contextmanager
def beside(bench: Bench) -> Iterator[tuple[Path, Bench]]:
    """The folder of the samples, and a bench whose runs leave that alone."""
    bench.clear()
    try:
        generate(bench.binary.with_name("cosmoflow-generate"), bench.folder / "data")
        yield bench.folder / "data", Bench(bench.binary, bench.folder / "run")
    finally:
        bench.clear()
