"""Has the Makefile build the library and the program for pip.

The objects go to a temporary folder, unless HYPERCOL_BUILD names one in which to keep them.
"""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MakeHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("make"):
            raise SystemExit("To build hypercol, please install GNU make.")
        self.scratch = tempfile.TemporaryDirectory(prefix="hypercol-")
        build = os.environ.get("HYPERCOL_BUILD") or self.scratch.name
        mpicc = os.environ.get("MPICC") or ("mpicc" if shutil.which("mpicc") else "none")
        words = ["make", "package", f"BUILD={build}", f"MPICC={mpicc}"]
        # A make that has started pip cannot share its jobs through it.
        environment = {**os.environ, "MAKEFLAGS": "", "MAKELEVEL": "0"}
        if subprocess.run(words, cwd=self.root, env=environment, check=False).returncode != 0:
            raise SystemExit("hypercol was not built; make has said why above.")

        for file in Path(self.root, build, "package").iterdir():
            if version == "editable":
                shutil.copy(file, Path(self.root, "python", "hypercol"))
            else:
                build_data["force_include"][str(file)] = f"hypercol/{file.name}"
        # The library is called through ctypes, so one wheel serves every version of Python.
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
        build_data["pure_python"] = False
