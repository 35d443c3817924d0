"""The `hypercol` command. It lies outside the package so that no rank has to import NumPy."""

import os
import signal
import sys
from importlib.util import find_spec


def main() -> None:
    """Gives this process over to the program."""
    package = find_spec("hypercol")
    assert package and package.origin
    # Python ignores these, and the program would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(package.origin), "hypercol"), sys.argv)
