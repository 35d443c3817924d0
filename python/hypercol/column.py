"""Any params file, step by step."""

import ctypes
import math
import operator
import os
import sys
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _library
from ._arrays import Numbers, described, numbers, readable
from ._library import Error, Handle, Process, call, encoded
from ._progress import ProgressBar
from .groups import Group, checked_name

Path: TypeAlias = str | os.PathLike[str]
ALL_STEPS = 2**63 - 1


def params_value(value: object) -> str:
    """A Python value as the params language writes it."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, str | os.PathLike):
        text = os.fspath(value)
        if '"' in text or "\n" in text:
            raise Error(f"a string in params can hold neither quotes nor line breaks: {text!r}")
        return f'"{text}"'
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(params_value, value))}]"
    if value is None or isinstance(value, bool):
        return {None: "NULL", True: "true", False: "false"}[value]
    if isinstance(value, int | float):
        return repr(value).replace("inf", "infinity")
    raise TypeError(f"a parameter takes a number, a flag, a string or a list, not {value!r}")


def lent(layer: str, array: Numbers, validation: bool) -> _library.Samples:
    return _library.Samples(encoded(checked_name(layer)), validation, described(array))


def fortran_handle(comm: Any) -> Any:
    mpi = sys.modules.get("mpi4py.MPI")
    if not mpi or not isinstance(comm, mpi.Intracomm) or comm == mpi.COMM_NULL:
        raise TypeError(f"comm must be an intracommunicator of mpi4py, not {comm!r}")
    if not mpi.Is_initialized() or mpi.Is_finalized():
        raise Error("MPI is not running")
    return ctypes.pointer(ctypes.c_int(comm.py2f()))


class CollectiveHandle(Handle):
    def checked(self) -> int:
        if sys.modules["mpi4py.MPI"].Is_finalized():
            self.address = 0
        return super().checked()

    def close(self) -> None:
        if not sys.modules["mpi4py.MPI"].Is_finalized():
            super().close()

    def drop(self) -> None:
        """The ranks' garbage collectors do not run together."""


class Column(Mapping[str, Group]):
    """An open column, and a mapping from names to its groups.

    params: the path of a params file, or the text of one.
    set: values that replace the file's, such as {"V1.VThresh": 0.4}.
    threads: for this rank; by default its share of the cores.
    comm: an mpi4py communicator, all of whose ranks then make the same calls.
    samples, validation: by the name of an NpyLayer, arrays in place of its files. One in C order
        is read where it lies, so it may be mapped from a file, and changed between steps.
    output: True to write output and checkpoints where the params say, or a folder for outputPath.
    resume: True for the newest checkpoint, or the folder of one.
    flags: further words of the command line, such as ["-rows", "2"].
    lean: hidden layers keep only what training needs, as in the program, and cannot be read.
    progress: whether long calls show a bar; by default in a terminal or a notebook.
    """

    def __init__(
        self,
        params: Path,
        *,
        set: Mapping[str, object] | None = None,
        threads: int | None = None,
        comm: object = None,
        samples: Mapping[str, ArrayLike] | None = None,
        validation: Mapping[str, ArrayLike] | None = None,
        output: bool | Path = False,
        resume: bool | Path = False,
        flags: Sequence[str] = (),
        lean: bool = False,
        progress: bool | None = None,
    ) -> None:
        words = list(flags)
        for name, value in (set or {}).items():
            words += ["--set", f"{name}={params_value(value)}"]
        if (threads := _library.usable_threads(threads)) is not None:
            words += ["-t", str(operator.index(threads))]
        if not isinstance(output, bool):
            words += ["-o", os.fspath(output)]
        if resume is not False:
            words += ["-r"] if resume is True else ["-c", os.fspath(resume)]
        self.progress = progress
        self._arrays = {
            (layer, is_validation): readable(numbers(array, f"the samples of {layer}"))
            for is_validation, arrays in enumerate([samples, validation])
            for layer, array in (arrays or {}).items()
        }
        self._candidates: dict[tuple[str, bool], list[Numbers]] = {}
        self._handle = self._open(params, words, comm, output is False, lean)
        weakref.finalize(self, self._handle.drop)
        self._names = _library.names("group_name", self._handle)
        self._batch = int(Group(self, self._handle, self._names[0], 0).params["nbatch"])

    def _open(
        self, params: Path, words: list[str], comm: object, writes_nothing: bool, lean: bool
    ) -> Handle:
        is_text = isinstance(params, str) and "{" in params and not os.path.exists(params)
        arrays = [lent(layer, array, bool(kind)) for (layer, kind), array in self._arrays.items()]
        setup = _library.Setup(
            size=ctypes.sizeof(_library.Setup),
            params_file=None if is_text else encoded(params),
            params_text=encoded(params) if is_text else None,
            flags=(ctypes.c_char_p * (len(words) + 1))(*map(encoded, words)),
            fortran_comm=None if comm is None else fortran_handle(comm),
            writes_nothing=writes_nothing,
            samples_count=len(arrays),
            samples=(_library.Samples * len(arrays))(*arrays),
            is_lean=bool(lean),
        )
        kind = Handle if comm is None else CollectiveHandle
        return kind(call("open_with", ctypes.byref(setup)), "column", "close")

    def close(self) -> None:
        """Writes the output that is still in memory, and frees the column."""
        self._handle.close()
        self._arrays, self._candidates = {}, {}

    def __enter__(self) -> "Column":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, name: str) -> Group:
        if call("group_kind", self._handle, checked_name(name)) is None:
            raise KeyError(call("error"))
        return Group(self, self._handle, name, self._batch)

    def __repr__(self) -> str:
        state = f"at t = {self.time:g}" if self._handle.address else "closed"
        return f"<Column of {', '.join(self._names[1:])}; {state}>"

    def _repr_svg_(self) -> str | None:
        is_open = self._handle.address
        return (
            _library.bytes_from("draw_column", self._handle).decode(errors="replace")
            if is_open
            else None
        )

    def __reduce__(self) -> str:
        raise TypeError("a Column cannot be copied or pickled; save it with checkpoint()")

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    @property
    def time(self) -> float:
        return float(call("time", self._handle))

    def step(self, steps: int = 1) -> int:
        """Returns how many steps it took, which is fewer once the run is over.

        Ctrl-C ends it after the present step. A sparse code that is being solved stays rough.
        """
        steps = max(-ALL_STEPS, min(operator.index(steps), ALL_STEPS))
        with ProgressBar(self._length_of(steps), "steps", self.progress) as bar:
            return bar.call("watch", "step", self._handle, steps)

    def _length_of(self, steps: int) -> float:
        if steps <= 1:
            return steps
        params = self[self._names[0]].params
        return min(steps, math.ceil((params["stopTime"] - self.time) / params["dt"] - 0.5))

    def run(self) -> int:
        """Steps to the end of the run."""
        return self.step(ALL_STEPS)

    def checkpoint(self) -> None:
        """Writes a checkpoint where the params say. The column needs `output`."""
        call("checkpoint", self._handle)

    def set_samples(self, layer: str, samples: ArrayLike, *, validation: bool = False) -> None:
        """Replaces an array that the column was opened with, by another of the same shape."""
        array = readable(numbers(samples, f"the samples of {layer}"))
        with Process.lock:
            # All stay alive until it is certain which of them the library holds.
            self._candidates.setdefault((layer, validation), []).append(array)
            call("set_samples", self._handle, ctypes.byref(lent(layer, array, validation)))
            self._arrays[layer, validation] = array
            del self._candidates[layer, validation]
