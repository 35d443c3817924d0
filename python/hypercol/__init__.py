"""Sparse coding and neural columns, on NumPy's arrays. The C library does the arithmetic."""

from . import _library
from ._from_torch import from_torch
from ._library import Error, LibraryWarning
from .coder import SparseCoder
from .column import Column
from .files import Frames, read
from .groups import Group

__all__ = [
    "Column",
    "Error",
    "Frames",
    "Group",
    "LibraryWarning",
    "SparseCoder",
    "from_torch",
    "read",
]


def __getattr__(name: str) -> str:
    if name == "__version__":
        return str(_library.call("version"))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
