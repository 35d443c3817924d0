"""Replays a journal of file operations, and tells what a power cut would leave of them."""

import os
import struct
from collections import namedtuple
from pathlib import PurePosixPath

Operation = namedtuple("Operation", "rank call result descriptor number path target data")


def read_journal(path):
    operations = []
    with open(path, "rb") as journal:
        while line := journal.readline():
            rank, call, result, descriptor, number, name, target = line[:-1].decode().split("\t")
            data = journal.read(max(0, int(result))) if call == "pwrite" else b""
            numbers = int(result), int(descriptor), int(number)
            operations.append(Operation(int(rank), call, *numbers, name, target, data))
    return operations


class Progress:
    """Follows which step's checkpoint was the last that any block has shown as complete to -r."""

    def __init__(self, completed=None):
        self.completed = completed
        self.written = None

    def apply(self, op):
        if op.result < 0 or not op.path.endswith("/timeinfo.bin") or "rescued-" in op.path:
            return
        if op.call == "pwrite":
            _, self.written = struct.unpack("<dq", op.data)
        elif op.call == "rename":
            self.completed = self.written


class Node:
    """A file with its bytes, or a folder with its nodes by name: as seen, and as last synced."""

    def __init__(self, content):
        self.seen = self.synced = content

    @classmethod
    def load(cls, path):
        if path.is_file():
            return cls(path.read_bytes())
        return cls({child.name: cls.load(child) for child in path.iterdir()})


class Disk:
    def __init__(self, folder):
        self.root = Node.load(folder)
        self.open_nodes = {}

    def find(self, path):
        node = self.root
        for name in PurePosixPath(path).parts:
            node = node.seen[name]
        return node

    def name(self, path, node):
        """Gives the node this path, or with None takes the path away."""
        folder, name = os.path.split(path)
        parent = self.find(folder)
        parent.seen = {key: value for key, value in parent.seen.items() if key != name}
        if node:
            parent.seen[name] = node

    def open(self, op):
        folder, name = os.path.split(op.path)
        if op.number & os.O_CREAT and name not in self.find(folder).seen:
            self.name(op.path, Node(b""))
        node = self.open_nodes[op.rank, op.result] = self.find(op.path)
        if op.number & os.O_TRUNC:
            node.seen = b""

    def apply(self, op):
        """Absolute paths are those of inputs, which are only read."""
        if op.result < 0 or os.path.isabs(op.path):
            return
        node = self.open_nodes.get((op.rank, op.descriptor))
        if op.call == "open":
            self.open(op)
        elif op.call == "pwrite":
            before = node.seen[: op.number].ljust(op.number, b"\0")
            node.seen = before + op.data + node.seen[op.number + len(op.data) :]
        elif op.call == "ftruncate":
            node.seen = node.seen[: op.number].ljust(op.number, b"\0")
        elif op.call == "fsync":
            node.synced = node.seen
        elif op.call == "mkdir":
            self.name(op.path, Node({}))
        elif op.call == "remove":
            self.name(op.path, None)
        elif op.call == "rename":
            moved = self.find(op.path)
            self.name(op.path, None)
            self.name(op.target, moved)

    def remains(self, names, content):
        """Pairs of a path and its bytes, or None for a folder. Each argument is seen or synced."""

        def walk(folder, prefix):
            for name, node in sorted(getattr(folder, names).items()):
                is_folder = isinstance(node.seen, dict)
                yield prefix + name, None if is_folder else getattr(node, content)
                if is_folder:
                    yield from walk(node, f"{prefix}{name}/")

        return tuple(walk(self.root, ""))


def restore(remains, folder):
    for name, content in remains:
        if content is None:
            (folder / name).mkdir()
        else:
            (folder / name).write_bytes(content)
