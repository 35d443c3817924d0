"""The names that tests/conformance/check defines. It is a script, and cannot be imported."""

import runpy
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "conformance"
CHECK = runpy.run_path(str(FOLDER / "check"))
