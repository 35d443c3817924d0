#!/usr/bin/env python3
"""Checks that each folder includes only from itself and from the folders above it, and that no
modules include each other in a circle. A module is a .c file with the .h file of the same name.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ORDER = [
    "include",
    "src/base",
    "src/kernels",
    "src/convolution",
    "src/mpi",
    "src/column",
    "params",
    "io",
    "layers",
    "connections",
    "probes",
    "train",
    "solver",
    "library",
    "app",
    "sandbox",
    "tests",
]
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def level(path: Path, root: Path) -> int | None:
    return next((i for i, name in enumerate(ORDER) if path.is_relative_to(root / name)), None)


def included_files(source: Path, root: Path) -> Iterator[tuple[int, Path]]:
    """The project's own headers, found as the compiler finds them, with their line numbers."""
    for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), 1):
        if match := INCLUDE.match(line):
            places = [folder / match[1] for folder in (source.parent, root / "src", root)]
            if header := next((place for place in places if place.is_file()), None):
                yield number, header.resolve()


def circles(needs: dict[str, set[str]]) -> Iterator[str]:
    """Takes one include out of each circle that it reports, until none is left."""
    while True:
        try:
            TopologicalSorter({module: sorted(needs[module]) for module in needs}).prepare()
            return
        except CycleError as error:
            circle = error.args[1][::-1]
            needs[circle[0]].remove(circle[1])
            yield "modules include each other in a circle: " + " -> ".join(circle)


def complaints(root: Path) -> Iterator[str]:
    tops = {name.split("/")[0] for name in ORDER}
    needs: dict[str, set[str]] = {}
    for source in sorted(path for top in tops for path in (root / top).rglob("*.[ch]")):
        name, own = source.relative_to(root), level(source, root)
        if own is None:
            yield f"{name}: its folder has no place in the order in tools/check_includes.py"
            continue
        for number, header in included_files(source, root):
            other = level(header, root)
            if other is not None and other > own:
                yield f"{name}:{number}: {ORDER[own]} may not include from {ORDER[other]}"
            elif other is not None and header.with_suffix("") != source.with_suffix(""):
                needed = str(header.relative_to(root).with_suffix(""))
                needs.setdefault(str(name.with_suffix("")), set()).add(needed)
    yield from circles(needs)


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent
    found = list(complaints(root.resolve()))
    for complaint in found:
        print(complaint, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
