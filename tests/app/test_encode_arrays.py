"""`encode` reads every format of arrays, and writes what h5py and nibabel open."""

import resource
import signal
import subprocess

import h5py
import nibabel
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support.array_files import save
from support.program import command

ENCODE = "encode atoms.npy {} --lambda 0.1 --stride 1 --reconstruct {} -t 1"
VOLUMES = np.random.default_rng(1).random((2, 4, 5, 6, 2), "f4")


@pytest.fixture
def expected(program):
    save(program.folder / "atoms.npy", np.random.default_rng(2).random((3, 3, 3, 3, 2)) - 0.5)
    save(program.folder / "a.npy", VOLUMES)
    program.succeed(ENCODE.format("a.npy", "plain.npy"))
    return np.load(program.folder / "plain.npy")


def test_hdf5_in_and_out(program, expected):
    for name in "xy":
        save(program.folder / "a.h5", np.moveaxis(VOLUMES, -1, 1), name=name)
    program.refuse(ENCODE.format("a.h5", "out.h5"), "--key")
    program.succeed(ENCODE.format("a.h5 --key y --channels-first", "out.h5"))
    with h5py.File(program.folder / "out.h5") as file:
        assert_array_equal(file["data"], np.moveaxis(expected, -1, 1))
        assert list(file["names"].asstr()) == ["a.h5[0]", "a.h5[1]"]


@pytest.mark.parametrize(
    ("kind", "ending"), [(nibabel.Nifti1Image, "nii.gz"), (nibabel.Nifti2Image, "nii")]
)
def test_nifti_keeps_its_place_in_space(program, expected, kind, ending):
    affine = np.array([[0, -0.7, 0, 10], [1.1, 0, 0, -20.3], [0, 0, -3, 5], [0, 0, 0, 1]])
    image = kind(VOLUMES[0].transpose(2, 1, 0, 3), affine, kind.header_class(endianness=">"))
    image.set_qform(affine, "scanner")
    image.header.set_xyzt_units("mm")
    image.to_filename(program.folder / "a.nii.gz")
    program.succeed(ENCODE.format("a.nii.gz", f"out.{ending}"))
    given, out = (nibabel.load(program.folder / name) for name in ("a.nii.gz", f"out.{ending}"))
    assert_array_equal(out.get_fdata().transpose(2, 1, 0, 3), expected[0])
    assert_array_equal(out.get_sform(), given.get_sform())
    assert_array_equal(out.get_qform(), given.get_qform())
    assert (type(out), out.header["qform_code"], out.header.get_xyzt_units()[0]) == (kind, 1, "mm")


def test_a_full_disk_leaves_a_message_and_no_hdf5_file(program, expected):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    words = command(ENCODE.format("a.npy", "out.h5"))
    result = subprocess.run(
        words, cwd=program.folder, preexec_fn=limit, capture_output=True, check=False
    )
    assert (result.returncode, result.stderr[-24:]) == (1, b"as HDF5: File too large\n")
    assert not list(program.folder.rglob("out.h5"))
