#!/usr/bin/env python3
"""Runs the unit programs, the system tests and the conformance cases, on all cores."""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent
JOB_SECONDS = 900
ARM_CPUS = {
    "neon": "cortex-a72",
    "sve128": "max,sve128=on",
    "sve256": "max,sve256=on",
    "sve512": "a64fx",
}


@dataclass
class Job:
    name: str
    command: list
    folder: Path = TESTS


def unit_jobs(build):
    for source in sorted((TESTS / "unit").glob("test_*.c")):
        yield Job(f"unit/{source.stem}", [build / "tests" / source.stem])


def other_cpu_jobs(build):
    """Those that `make test OTHER_CPUS=1` has built. An emulator is a hundred times slower."""
    if not os.environ.get("OTHER_CPUS"):
        return
    for test in sorted(build.glob("other-cpus/generic512/*")):
        yield Job(f"generic512/{test.name}", [test])
    for test in sorted(build.glob("other-cpus/arm/*")):
        for kernels, cpu in ARM_CPUS.items():
            settings = [f"HYPERCOL_KERNELS={kernels}", "HYPERCOL_TRIALS_PERCENT=20"]
            yield Job(
                f"{kernels}/{test.name}", ["env", *settings, "qemu-aarch64", "-cpu", cpu, test]
            )


def test_names(suite):
    for item in suite:
        if isinstance(item, unittest.TestSuite):
            yield from test_names(item)
        else:
            # A module that cannot be imported is run whole, which shows the reason.
            yield item.id().removeprefix("unittest.loader._FailedTest.")


def system_jobs():
    folder = TESTS / "system"
    for name in test_names(unittest.defaultTestLoader.discover(str(folder))):
        yield Job(f"system/{name}", [sys.executable, "-m", "unittest", "-v", name], folder)


def conformance_jobs(build, flags=()):
    folder = TESTS / "conformance"
    for case in sorted(path.parent for path in folder.rglob("case.json")):
        command = [sys.executable, folder / "check", build / "hypercol", case, *flags]
        yield Job(f"conformance/{case.parent.name}/{case.name}", command)


def perform(job):
    """Returns whether the job passed, what it printed, and its seconds."""
    began = time.monotonic()
    # Launchers that share a temporary folder can remove each other's session folders.
    with tempfile.TemporaryDirectory(prefix="hc-", ignore_cleanup_errors=True) as scratch:
        return *perform_in(job, {**os.environ, "TMPDIR": scratch}), time.monotonic() - began


def perform_in(job, environment):
    try:
        process = subprocess.Popen(
            job.command,
            cwd=job.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    except OSError as error:
        return False, str(error)
    try:
        output = process.communicate(timeout=JOB_SECONDS)[0]
    except subprocess.TimeoutExpired:
        process.kill()
        return False, f"did not finish in {JOB_SECONDS} s"
    if process.returncode < 0:
        output += f"\nended by {signal.Signals(-process.returncode).name}"
    return process.returncode == 0, output


def count_tests(passed, output):
    """(passed, failed). A cmocka program holds several tests, and a skipped test is neither."""
    if "OK (skipped=" in output:
        return 0, 0
    good = len(re.findall(r"^\[ +OK \]", output, re.M))
    if passed:
        return max(good, 1), 0
    return good, max(len(re.findall(r"^\[ RUN +\]", output, re.M)) - good, 1)


def run_all(jobs):
    passed = failed = 0
    failures = []
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # A job waits for the disk or for MPI to start about a quarter of its time.
    pool = ThreadPoolExecutor(cores + (cores + 1) // 2)
    try:
        futures = {pool.submit(perform, job): job for job in jobs}
        for future in as_completed(futures):
            name, (ok, output, seconds) = futures[future].name, future.result()
            good, bad = count_tests(ok, output)
            passed, failed = passed + good, failed + bad
            verdict = "FAIL" if bad else "ok  " if good else "skip"
            print(f"{verdict} {name} ({seconds:.1f} s)", flush=True)
            if bad:
                failures.append(f"\n==== FAIL {name}\n{output.rstrip()}")
    finally:
        pool.shutdown(cancel_futures=True)
    print(*sorted(failures), f"{passed} passed, {failed} failed", sep="\n")
    return failed == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that make built into")
    parser.add_argument("only", nargs="*", help="run the tests whose names hold one of these")
    parser.add_argument("--serial", action="store_true", help="unit tests and runs of one rank")
    options = parser.parse_intermixed_args()
    build = options.build.resolve()
    os.environ["HYPERCOL_BUILD"] = str(build)
    if options.serial:
        jobs = [*unit_jobs(build), *conformance_jobs(build, ["--serial"])]
    else:
        jobs = [*other_cpu_jobs(build), *unit_jobs(build), *system_jobs(), *conformance_jobs(build)]
    jobs = [job for job in jobs if any(word in job.name for word in options.only or [""])]
    if not jobs:
        parser.error(f"no test has {' or '.join(options.only)} in its name")
    return 0 if run_all(jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
