#!/usr/bin/env python3
"""Fills FOLDER/TARGET, for each fuzz target, with the small files of the conformance cases."""

import gzip
import hashlib
import io
import struct
import sys
import tarfile
import zipfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
LARGEST = 8192
TARGETS = {
    ".params": ["params", "column"],
    ".cfg": ["config"],
    ".config": ["config"],
    ".txt": ["list"],
    ".list": ["list"],
    ".pvp": ["pvp"],
    ".npy": ["npy"],
    ".npz": ["npz"],
    ".nii": ["nifti"],
    ".csv": ["csv"],
    ".tfrecord": ["tfrecord"],
    ".manifest": ["manifest"],
    **{suffix: ["image"] for suffix in ".png .jpg .jpeg .bmp .ppm .pgm".split()},
}
# The cases were recorded from programs that write none.
MANIFEST = b"hypercol-checkpoint 1\nid 1f\nranks 2 1 1\nblocks 1 1 1\nblock 0\n0 0 a/b.pvp\n"


def volumes():
    """Of 3 x 2 x 2 int16, in both versions and byte orders."""
    for order in "<>":
        one, two = bytearray(352 + 24), bytearray(544 + 24)
        struct.pack_into(
            f"{order}i36x8h14x2h34x3f", one, 0, 348, 3, 3, 2, 2, 1, 1, 1, 1, 4, 16, 352, 2, 1
        )
        one[344:348] = b"n+1\0"
        struct.pack_into(
            f"{order}i8s2h8q88xq", two, 0, 540, b"n+2", 4, 16, 3, 3, 2, 2, 1, 1, 1, 1, 544
        )
        yield from (bytes(one), bytes(two), gzip.compress(one))


def archives():
    header = b"{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3, 2)}"
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", method) as archive:
            archive.writestr("x.npy", b"\x93NUMPY\1\0%c\0%s%s" % (len(header), header, bytes(24)))
        yield file.getvalue()


def examples():
    yield ".manifest", MANIFEST
    yield from ((".nii", content) for content in volumes())
    yield from ((".npz", content) for content in archives())
    yield from ((".csv", content) for content in (b"1,2\n", b'file;x;y\r\n"a";1,5;2\nd/b;3;4\n'))
    for path in sorted((TESTS / "conformance" / "cases").rglob("*.*")):
        if path.name == "expected.tar.xz":
            with tarfile.open(path) as archive:
                frames = [member for member in archive if member.name.endswith(".pvp")]
                for member in frames[:: len(frames) // 3 + 1]:
                    yield ".pvp", archive.extractfile(member).read()
        elif path.is_file():
            content = path.read_bytes()
            yield path.suffix, content
            if path.suffix == ".tfrecord" and content.startswith(b"\x1f\x8b"):
                record = gzip.decompress(content)
                yield path.suffix, record
                yield path.suffix, record[12 : 12 + int.from_bytes(record[:8], "little")]


def main():
    for suffix, content in examples():
        for target in TARGETS.get(suffix, []):
            folder = Path(sys.argv[1], target)
            folder.mkdir(parents=True, exist_ok=True)
            (folder / hashlib.sha1(content).hexdigest()).write_bytes(content[:LARGEST])


if __name__ == "__main__":
    main()
