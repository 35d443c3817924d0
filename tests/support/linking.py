"""Builds a C program against the shared library of the build."""

import os
import subprocess

from support.program import BUILD, ROOT


def link(source, folder, compiler=None):
    """A header beside the source comes before today's."""
    library = max(BUILD.glob("libhypercol.so.*"))
    (folder / "libhypercol.so.0").symlink_to(library)
    words = [compiler or os.environ.get("MPICC", "mpicc"), source, f"-I{ROOT}/include", library]
    subprocess.run([*words, f"-Wl,-rpath,{folder}", "-o", folder / "caller"], check=True)
    return folder / "caller"
