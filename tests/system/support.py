"""What the system tests share: a scratch folder, and ways to start the program in it."""

import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HYPERCOL_BUILD", ROOT / "build")).resolve()
HYPERCOL = BUILD / "hypercol"
TIMEOUT = 120

# More ranks than cores, as root or not, and without spinning while they wait for each other.
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMP_WAIT_POLICY": "passive",
    **os.environ,
}


def command(arguments, ranks=1, program=HYPERCOL):
    launcher = [os.environ.get("MPIEXEC", "mpiexec"), "-n", str(ranks)] if ranks > 1 else []
    return [*launcher, str(program), *shlex.split(arguments)]


def snapshot(folder, patterns=("*",)):
    """The files at any depth whose names match, by their relative paths."""
    paths = {path for pattern in patterns for path in folder.rglob(pattern) if path.is_file()}
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(paths)}


class ProgramTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="hypercol-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def start(self, arguments, ranks=1, program=HYPERCOL, folder=None, **environment):
        """Runs to the end. Standard error is merged into `stdout`."""
        return subprocess.run(
            command(arguments, ranks, program),
            cwd=folder or self.folder,
            env={**ENVIRONMENT, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=TIMEOUT,
            check=False,
        )

    def succeed(self, arguments, **options):
        result = self.start(arguments, **options)
        self.assertEqual(result.returncode, 0, result.stdout)
        return result.stdout

    def refuse(self, arguments, *words, **options):
        """Expects a clean failure with one message that holds all the words."""
        result = self.start(arguments, **options)
        self.assertIn(result.returncode, (1, 2), result.stdout)
        self.assertEqual(result.stdout.count("error: "), 1, result.stdout)
        for word in words:
            self.assertIn(word, result.stdout)
        return result.stdout

    def assert_same_files(self, found, expected):
        self.assertTrue(expected, "nothing to compare")
        self.assertEqual(sorted(found), sorted(expected))
        self.assertEqual([name for name in expected if found[name] != expected[name]], [])
