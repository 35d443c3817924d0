"""SparseCodeLayer against an independent solver, and its bytes on any threads and ranks."""

from dataclasses import replace

import numpy as np
import pytest

from support.program import snapshot
from support.pvp_files import read_layer
from support.sparse_coding import Input, Problem, random_input, read_log

ROUNDING = 2e-6


def make(kind, seed, samples=2, zoom=1):
    """A problem of each kind that the layer takes. `zoom` widens it to several blocks."""
    rng = np.random.default_rng(seed)
    flat = (1, 8 * zoom, 12 * zoom)

    def problem(column, code, *inputs, **options):
        made = [random_input(rng, samples, i[0], code, *i[1:]) for i in inputs]
        return Problem(column, code, made, rng.uniform(0.5, 1.5), seed % 2 == 1, **options)

    def coarse(by, features):
        return (1, flat[1] // by, flat[2] // by, features)

    return {
        "strided": lambda: problem(flat, coarse(2, 19), (flat, (1, 6, 4), 3)),
        "stride 1": lambda: problem(flat, coarse(1, 4), (flat, (1, 5, 7), 1)),
        "one atom": lambda: problem(flat, coarse(1, 1), (flat, (1, 3, 3), 1)),
        "atoms wider than the picture": lambda: problem(flat, coarse(4, 9), (flat, (1, 20, 20), 1)),
        "patches": lambda: problem(flat, coarse(4, 40), (flat, (1, 4, 4), 2)),
        "finer than its input": lambda: problem(
            flat, coarse(1, 4), (coarse(2, 0)[:3], (1, 3, 2), 5)
        ),
        "masked": lambda: problem(flat, coarse(2, 8), (flat, (1, 4, 6), 3, 1)),
        "masked by feature": lambda: problem(flat, coarse(2, 8), (flat, (1, 4, 4), 3, 3)),
        "stereo": lambda: problem(
            flat, coarse(2, 8), (flat, (1, 6, 6), 2, 1), (coarse(2, 0)[:3], (1, 3, 5), 1, 1)
        ),
        "with a label": lambda: problem(
            flat, coarse(4, 6), (flat, (1, 8, 8), 1), ((1, 1, 1), (1, 1, 1), 7, 0, True)
        ),
        "volume": lambda: problem(
            (size := (4 * zoom + 2, 4 * zoom, 8 * zoom)),
            (*(n // 2 for n in size), 7),
            (size, (4, 4, 6), 2),
        ),
        "matrix": lambda: problem(flat, (1, 1, 1, 150), (flat, flat, 1), is_broadcast=True),
    }[kind]()


KINDS = (
    *("strided", "stride 1", "one atom", "atoms wider than the picture", "patches"),
    *("finer than its input", "masked", "masked by feature", "stereo", "with a label"),
    *("volume", "matrix"),
)


def solve(program, problem, flags="-t 1", **options):
    problem.write(program, options.pop("batch", None), options.pop("steps", 1))
    said = program.succeed(f"-p solve.params {flags}", **options)
    output = program.folder / "output"
    return read_layer(output / "Code.pvp"), read_log(output / "Code.csv"), said


def assert_bound_holds(problem, codes, log, tolerance, minima):
    for sample, code in enumerate(codes.astype(float)):
        energy = problem.energy(*problem.lasso(sample), code)
        assert problem.signed or code.min() >= 0
        assert log["energy"][sample] == pytest.approx(energy, rel=ROUNDING)
        assert log["active"][sample] == pytest.approx(np.mean(code != 0), rel=1e-5)
        assert 1 - minima[sample] / energy <= log["gap"][sample] + ROUNDING
        assert log["gap"][sample] <= tolerance


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("kind", KINDS)
def test_the_gap_is_a_true_bound(program, kind, seed):
    problem = make(kind, seed)
    minima = [problem.minimum(*problem.lasso(sample)) for sample in range(2)]
    for tolerance in (0.5, 0.05, 1e-4):
        codes, log, said = solve(program, replace(problem, settings={"tolerance": tolerance}))
        assert "gap" not in said
        assert_bound_holds(problem, codes, log, tolerance, minima)
    for i, source in enumerate(problem.inputs):
        delivered = read_layer(program.folder / f"output/Recon{i}.pvp")
        assert np.allclose(delivered, codes @ problem.matrix(source).T, atol=1e-4)


@pytest.mark.parametrize("kind", ["strided", "stereo", "matrix"])
def test_the_portable_kernels_reach_the_minimum(program, kind):
    problem = replace(make(kind, 3), settings={"tolerance": 1e-3})
    codes, log, _ = solve(program, problem, HYPERCOL_KERNELS="portable")
    minima = [problem.minimum(*problem.lasso(sample)) for sample in range(2)]
    assert_bound_holds(problem, codes, log, 1e-3, minima)


def results(program):
    return snapshot(program.folder / "output", ["Code.pvp", "Code.csv"])


@pytest.mark.parametrize("kind", KINDS)
def test_the_bytes_depend_on_neither_threads_nor_ranks(program, kind):
    problem = replace(make(kind, 5, samples=4, zoom=3), settings={"warmStart": "true"})
    for source in problem.inputs:
        source.values[2:] = source.values[:2] + source.values[2:] / 8
    solve(program, problem, batch=2, steps=2)
    expected = results(program)
    grids = ["-rows 3 -batchwidth 2", "-rows 2 -columns 3"]
    for ranks, flags in [(1, "-t 2"), (1, "-t 3"), (6, f"-t 2 {grids[KINDS.index(kind) % 2]}")]:
        solve(program, problem, flags, batch=2, steps=2, ranks=ranks)
        program.assert_same_files(results(program), expected)


def test_the_bytes_are_the_same_where_the_correlations_are_by_winograd(program):
    rng = np.random.default_rng(8)
    size, code = (1, 60, 44), (1, 30, 22, 32)
    problem = Problem(size, code, [random_input(rng, 1, size, code, (1, 8, 8), 3)], 4)
    solve(program, problem)
    expected = results(program)
    solve(program, problem, "-t 1 -rows 3 -columns 2", ranks=6)
    program.assert_same_files(results(program), expected)


@pytest.mark.parametrize("kind", ["strided", "patches", "matrix"])
def test_a_code_depends_on_its_own_sample_alone(program, kind):
    problem = make(kind, 7, samples=30, zoom=2)
    together, _, _ = solve(program, problem, "-t 2")
    problem.inputs[0].values = problem.inputs[0].values[::-1]
    reversed_one_by_one, _, _ = solve(program, problem, batch=1, steps=30)
    assert together.tobytes() == reversed_one_by_one[::-1].tobytes()


def test_a_warm_start_goes_on_from_the_last_code_and_survives_a_resume(program):
    problem = make("masked", 2, samples=1)
    problem.settings = {"warmStart": "true", "tolerance": 1e-4, "maxIterations": 1}
    codes, log, _ = solve(program, problem, steps=40)
    assert np.all(np.diff(log["energy"]) <= ROUNDING * log["energy"][0])
    assert log["iterations"][[0, -1]].tolist() == [1, 0]
    last = {name: column[-1:] for name, column in log.items()}
    assert_bound_holds(problem, codes[-1:], last, 1e-4, [problem.minimum(*problem.lasso(0))])
    expected = results(program)
    program.succeed("-p solve.params --set column.stopTime=3")
    program.succeed("-p solve.params -r -rows 2", ranks=2)
    program.assert_same_files(results(program), expected)


@pytest.mark.parametrize("kind", ["strided", "matrix"])
def test_a_warm_start_drops_a_code_that_is_worse_than_none(program, kind):
    problem = make(kind, 1)
    problem.inputs[0].values[0] *= 1000
    problem.settings = {"maxIterations": 20}
    cold, _, _ = solve(program, problem, batch=1, steps=2)
    problem.settings["warmStart"] = "true"
    assert solve(program, problem, batch=1, steps=2)[0].tobytes() == cold.tobytes()


def test_a_working_set_that_outgrows_the_gram_kernel_is_solved_too(program):
    problem = make("matrix", 1, samples=1, zoom=2)
    problem.weight, problem.settings = 0.1, {"tolerance": 1e-3}
    codes, log, _ = solve(program, problem)
    assert np.count_nonzero(codes) > 64
    assert_bound_holds(problem, codes, log, 1e-3, [problem.minimum(*problem.lasso(0))])


def test_orthogonal_atoms_give_the_soft_threshold(program):
    values = np.array([3, -2, 0.25, 0], "f4").reshape(1, 1, 1, 1, 4)
    atoms = np.diag([1, 2, 1, 1]).reshape(4, 1, 1, 1, 4)
    problem = Problem((1, 1, 1), (1, 1, 1, 4), [Input(values, atoms)], 0.5, signed=True)
    codes, log, _ = solve(program, problem)
    assert codes.tolist() == [[2.5, -0.875, 0, 0]]
    assert (log["gap"], log["iterations"]) == (0, 1)
    assert solve(program, replace(problem, signed=False))[0].tolist() == [[2.5, 0, 0, 0]]


def test_a_blank_sample_has_a_code_of_zeros(program):
    problem = make("strided", 0)
    problem.inputs[0].values[0] = 0
    codes, log, _ = solve(program, problem)
    assert not codes[0].any() and codes[1].any()
    assert [log[name][0] for name in ("energy", "gap", "iterations")] == [0, 0, 0]


def test_a_code_that_is_all_zero_is_warned_of_once(program):
    for steps in (1, 9):
        codes, _, said = solve(program, replace(make("strided", 0), weight=100), steps=steps)
        assert not codes.any()
        assert said.count("its code is all zero") == 1


@pytest.mark.parametrize("scale", [2.0**-40, 2.0**60])
def test_the_code_scales_with_the_input(program, scale):
    problem = make("strided", 1)
    problem.weight = 0.75
    plain, _, _ = solve(program, problem)
    problem.inputs[0].values *= scale
    scaled, _, _ = solve(program, replace(problem, weight=0.75 * scale))
    assert np.array_equal(scaled, plain * scale)


def test_reaching_max_iterations_is_a_warning_with_the_gap(program):
    problem = replace(make("strided", 0), settings={"tolerance": 1e-5, "maxIterations": 2})
    _, log, said = solve(program, problem)
    assert f"element 0 still has a gap of {log['gap'][0]:.3g} after 2 iterations" in said


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_input_that_is_not_finite_names_the_sample(program, value):
    problem = make("strided", 0, samples=6)
    problem.inputs[0].values[5, 0, 3, 3, 1] = value
    problem.write(program, batch=2, steps=3)
    program.refuse("-p solve.params", "Input0.npy", "sample 5", "NaN or infinity")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("Code.lambda=0", "lambda is 0, but must be above 0"),
        ("Code.mirrorBCflag=true", "nothing beyond its edge"),
        ("Code.inputLayerName=Input0", "give a dictionary for each input"),
        ("Code.inputLayerName=Input0,Inptu1", "Inptu1"),
        ("Code.inputLayerName=Input1,Input0", "but the input Input1 is 6 x 4 x 1"),
        ("Code.inputLayerName=Code,Input1", "names the layer itself"),
        ("Code.maskLayerName=Mask0", "the mask Mask0 is 12 x 8 x 1, but must be 6 x 4 x 1"),
        ("Code.maskLayerName=Mask0,Mask1,Mask0", "3 masks for 2 inputs"),
        ("Atoms0.sharedWeights=false", "needs sharedWeights = true"),
        ("Atoms0.numAxonalArbors=2", "has 2 arbors"),
        ("Atoms1.preLayerName=Input1", "must lead from Code"),
    ],
)
def test_a_problem_that_is_ill_posed_is_refused(program, settings, words):
    make("stereo", 0).write(program)
    program.refuse(f"-p solve.params --set {settings}", words)


def test_a_code_that_lags_behind_its_input_is_warned_of(program):
    make("strided", 0).write(program)
    assert "set phase = 1" in program.succeed("-p solve.params --set Code.phase=0")


def test_names_may_stand_in_an_array_and_are_printed_as_they_are_read(program):
    path = make("stereo", 0).write(program)
    program.succeed("-p solve.params")
    expected = results(program)
    path.write_text(path.read_text().replace('"Input0, Input1"', '["Input0", "Input1"]'))
    program.succeed("-p solve.params")
    program.assert_same_files(results(program), expected)
    program.write("printed.params", (program.folder / "output/pv.params").read_text())
    program.succeed("-p printed.params")
    program.assert_same_files(results(program), expected)
