"""Collects each tests/**/test_*.c, a cmocka program that make has built.

A program with a line such as `// ranks: 1 4 6` is started once on each number of ranks.
With OTHER_CPUS set, each test_*_kernels.c also runs on the kernels of other processors.
"""

import os
import re
import subprocess

import pytest

from support.program import BUILD, ROOT, command

TESTS = ROOT / "tests"
ARM_CPUS = {
    "neon": "cortex-a72",
    "sve128": "max,sve128=on",
    "sve256": "max,sve256=on",
    "sve512": "a64fx",
}


class Source(pytest.File):
    def collect(self):
        program = self.path.relative_to(TESTS).with_suffix("")
        listed = re.search(r"^// ranks: ([\d ]+)$", self.path.read_text(), re.M)
        for ranks in map(int, listed[1].split() if listed else [1]):
            item = self.item(f"{ranks}-ranks", command("", ranks, BUILD / "tests" / program))
            if ranks == 1:
                item.add_marker("serial")
            yield item
        if os.environ.get("OTHER_CPUS") and program.name.endswith("_kernels"):
            yield from self.on_other_cpus(program)

    def on_other_cpus(self, program):
        yield self.item("generic512", [BUILD / "other-cpus/generic512" / program])
        for kernels, cpu in ARM_CPUS.items():
            # An emulator is a hundred times slower.
            settings = ["env", f"HYPERCOL_KERNELS={kernels}", "HYPERCOL_TRIALS_PERCENT=20"]
            emulated = ["qemu-aarch64", "-cpu", cpu, BUILD / "other-cpus/arm" / program]
            yield self.item(kernels, settings + emulated)

    def item(self, name, words):
        """A function, unlike a bare item, gets the fixtures that every test has."""

        def run(record_property):
            result = subprocess.run(
                words,
                cwd=TESTS,
                # Without a launcher, Open MPI would start a daemon.
                env={**os.environ, "OMPI_MCA_ess_singleton_isolated": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
                check=False,
            )
            passed = set(re.findall(r"^\[ +OK \] (.*)", result.stdout, re.M))
            if result.returncode != 0 or not passed:
                pytest.fail(f"{result.stdout}\nexit status {result.returncode}", pytrace=False)
            record_property("tests", len(passed))

        return pytest.Function.from_parent(self, name=name, callobj=run)
