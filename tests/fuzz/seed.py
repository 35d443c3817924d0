#!/usr/bin/env python3
"""Fills FOLDER/TARGET, for each fuzz target, with the small files of the conformance cases."""

import gzip
import hashlib
import sys
import tarfile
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
    ".tfrecord": ["tfrecord"],
    ".manifest": ["manifest"],
    **{suffix: ["image"] for suffix in ".png .jpg .jpeg .bmp .ppm .pgm".split()},
}
# The cases were recorded from programs that write none.
MANIFEST = b"hypercol-checkpoint 1\nid 1f\nranks 2 1 1\nblocks 1 1 1\nblock 0\n0 0 a/b.pvp\n"


def examples():
    yield ".manifest", MANIFEST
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
