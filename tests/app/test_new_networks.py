"""`new unet` and `new classifier` take data as it is, and what they write learns and predicts."""

import csv

import nibabel
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support.array_files import save
from support.program import printed_settings

RANDOM = np.random.default_rng(1)
CLASSES = np.arange(24) % 2


def picture(values):
    return b"P5 %d %d 255\n" % values.shape[::-1] + values.astype("u1").tobytes()


def squares(size):
    """A volume or picture with a bright box, and its labels."""
    labels = np.zeros(size, "u1")
    labels[tuple(slice(at := RANDOM.integers(n // 2), at + n // 2) for n in size)] = 1
    return (50 + 100 * labels + RANDOM.integers(0, 20, size)).astype("i2"), labels


def samples(size):
    """Those of class 1 are brighter."""
    return [50 + 100 * k + RANDOM.integers(0, 50, size).astype("u1") for k in CLASSES.tolist()]


def learn(program, kind, flags, epochs=8):
    """Returns the run's settings."""
    program.succeed(f"new {kind} {flags} --epochs {epochs} project")
    said = program.succeed(f"-p {kind}.params -t 1", folder=program.folder / "project")
    assert "warning" not in said
    return printed_settings(program.folder / "project/output/pv.params")


def classes_of(program, data):
    program.succeed(f"predict project {data} -o classes.csv -t 1")
    with open(program.folder / "classes.csv", newline="") as file:
        return [row["class"] for row in csv.DictReader(file)]


def test_unet_on_nifti_volumes_of_unequal_sizes(program):
    truths = {}
    for n, size in enumerate([(4, 9, 12), (3, 10, 13), (5, 11, 12), (4, 9, 14), (4, 12, 12)]):
        volume, truths[n] = squares(size)
        save(program.folder / f"images/case{n}_t1.nii.gz", np.stack([volume, -volume], -1))
        save(program.folder / f"labels/seg{n}.nii.gz", truths[n])
    settings = learn(program, "unet", "--data images --labels labels", 20)
    assert [settings[f"column.n{axis}"] for axis in "zyx"] == ["4", "10", "12"]
    assert (settings["Input.nf"], settings["Output.nf"]) == ("2", "2")
    program.succeed("predict project images -o found -t 1")
    for n, truth in truths.items():
        found = nibabel.load(program.folder / f"found/case{n}_t1.nii.gz").get_fdata()
        assert (truth == found.T).mean() > 0.95


@pytest.mark.parametrize("form", ["pictures", "hdf5"])
def test_unet_on_flat_masks_of_0_and_255(program, form):
    pairs = [squares((16, 17)) for _ in range(10)]
    for n, (values, mask) in enumerate(pairs):
        program.write(f"x/{n}.pgm", picture(values))
        program.write(f"y/{n}.pgm", picture(255 * mask))
    values, masks = map(np.array, zip(*pairs, strict=True))
    save(program.folder / "a.h5", np.stack([values] * 3, 1), name="x")
    save(program.folder / "a.h5", 255 * masks, name="y")
    data, labels = ("x", "--labels y") if form == "pictures" else ("a.h5", "--key x --label-key y")
    assert learn(program, "unet", f"--data {data} {labels}", 15)["Output.nf"] == "2"
    program.succeed(f"predict project {data} -o found.npy -t 1")
    assert (np.load(program.folder / "found.npy") == masks).mean() > 0.95


def test_classifier_on_a_folder_of_volumes_and_a_table(program):
    names = [["a, b", 'c "d"'][k] for k in CLASSES]
    for n, volume in enumerate(samples((5, 6, 7))):
        save(program.folder / f"scans/{n:02}.npy", volume[: 3 + n % 3])
    with open(program.folder / "t.csv", "w", newline="", encoding="utf-8-sig") as file:
        rows = [[40 + n, f"{n:02}", name] for n, name in enumerate(names)]
        csv.writer(file, delimiter=";").writerows([["age", "id", "kind"], *rows[::-1]])
    program.refuse("new classifier --data scans --labels t.csv --sides 3 project", "--column")
    learn(program, "classifier", "--data scans --labels t.csv --column kind --sides 3")
    assert classes_of(program, "scans") == names


def test_classifier_on_subfolders_of_pictures_of_unequal_sizes(program):
    for n, (kind, values) in enumerate(zip(CLASSES, samples((12, 20)), strict=True)):
        program.write(f"pets/{['cat', 'dog'][kind]}/{n}.pgm", picture(values[:, : 10 + n % 5]))
    learn(program, "classifier", "--data pets")
    assert classes_of(program, "pets/dog") == ["dog"] * 12


@pytest.mark.parametrize("labels", [CLASSES, np.eye(2)[CLASSES]])
def test_classifier_on_vectors_with_a_validation_set(program, labels):
    for name in "ab":
        save(program.folder / f"{name}.npy", np.array(samples(7)))
    save(program.folder / "y.npy", labels)
    flags = "--data a.npy --labels y.npy --validation b.npy --validation-labels y.npy"
    assert learn(program, "classifier", flags)["Input.validationPath"].endswith("/b.npy")
    program.succeed("predict project b.npy -o found.npy")
    assert_array_equal(np.load(program.folder / "found.npy"), CLASSES)


@pytest.mark.parametrize("kind", ["unet", "classifier"])
def test_synthetic_projects_run_and_predict(program, kind):
    program.succeed(f"new {kind} .")
    program.succeed(f"-p {kind}.params -t 1 --set column.stopTime=2")
    program.succeed("predict output data/new.npy -o found.npy -t 1")
    shape = np.load(program.folder / "found.npy").shape
    assert shape == ((27, 40, 53) if kind == "unet" else (30,))


def test_lca_takes_volumes_of_unequal_sizes(program):
    for n in range(2):
        save(program.folder / f"scans/{n}.nii", RANDOM.random((6, 9 + n, 8), "f4"))
    program.succeed("new lca --data scans --atoms 4 project")
    program.succeed("-p lca.params -t 1 --set column.stopTime=1", folder=program.folder / "project")
    settings = printed_settings(program.folder / "project/output/pv.params")
    assert [settings[f"column.n{axis}"] for axis in "zyx"] == ["6", "8", "8"]


def test_what_cannot_work_leaves_no_project(program):
    arrays = {"x": np.ones((4, 6, 6)), "few": [0, 1, 0], "halves": [0, 1, 0.5, 1]}
    arrays |= {"same": [1] * 4, "small": np.ones((4, 5, 6)), "nan": np.full((4, 6, 6), np.nan)}
    for name, values in (arrays | {"y": [0, 1, 0, 1]}).items():
        save(program.folder / f"{name}.npy", np.array(values))
    for arguments, *words in [
        ("classifier --data x.npy --labels few.npy", "4 samples", "labels for 3"),
        ("classifier --data x.npy --labels halves.npy", "halves.npy[2]", "0.5"),
        ("classifier --data x.npy --labels same.npy", "nothing to learn"),
        ("classifier --data x.npy --labels x.npy", "(6, 6)", "a class number"),
        ("classifier --data nan.npy --labels y.npy", "nan.npy[0]", "NaN"),
        ("classifier --data x.npy", "--labels"),
        ("classifier --data x.npy --labels y.npy --validation x.npy", "--validation-labels"),
        ("classifier --labels y.npy", "goes with --data"),
        ("unet --data x.npy --labels small.npy", "6 x 6", "6 x 5"),
        ("unet --data x.npy --labels y.npy", "each pixel"),
        ("unet --data missing --labels y.npy", "does not exist"),
        ("unet --atoms 3", "takes no --atoms"),
    ]:
        program.refuse(f"new {arguments} project", *words)
        assert not (program.folder / "project").exists()
