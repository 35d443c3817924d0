"""The C library, as include/hypercol.h declares it, and the one way to call it."""

import ctypes
import inspect
import os
import threading
import warnings
from ctypes import POINTER, Structure, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

SONAME = "libhypercol.so.0"
MOST_AXES = 8


class Error(ValueError):
    """A refusal or a failure of the library, with its message."""


class LibraryWarning(UserWarning):
    """What the program would print as a warning."""


def warn(message: str) -> None:
    """Blames the line that has called the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("hypercol."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, LibraryWarning, level)


class Array(Structure):
    _fields_ = [
        ("values", c_void_p),
        ("type", c_char_p),
        ("axes", c_int),
        ("shape", c_int64 * MOST_AXES),
    ]


class Samples(Structure):
    _fields_ = [("layer", c_char_p), ("are_for_validation", c_int), ("array", Array)]


class Setup(Structure):
    _fields_ = [
        ("size", c_size_t),
        ("params_file", c_char_p),
        ("params_text", c_char_p),
        ("flags", POINTER(c_char_p)),
        ("comm", c_void_p),
        ("fortran_comm", POINTER(c_int)),
        ("writes_nothing", c_int),
        ("samples_count", c_int),
        ("samples", POINTER(Samples)),
        ("is_lean", c_int),
    ]


class Dictionary(Structure):
    _fields_ = [
        ("size", c_size_t),
        ("atoms", c_void_p),
        ("shape", c_int64 * 5),
        ("stride", c_int * 3),
        ("alpha", c_double),
        ("tolerance", c_double),
        ("max_iterations", c_int),
        ("is_signed", c_int),
        ("local_mean_width", c_double),
        ("standardizes", c_int),
        ("threads", c_int),
        ("seed", ctypes.c_uint32),
        ("history", c_char_p),
        ("history_size", c_int64),
    ]


class Batch(Structure):
    _fields_ = [
        ("size", c_size_t),
        ("samples", Array),
        ("masks", c_void_p),
        ("mask_features", c_int),
        ("codes", c_void_p),
        ("pooling", c_int),
        ("grid", c_int * 3),
        ("reconstructions", c_void_p),
        ("shifts", c_int),
        ("energies", c_void_p),
        ("culprit", c_int64),
    ]


class Progress(Structure):
    _fields_ = [("context", c_void_p), ("done", c_int64)]


Watcher = ctypes.CFUNCTYPE(c_int, POINTER(Progress))

# The result and then the arguments of each function, by the letters of C_TYPES.
C_TYPES = {"-": None, "i": c_int, "l": c_int64, "d": c_double, "s": c_char_p, "p": c_void_p}
SIGNATURES = {
    "version": "s",
    "error": "s",
    "warnings": "s",
    "set_quiet": "-i",
    "open_with": "pp",
    "set_samples": "ipp",
    "close": "ip",
    "step": "lpl",
    "watch": "ipppd",
    "time": "dp",
    "checkpoint": "ip",
    "group_name": "spi",
    "group_kind": "sps",
    "group_type": "sps",
    "get_param": "ipssp",
    "set_param": "ipssd",
    "activity_shape": "ipsp",
    "get_activity": "ipspl",
    "set_activity": "ipspl",
    "get_potential": "ipspl",
    "set_potential": "ipspl",
    "weights_shape": "ipsp",
    "get_weights": "ipspl",
    "set_weights": "ipspl",
    "learned_name": "spsi",
    "learned_shape": "ipssp",
    "get_learned": "ipsspl",
    "set_learned": "ipsspl",
    "get_measure": "ipsspl",
    "draw_column": "lppl",
    "draw_atoms": "lpppl",
    "encoder_open": "pp",
    "encoder_close": "ip",
    "encoder_watch": "ipppd",
    "encode": "lpp",
    "decode": "lpp",
    "learn": "lpp",
    "encoder_batch": "ipp",
    "encoder_atoms": "ippl",
    "encoder_history": "lppl",
    "code_gradients": "ipppdpp",
    "file_open": "psi",
    "file_close": "ip",
    "file_shape": "ipp",
    "file_read": "ipllpp",
}


@cache
def load() -> ctypes.CDLL:
    beside = Path(__file__).with_name(SONAME)
    path = os.environ.get("HYPERCOL_LIBRARY") or beside
    if not os.path.exists(path):
        raise ImportError(f"{path} is missing; install with pip, or name it in HYPERCOL_LIBRARY")
    library = ctypes.CDLL(str(path))
    for name, letters in SIGNATURES.items():
        function = getattr(library, f"hypercol_{name}")
        function.restype, *function.argtypes = (C_TYPES[letter] for letter in letters)
    library.hypercol_set_quiet(1)
    return library


class Process:
    """The library serves one call at a time, and a call can run Python code in its watcher."""

    lock = threading.RLock()
    is_in_library = False
    is_forked = False
    is_torn = False  # a call was under way at the fork, and will never end here
    orphans: list[tuple[str, int]] = []  # handles that were dropped during a call

    @classmethod
    def after_fork(cls) -> None:
        cls.lock, cls.is_forked, cls.orphans = threading.RLock(), True, []
        cls.is_torn = cls.is_in_library


os.register_at_fork(after_in_child=Process.after_fork)


def usable_threads(threads: int | None) -> int | None:
    """OpenMP's threads do not survive a fork, and the child would wait for them for ever."""
    return 1 if Process.is_forked else threads


class Handle:
    """An object of the library, which the function `closer` frees."""

    def __init__(self, address: int, noun: str, closer: str) -> None:
        self.address, self.noun, self.closer = address, noun, closer
        self.process = os.getpid()

    def checked(self) -> int:
        if not self.address:
            raise Error(f"the {self.noun} is closed")
        if self.process != os.getpid():
            raise Error(f"the {self.noun} belongs to the process from which this one was forked")
        return self.address

    def close(self) -> None:
        with Process.lock:
            refuse_nesting()
            address, self.address = self.address, 0
            if address and self.process == os.getpid():
                call(self.closer, address)

    def drop(self) -> None:
        """Closes it for the garbage collector, which may run at any time and on any thread."""
        if not self.address or self.process != os.getpid():
            return
        Process.orphans.append((self.closer, self.address))
        self.address = 0
        if Process.lock.acquire(blocking=False):
            try:
                close_orphans()
            finally:
                Process.lock.release()


def close_orphans() -> None:
    while Process.orphans and not Process.is_in_library:
        call(*Process.orphans.pop())


def refuse_nesting() -> None:
    if Process.is_torn:
        raise Error("this process was forked during a call of hypercol; start it by spawn instead")
    if Process.is_in_library:
        raise Error("hypercol cannot be called from a signal handler during one of its own calls")


def encoded(text: str | os.PathLike[str]) -> bytes:
    result = os.fsencode(text)
    if b"\0" in result:
        raise Error(f"{text!r} holds a null character")
    return result


def converted(argument: object) -> object:
    if isinstance(argument, Handle):
        return argument.checked()
    return encoded(argument) if isinstance(argument, str) else argument


def call(name: str, *arguments: object) -> Any:
    """Calls hypercol_NAME without the GIL. A failure is an Error, and a string comes as str."""
    library, kind = load(), SIGNATURES[name][0]
    with Process.lock:
        refuse_nesting()
        Process.is_in_library = True
        try:
            result = getattr(library, f"hypercol_{name}")(*map(converted, arguments))
            has_failed = result is None if kind == "p" else kind in "il" and result < 0
            message, said = library.hypercol_error(), library.hypercol_warnings()
        finally:
            Process.is_in_library = False
        close_orphans()
    for line in os.fsdecode(said).splitlines():
        warn(line)
    if has_failed:
        raise Error(os.fsdecode(message))
    return os.fsdecode(result) if isinstance(result, bytes) else result


def bytes_from(function: str, *arguments: object) -> bytes:
    """From a function that takes a buffer and its capacity last, and returns the size."""
    with Process.lock:
        buffer = ctypes.create_string_buffer(call(function, *arguments, None, 0))
        call(function, *arguments, buffer, len(buffer))
    return buffer.raw


def shape_from(function: str, *arguments: object, axes: int = 0) -> tuple[int, ...]:
    """`axes` is for a function that does not return their number."""
    shape = (c_int64 * MOST_AXES)()
    returned = call(function, *arguments, shape)
    return tuple(shape[: axes or returned])


def names(function: str, *arguments: object) -> list[str]:
    """All that a function gives which takes an index last, and ends with NULL."""
    found: list[str] = []
    while (name := call(function, *arguments, len(found))) is not None:
        found.append(name)
    return found
