"""Each network in torch_cases trains as in PyTorch, and to the same bytes however it is run."""

import numpy as np
import pytest

from support.program import snapshot
from support.torch_cases import all_cases
from support.training import exported, lay_out, logged, shown

CASES = all_cases()
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def run(program, case, place, flags="-t 1", ranks=1):
    folder = lay_out(program, case.network(), place)
    program.succeed(f"-p net.params {flags}", ranks=ranks, folder=folder)
    return folder


@each_case
def test_agrees_with_pytorch(program, case):
    assert case.is_recorded(), "run tests/conformance/record_torch.py"
    recorded, folder = dict(np.load(case.file)), run(program, case, ".")
    log, output = recorded.pop("log"), recorded.pop("output")
    del recorded["digest"]
    found = np.transpose([logged(folder, "loss"), logged(folder, "mae")])
    np.testing.assert_allclose(found, log, case.tolerance)
    last = shown(folder, "output")[-output.size :]
    np.testing.assert_allclose(last, output, 0, case.tolerance * np.abs(output).max())
    parameters, starts = exported(folder), case.network().arrays
    assert sorted(parameters) == sorted(recorded)
    for name, expected in recorded.items():
        shape, values = parameters[name]
        assert shape == expected.shape, name
        # Against the change, so that a wrong gradient cannot hide behind large initial values.
        change = np.abs(expected.ravel() - (starts[name][1] if name in starts else 0)).max()
        slack = case.tolerance * change + 1e-6 * max(np.abs(expected).max(), 0.1)
        np.testing.assert_allclose(values, expected.ravel(), 0, slack, err_msg=name)


@each_case
def test_keeps_its_bytes_on_another_layout_after_a_resume(program, case):
    whole = run(program, case, "whole")
    run(program, case, "parts", "-t 2 --set column.stopTime=1")
    parts = run(program, case, "parts", f"-t 1 -c last {case.layout}", case.ranks)
    found, expected = (
        snapshot(folder / "output", ["*.npy", "*.csv", "output.pvp"]) for folder in (parts, whole)
    )
    program.assert_same_files(found, expected)
