"""The progress bar of a long call, and the way out of it for Ctrl-C."""

import sys
import time
from collections.abc import Generator
from typing import Any

from ._library import Handle, Process, Watcher, call

POLL_SECONDS = 0.05
QUIET_SECONDS, REDRAW_SECONDS = 1.0, 0.2
WIDTH = 30


def is_interactive() -> bool:
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


class ProgressBar:
    """With `shown` None, it appears after a second, in a terminal or a notebook."""

    def __init__(self, total: float, unit: str, shown: bool | None) -> None:
        self.total, self.unit, self.done = total, unit, 0
        self.is_shown = is_interactive() if shown is None else shown
        self.start = time.monotonic()
        self.due = self.start + (0 if shown else QUIET_SECONDS)
        self.has_appeared = False
        self.exception: BaseException | None = None

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        if self.has_appeared:
            self.draw(self.done, "\n")

    def draw(self, done: int, end: str = "") -> None:
        now = time.monotonic()
        line = f"{done} {self.unit}"
        if 0 < self.total < 1e18:
            bar = "#" * int(WIDTH * min(1, done / self.total))
            line = f"[{bar:<{WIDTH}}] {done}/{self.total:.0f} {self.unit}"
        print(f"\r{line}, {now - self.start:.0f} s", end=end, file=sys.stderr, flush=True)
        self.has_appeared, self.due = True, now + REDRAW_SECONDS

    def show(self, done: int) -> None:
        if self.is_shown and time.monotonic() >= self.due:
            self.draw(done)

    def watching(self) -> Generator[int, Any, None]:
        """Python runs its signal handlers as soon as the library calls back, and ctypes would
        swallow what they raise. Only a generator is inside its `try` from the first instruction.
        """
        try:
            while True:
                progress = yield 0
                self.show(self.done + progress.contents.done)
        except GeneratorExit:
            return
        except BaseException as exception:
            self.exception = exception
        yield 1

    def call(self, watch: str, function: str, handle: Handle, *arguments: object) -> int:
        """Calls a function that returns how much it has done, under the watch that `watch` sets."""
        generator = self.watching()
        next(generator)
        watcher = Watcher(generator.send)
        with Process.lock:
            call(watch, handle, watcher, None, POLL_SECONDS)
            done: int = call(function, handle, *arguments)
        if self.exception:
            raise self.exception
        self.done += done
        self.show(self.done)
        return done
