"""Starts the program on 2 cores, and measures its time and memory."""

import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
CORES = 2
REPEATS = 3
TRIAL_STEPS, FEWEST_STEPS = 3, 12
SINGLE_COPY = "OMPI_MCA_btl_vader_single_copy_mechanism"

# Open MPI then runs as root and in containers, and leaves the ranks on the cores they inherit.
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMP_NUM_THREADS": str(CORES),
    SINGLE_COPY: "none",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    **os.environ,
}


class BenchError(Exception):
    """A measurement could not be made."""


def keep_to_cores() -> None:
    """Children inherit this, so hypercol and its peer get the same cores."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])


def output_of(command: list[str], folder: Path = HERE, unset: tuple[str, ...] = ()) -> str:
    try:
        result = subprocess.run(
            command,
            cwd=folder,
            env={name: value for name, value in ENVIRONMENT.items() if name not in unset},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
    except OSError as error:
        raise BenchError(f"cannot run {command[0]}: {error.strerror}") from error
    if result.returncode != 0:
        raise BenchError(f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def seconds_of(command: list[str], folder: Path = HERE) -> float:
    start = time.perf_counter()
    output_of(command, folder)
    return time.perf_counter() - start


@dataclass(frozen=True)
class Run:
    log: str
    seconds: float
    peak_megabytes: list[float]  # resident, by rank

    @property
    def milliseconds_a_step(self) -> float:
        """By the program's own clock, which leaves out start-up and checkpoints."""
        return float(re.findall(r"([\d.]+) ms a step", self.log)[-1])


@dataclass(frozen=True)
class Bench:
    """The program, and a folder that is one workload's alone."""

    binary: Path
    folder: Path
    unset: tuple[str, ...] = ()  # of ENVIRONMENT, for its runs

    @property
    def output(self) -> Path:
        return self.folder / "output"

    def clear(self) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)
        self.folder.mkdir(parents=True)

    def run(self, params: str, *flags: str, ranks: int = 1) -> Run:
        """Runs a params or config file from nothing, with the cores shared among the ranks."""
        self.clear()
        return self.run_here(params, *flags, ranks=ranks)

    def run_steadily(self, text: str, seconds: float) -> Run:
        """Runs the text of a params file for about that long, which hides its first steps."""
        self.clear()
        path = self.folder / "network.params"
        path.write_text(text)
        flags = [str(path), "--set", "column.lastCheckpointDir=", "--set"]
        trial = self.run_here(*flags, f"column.stopTime={TRIAL_STEPS}").milliseconds_a_step
        steps = max(FEWEST_STEPS, round(1e3 * seconds / max(trial, 0.01)))
        return self.run_here(*flags, f"column.stopTime={steps}")

    def milliseconds_a_step(self, text: str) -> float:
        return median(self.run_steadily(text, 0.3).milliseconds_a_step for _ in range(REPEATS))

    def run_here(self, params: str, *flags: str, ranks: int = 1) -> Run:
        launcher = [os.environ.get("MPIEXEC", "mpiexec"), "-n", str(ranks)] if ranks > 1 else []
        meter = [sys.executable, "-S", str(HERE / "peak_memory.py"), str(self.folder)]
        source = [params] if params.endswith(".ini") else ["-p", params]
        program = [str(self.binary), *source, "-o", str(self.output)]
        threads = [] if "-t" in flags else ["-t", str(CORES // ranks)]
        start = time.perf_counter()
        log = output_of([*launcher, *meter, *program, *threads, *flags], unset=self.unset)
        seconds = time.perf_counter() - start
        peaks = [int((self.folder / f"peak{rank}").read_text()) / 1e6 for rank in range(ranks)]
        return Run(log, seconds, peaks)
