"""Makes HDF5, NIfTI and NumPy files with their own libraries, and shows them in a column."""

import tempfile
from pathlib import Path

import h5py
import nibabel
import numpy as np

from support.program import dense_frames
from support.sample_files import layer


def save(path, array, **options):
    """By the ending. The array's axes are z, y, x and the features, or what the test wants."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".h5":
        with h5py.File(path, "a") as file:
            file.create_dataset(options.pop("name", "x"), data=array, **options)
    elif path.suffix == ".npz":
        np.savez_compressed(path, x=array)
    elif path.suffix == ".npy":
        np.save(path, array)
    else:
        voxels = array.transpose(2, 1, 0, *range(3, array.ndim))
        nibabel.Nifti1Image(
            voxels, options.get("affine", np.eye(4)), dtype=array.dtype
        ).to_filename(path)


def packed(name, array):
    """The bytes of such a file."""
    with tempfile.TemporaryDirectory() as folder:
        save(Path(folder, name), np.asarray(array))
        return Path(folder, name).read_bytes()


def kind_of(path):
    endings = {"h5": "Hdf5Layer", "nii": "NiftiLayer", "csv": "CsvLayer"}
    return next((kind for ending, kind in endings.items() if ending in path), "NpyLayer")


def source(name, path, settings=""):
    """A layer of the type that the path's name suggests."""
    return layer(name, kind_of(path), f'inputPath = "{path}"; {settings}')


def column(program, sides, *groups, steps=1, batch=1, settings=""):
    """Writes a params file, and returns the arguments that run it."""
    nz, ny, nx = sides
    head = f"""HyPerCol "column" = {{
        nx = {nx}; ny = {ny}; nz = {nz}; nbatch = {batch}; stopTime = {steps}; {settings}
        randomSeed = 12345678; outputPath = "output"; lastCheckpointDir = "last";
    }};\n"""
    program.write("model.params", head + "".join(groups))
    return "-p model.params -t 1"


def shown(program, name, shape):
    frames = dense_frames(program.folder / "output" / f"{name}.pvp")
    return np.array(frames, np.float32).reshape(-1, *shape)
