"""CosmoFlow at full size on 4 x 4 x 4 ranks: its losses, its memory and its checkpoint."""

from dataclasses import replace

import universes
from cosmoflow import PARAMS
from goals import Row, at_most, under
from launch import SINGLE_COPY, Bench, output_of
from networks import column, layer

SIDE, MEGABYTES, EXTRA_PERCENT = 4, 120, 10
RANKS = SIDE**3
FOUR_BLOCKS = "CheckpointCellNumPlanes = 1\n"


def cube(side: int) -> list[str]:
    return [word for axis in ("-columns", "-rows", "-planes") for word in (axis, str(side))]


def idle_megabytes(bench: Bench) -> float:
    """The least of as many ranks, in a column that has next to nothing."""
    bench.clear()
    params = bench.folder / "idle.params"
    params.write_text(column(RANKS) + layer("ConstantLayer", "Idle", 1, 0))
    return min(bench.run_here(str(params), "-t", "1", ranks=RANKS).peak_megabytes)


def losses(bench: Bench) -> list[str]:
    """As they are written, with the nine digits that tell floats apart."""
    (table,) = bench.output.glob("**/training.csv")
    return [row.split(",")[1] for row in table.read_text().split()[1:]]


def checkpoint_bytes(bench: Bench) -> int:
    return sum(path.stat().st_size for path in bench.output.glob("Last/**/*") if path.is_file())


def measure(bench: Bench) -> list[Row]:
    """The second step's loss depends on all gradients of the first."""
    with universes.beside(bench) as (data, runner):
        # Without its usual single copy, Open MPI passes all messages through the ranks' shared
        # segments, and each rank's resident size then counts those of all the others too.
        runner = replace(runner, unset=(SINGLE_COPY,))
        flags = ["-w", str(data), "--set", "column.stopTime=2"]
        flags += ["--set", f"column.lastCheckpointDir={runner.output / 'Last'}"]
        runner.run(str(PARAMS), *flags)
        expected, in_one_block = losses(runner), checkpoint_bytes(runner)
        config = data / "blocks.ini"
        config.write_text(f"ParamsFile = {PARAMS}\n{FOUR_BLOCKS}")
        run = runner.run(str(config), *flags, *cube(SIDE), "-t", "1", ranks=RANKS)
        found, in_four_blocks = losses(runner), checkpoint_bytes(runner)
        idle = idle_megabytes(runner)
        output_of([str(bench.binary), "check", str(PARAMS), *flags, *cube(8)])
    return [
        Row(f"two losses on {RANKS} ranks", " ".join(found), " ".join(expected), found == expected),
        Row("an idle rank", f"{idle:.2f} MB"),
        under("the fullest rank beyond that", max(run.peak_megabytes) - idle, MEGABYTES, "MB"),
        at_most(
            "checkpoint in four blocks, beyond one",
            100 * (in_four_blocks / in_one_block - 1),
            EXTRA_PERCENT,
            "%",
        ),
        Row("check on 8 x 8 x 8", "accepted"),
    ]
