"""Seeded random layouts, and the check that a column leaves the same bytes on all of them."""

import itertools
import math
import os
import random
import shutil
from typing import NamedTuple

from support.program import snapshot

RESULTS = ("*.pvp", "*.npy", "*.bin", "*_batchElement_*.txt", "*.csv")
# HYPERCOL_TRIALS_PERCENT = 1000 tries ten times as many.
PERCENT = int(os.environ.get("HYPERCOL_TRIALS_PERCENT", 100))


class Layout(NamedTuple):
    """A grid and an I/O block are counts of columns, rows, planes and batch slices."""

    grid: tuple = (1, 1, 1, 1)
    block: tuple = (1, 1, 1, 1)
    threads: int = 1

    def run(self, program, folder, flags=""):
        grid = ("NumColumns", "NumRows", "NumPlanes", "BatchWidth")
        block = [f"CheckpointCell{key}" for key in (*grid[:3], "BatchDimension")]
        lines = [f"{k}:{v}\n" for k, v in zip((*grid, *block), self.grid + self.block, strict=True)]
        (folder / "layout.cfg").write_text("ParamsFile:all.params\n" + "".join(lines))
        arguments = f"layout.cfg -t {self.threads} {flags}"
        program.succeed(arguments, ranks=math.prod(self.grid), folder=folder)


def random_layouts(seed, count, depth, batch, most=8):
    draw = random.Random(seed)
    grids = [
        grid
        for grid in itertools.product(range(1, most + 1), repeat=4)
        if 1 < math.prod(grid) <= most and (depth > 1 or grid[2] == 1) and batch % grid[3] == 0
    ]
    for grid in draw.sample(grids, min(len(grids), math.ceil(count * PERCENT / 100))):
        block = tuple(
            draw.choice([n for n in range(1, side + 1) if side % n == 0]) for side in grid
        )
        yield Layout(grid, block, draw.randint(1, 3))


class SameBytes:
    """Runs all.params on one rank. It must save a checkpoint halfway and one at its end."""

    def __init__(self, program, files):
        self.program, self.files, self.runs = program, files, itertools.count()
        self.serial = self.lay_out()
        Layout().run(program, self.serial)
        *_, self.middle, self.last = sorted(
            path.relative_to(self.serial) for path in (self.serial / "saved").glob("Checkpoint*")
        )

    def lay_out(self):
        name = f"run{next(self.runs)}"
        for file, content in self.files.items():
            self.program.write(f"{name}/{file}", content)
        return self.program.folder / name

    def compare(self, layout, found, part):
        found, expected = snapshot(found, RESULTS), snapshot(self.serial / part, RESULTS)
        assert expected
        different = [name for name in {*found, *expected} if found.get(name) != expected.get(name)]
        assert not different, f"{part} on {layout}: {sorted(different)}"

    def check(self, layout):
        folder = self.lay_out()
        layout.run(self.program, folder)
        if layout.block == layout.grid:
            self.compare(layout, folder / "output", "output")
            self.compare(layout, folder / self.last, self.last)
        else:
            self.program.succeed("merge output merged", folder=folder)
            self.compare(layout, folder / "merged", "output")

    def check_resume(self, layout):
        """A resume cuts the output back, and goes on with it. That needs the same I/O block."""
        folder = shutil.copytree(self.serial, self.program.folder / f"run{next(self.runs)}")
        shutil.rmtree(folder / self.last)
        layout = layout._replace(block=layout.grid)
        layout.run(self.program, folder, f"-c {self.middle}")
        self.compare(layout, folder / "output", "output")
        self.compare(layout, folder / self.last, self.last)
