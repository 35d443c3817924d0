"""`new lca` sizes a network for its data."""

import numpy as np
import pytest

from support.program import printed_settings


@pytest.mark.parametrize(
    ("shape", "flags", "atoms"),
    [
        ((9, 10), "--atoms 5", (5, 1, 1, 10)),
        ((9, 12, 7), "", (64, 6, 5, 1)),
        ((9, 1, 32, 2), "--atoms 3 --patch 8 --stride 4 --signed", (3, 1, 8, 2)),
        ((1, 8, 8, 6), "--atoms 2 --patch 3 --lambda 0.5", (2, 3, 3, 6)),
        ((3, 4, 8, 8, 1), "--atoms 4", (4, 4, 4, 4, 1)),
    ],
)
def test_an_array_of_any_kind_gives_a_project_that_learns(program, shape, flags, atoms):
    np.save(program.folder / 'a "b".npy', np.random.default_rng(1).integers(0, 99, shape, "u1"))
    program.succeed(f"new lca --data 'a \"b\".npy' {flags} project")
    project = program.folder / "project"
    said = program.succeed("-p lca.params --set column.stopTime=2", folder=project)
    assert "warning" not in said
    assert "PetaVision" not in said
    program.succeed("convert output/Dictionary.pvp first.npy", folder=project)
    program.succeed("convert output/Last/Dictionary_W.pvp last.npy", folder=project)
    first, last = (np.load(project / f"{name}.npy")[0, 0] for name in ("first", "last"))
    assert last.shape == atoms
    assert not np.allclose(first, last)


@pytest.mark.parametrize(("picture", "nf"), [(b"P6 1 1 255\n111", "1"), (b"P6 1 1 255\n112", "3")])
def test_grey_pictures_get_grey_atoms(program, picture, nf):
    program.write("pictures/a.ppm", picture)
    program.succeed("new lca --images pictures project")
    program.succeed("-p lca.params --set column.stopTime=1", folder=program.folder / "project")
    assert printed_settings(program.folder / "project/output/pv.params")["Input.nf"] == nf


@pytest.mark.parametrize(
    ("shape", "flags", "words"),
    [
        ((5,), "", "has 1 axis"),
        ((0, 4), "", "length 0"),
        ((5, 4), "--patch 3", "vectors"),
        ((5, 6, 6), "--stride 4", "divides"),
        ((5, 6, 6), "--stride 3", "power of two"),
        ((5, 6, 6), "--stride 1 --patch 4", "odd"),
        ((5, 6, 6), "--stride 2 --patch 5", "multiple"),
        ((5, 6, 6), "--lambda 0", "above 0"),
    ],
)
def test_what_cannot_work_leaves_no_project(program, shape, flags, words):
    np.save(program.folder / "a.npy", np.zeros(shape))
    program.refuse(f"new lca --data a.npy {flags} project", words)
    assert not (program.folder / "project").exists()
