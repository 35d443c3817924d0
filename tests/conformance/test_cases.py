"""Each case gives what was recorded for it."""

from argparse import Namespace

import pytest

from support.conformance import CHECK, FOLDER
from support.program import HYPERCOL

CASES = sorted(path.parent for path in FOLDER.rglob("case.json"))


@pytest.mark.serial
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_case(case, pytestconfig):
    serial = pytestconfig.option.serial
    options = Namespace(binary=HYPERCOL, serial=serial, record=False, reference=False, keep=False)
    CHECK["run_case"](case, options)
