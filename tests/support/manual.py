"""Runs the commands that stand in the manual."""

import os
import subprocess
import sys
from pathlib import Path

from support.program import BUILD, TIMEOUT


def run_commands(script, folder, **environment):
    """They find this build and this Python, and must neither fail nor warn."""
    path = f"{BUILD}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    result = subprocess.run(
        ["sh", "-ec", script],
        cwd=folder,
        env={**os.environ, "PATH": path, **environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
        check=False,
    )
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert "PetaVision" not in result.stdout
    return result.stdout
