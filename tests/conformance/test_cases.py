"""Each case gives what was recorded for it."""

import sys
from pathlib import Path

import pytest

from support.program import HYPERCOL

HERE = Path(__file__).parent
CASES = sorted(path.parent for path in HERE.rglob("case.json"))


@pytest.mark.serial
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_case(case, program, pytestconfig):
    flags = "--serial" if pytestconfig.option.serial else ""
    program.succeed(f"'{HERE}/check' '{HYPERCOL}' '{case}' {flags}", program=sys.executable)
