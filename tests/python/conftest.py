"""The package is tested from its sources, over the library of the build."""

import os
import subprocess
import sys
import textwrap
from importlib.util import find_spec

import pytest

from support.program import BUILD, ROOT, TIMEOUT, command

os.environ["HYPERCOL_LIBRARY"] = str(max(BUILD.glob("libhypercol.so.*"), default=""))


@pytest.fixture(autouse=True)
def in_empty_folder(program, monkeypatch):
    monkeypatch.chdir(program.folder)
    monkeypatch.setenv("PYTHONPATH", f"{ROOT / 'python'}:{ROOT / 'tests'}")


def runner(interpreter):
    def run(script, *arguments, ranks=1):
        source = [script] if isinstance(script, os.PathLike) else ["-c", textwrap.dedent(script)]
        words = [*command("", ranks, interpreter), *source, *map(str, arguments)]
        result = subprocess.run(words, capture_output=True, text=True, timeout=TIMEOUT, check=False)
        assert result.returncode == 0, result.stdout + result.stderr
        return result

    return run


@pytest.fixture
def python():
    """Runs a script, given as text or as a Path, in a new interpreter, and expects success."""
    return runner(sys.executable)


@pytest.fixture
def torch_python():
    """The same in an interpreter that has PyTorch."""
    interpreter = os.environ.get("TORCH_PYTHON") or (find_spec("torch") and sys.executable)
    if not interpreter:
        pytest.skip("PyTorch is not installed here; name a Python that has it in TORCH_PYTHON")
    return runner(interpreter)
