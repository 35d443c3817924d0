"""What the first release has written."""

import tarfile

from support.program import ROOT

RELEASE = ROOT / "tests/releases/0.1"


def unpack(program, name):
    """Returns the folders of that run as it was stopped, and as it finished."""
    with tarfile.open(RELEASE / "written.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            program.write(member.name, archive.extractfile(member).read())
    return program.folder / name, program.folder / f"{name}-finished"
