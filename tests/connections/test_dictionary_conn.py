"""A DictionaryConn finds the atoms that its data were made of, with nothing tuned."""

import numpy as np
import pytest

from support.groups import conn, group
from support.program import snapshot
from support.sparse_coding import Input, Problem

# Without atoms to spare, learning often ends in a local minimum.
ATOMS, PLANTED = 8, 4
# The column, the code's pixels, a patch, and the features of each input.
SHAPES = {
    "matrix": ((1, 1, 1), None, (1, 1, 1), [24]),
    "broadcast code": ((1, 4, 4), None, (1, 4, 4), [2]),
    "picture": ((1, 8, 8), (1, 4, 4), (1, 2, 2), [6]),
    "volume": ((4, 4, 4), (2, 2, 2), (2, 2, 2), [3]),
    "two inputs": ((1, 8, 8), (1, 4, 4), (1, 2, 2), [5, 1]),
    "overlap": ((1, 8, 8), (1, 4, 4), (1, 4, 4), [2]),
}


def plant(program, shape, batch=8, steps=120, scale=1, code=None, **settings):
    """Writes a.params, and samples that are sparse sums of the first atoms that it returns."""
    size, places, patch, features = SHAPES[shape]
    rng = np.random.default_rng(5)
    atoms = rng.normal(size=(ATOMS, *patch, sum(features)))
    atoms /= np.linalg.norm(atoms.reshape(ATOMS, -1), axis=1).reshape(-1, 1, 1, 1, 1)
    problem = Problem(size, (*(places or (1, 1, 1)), ATOMS), [], 0)
    matrix = problem.matrix(Input(np.zeros((1, *size, sum(features))), atoms))
    codes = rng.uniform(1, 2, (600, matrix.shape[1]))
    codes *= rng.random(codes.shape) < (0.05 if places else 0.12)
    codes.reshape(-1, ATOMS)[:, PLANTED:] = 0
    samples = (codes @ matrix.T).reshape(-1, *size, sum(features)).astype("f4") * np.float32(scale)

    nz, ny, nx = size
    run = {"stopTime": steps, "randomSeed": 1234567890, "outputPath": "output"}
    text = group("HyPerCol", "column", nz=nz, ny=ny, nx=nx, nbatch=batch, **run)
    for i, part in enumerate(np.split(samples, np.cumsum(features)[:-1], axis=-1)):
        np.save(program.folder / f"x{i}.npy", part)
        quiet = {"nf": part.shape[-1], "writeStep": -1}
        text += group("NpyLayer", f"In{i}", inputPath=f"x{i}.npy", **quiet)
        text += group("HyPerLayer", f"Error{i}", phase=2, InitVType="ZeroV", **quiet)
        text += conn("IdentConn", f"In{i}", f"Error{i}")
        sides = dict(zip(("nzp", "nyp", "nxp"), patch, strict=True))
        own = {"channelCode": 1, **sides, **settings}
        text += conn("DictionaryConn", "Code", f"Error{i}", f"D{i}", **own)
    scales = {f"n{a}Scale": p / s for a, p, s in zip("zyx", places or (), size)}  # noqa: B905
    solved = {
        "inputLayerName": ",".join(f"In{i}" for i in range(len(features))),
        "dictionaryConnName": ",".join(f"D{i}" for i in range(len(features))),
        "lambda": 0.5 * scale,
        **(scales or {"broadcastFlag": True}),
        **(code or {}),
    }
    program.write("a.params", text + group("SparseCodeLayer", "Code", nf=ATOMS, phase=1, **solved))
    return atoms.reshape(ATOMS, -1)


def learn(program, flags="", output="output", **options):
    """The atoms at each step, with the features of all inputs side by side."""
    program.succeed(f"-p a.params -t 1 -o {output} {flags}", **options)
    parts = []
    for path in sorted((program.folder / output).glob("D?.pvp")):
        program.succeed(f"convert {path} {path.with_suffix('.npy')} --force")
        parts.append(np.load(path.with_suffix(".npy")))
    atoms = np.concatenate(parts, axis=-1)
    return atoms.reshape(len(atoms), ATOMS, -1)


def worst_match(planted, found):
    return (planted[:PLANTED] @ found.T).max(axis=1).min()


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape != "overlap"])
def test_it_recovers_planted_atoms(program, shape):
    planted = plant(program, shape, batch=32)
    found = learn(program)
    np.testing.assert_allclose(np.linalg.norm(found, axis=2), 1, atol=1e-5)
    assert worst_match(planted, found[0]) < 0.5
    assert worst_match(planted, found[-1]) > 0.99


@pytest.mark.parametrize(("batch", "steps"), [(1, 2000), (600, 25)])
def test_any_batch_will_do(program, batch, steps):
    planted = plant(program, "matrix", batch, steps)
    assert worst_match(planted, learn(program)[-1]) > 0.99


@pytest.mark.parametrize("scale", [2.0**-30, 2.0**30])
def test_the_units_of_the_data_do_not_matter(program, scale):
    plant(program, "overlap", steps=20)
    usual = learn(program)
    plant(program, "overlap", steps=20, scale=scale)
    np.testing.assert_allclose(learn(program, output="scaled"), usual, atol=1e-5)


def start_without(program, planted, dead, shape="picture"):
    """Settings for a start from the planted atoms, of which the first `dead` are zeros."""
    start = planted.copy()
    start[:dead] = 0
    np.save(program.folder / "start.npy", start.reshape(ATOMS, *SHAPES[shape][2], -1).astype("f4"))
    return {"initWeightsFile": "start.npy"}


@pytest.mark.parametrize("dead", [1, ATOMS])
def test_dead_atoms_are_drawn_anew_unless_that_is_turned_off(program, dead):
    planted = plant(program, "picture")
    plant(program, "picture", **start_without(program, planted, dead))
    found = learn(program)[-1]
    np.testing.assert_allclose(np.linalg.norm(found, axis=1), 1, atol=1e-5)
    assert worst_match(planted, found) > 0.99
    assert not learn(program, "--set D0.redrawBelow=0", "never")[-1, :dead].any()


def test_threads_resumes_and_layouts_change_nothing_even_across_a_redraw(program):
    start = start_without(program, plant(program, "overlap"), 1, "overlap")
    plant(program, "overlap", steps=60, **start)
    whole = learn(program)
    assert not whole[5, 0].any()
    assert whole[-1, 0].any()

    learn(program, "--set column.stopTime=5", "broken")
    program.succeed("-p a.params -t 3 -o broken -r --set column.randomSeed=987654321")
    files = [snapshot(program.folder / run, ["D0*.pvp", "D0*.bin"]) for run in ("broken", "output")]
    program.assert_same_files(*files)

    spread = learn(program, "-rows 2 -batchwidth 2", "spread", ranks=4)
    assert np.array_equal(spread, whole)


def test_it_learns_once_for_each_new_code(program):
    plant(program, "overlap", steps=5)
    each_step = learn(program)
    plant(program, "overlap", steps=15, code={"triggerLayerName": "In0"})
    assert np.array_equal(learn(program, "--set In0.displayPeriod=3", "slow")[::3], each_step)


def test_what_a_mask_hides_does_not_reach_the_atoms(program):
    plant(program, "overlap", steps=10, code={"maskLayerName": "Known"})
    text = (program.folder / "a.params").read_text()
    masked = 'MaskLayer "Error0" = { maskMethod = "layer"; maskLayerName = "Known";'
    text = text.replace('HyPerLayer "Error0" = {', masked)
    program.write("a.params", text + group("NpyLayer", "Known", nf=2, inputPath="known.npy"))
    samples = np.load(program.folder / "x0.npy")
    known = np.random.default_rng(1).random(samples.shape) < 0.7
    np.save(program.folder / "known.npy", known.astype("f4"))
    found = learn(program)
    assert not np.allclose(found[0], found[-1])
    np.save(program.folder / "x0.npy", np.where(known, samples, 9).astype("f4"))
    assert np.array_equal(learn(program, output="spoilt"), found)


def test_without_plasticity_the_atoms_stay(program):
    plant(program, "two inputs", steps=3, plasticityFlag=False)
    found = learn(program)
    assert np.array_equal(found[0], found[-1])


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("D0.channelCode=0", "channelCode = 1"),
        ("Error0.phase=1", "later phase"),
        ("D1.redrawBelow=0.3", "as in D0"),
    ],
)
def test_a_network_that_cannot_learn_is_refused(program, setting, words):
    plant(program, "two inputs")
    program.refuse(f"-p a.params --set {setting}", words)
