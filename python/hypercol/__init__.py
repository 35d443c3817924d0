"""Sparse coding and neural columns, on NumPy's arrays. The C library does the arithmetic."""

from . import _library
from ._library import Error, LibraryWarning
from .column import Column
from .groups import Group

__all__ = ["Column", "Error", "Group", "LibraryWarning"]


def __getattr__(name: str) -> str:
    if name == "__version__":
        return str(_library.call("version"))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
