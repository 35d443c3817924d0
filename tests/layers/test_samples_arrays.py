"""HDF5, NIfTI, .npz and folders of arrays, as h5py, nibabel and NumPy write them."""

import gzip
import zipfile

import h5py
import nibabel
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support.array_files import column, save, shown, source
from support.program import HYPERCOL
from support.sample_files import CODES

SIDES, NF = (3, 4, 5), 2
SHAPE = (*SIDES, NF)
FEATURES = f"nf = {NF};"


def samples(code="f4", shape=(3, *SHAPE)):
    return (np.random.default_rng(1).random(shape) * 120).astype(code)


def check(program, expected, layers):
    program.succeed(column(program, SIDES, *layers.values(), steps=3))
    for name in layers:
        wanted = expected[name] if isinstance(expected, dict) else expected
        assert_array_equal(shown(program, name, SHAPE), wanted.astype("f4"), name)


def test_hdf5_of_every_type_and_storage(program):
    storages = [{}, {"chunks": (2, 2, 3, 2, 1)}, {"compression": "gzip", "shuffle": True}]
    expected, layers = {"truth": samples() > 60}, {}
    for code in CODES:
        expected |= {f"{code}_little": samples("<" + code), f"{code}_big": samples(">" + code)}
    for number, (name, array) in enumerate(expected.items()):
        save(program.folder / "a.h5", array, name=f"group/{name}", **storages[number % 3])
        layers[name] = source(name, "a.h5", f'{FEATURES} datasetName = "/group/{name}";')
    check(program, expected, layers)


def test_folders_lists_and_both_orders_of_the_features(program):
    array, layers = samples("i2"), {}
    for ending in ("npy", "npz", "h5"):
        for first, stored in enumerate((array, np.ascontiguousarray(np.moveaxis(array, -1, 1)))):
            name, settings = f"{ending}{first}", f"{FEATURES} channelsFirst = {first};"
            save(program.folder / f"{name}.{ending}", stored)
            for i, sample in enumerate(stored):
                save(program.folder / name / f"{i}.{ending}", np.asfortranarray(sample))
            program.write(f"{name}.txt", "".join(f"{name}/{i}.{ending}\n" for i in range(3)))
            for form in (f".{ending}", "", ".txt"):
                layer = name + form.replace(".", "_")
                layers[layer] = source(layer, name + form, settings)
    check(program, array, layers)


def test_npz_members_by_key(program, monkeypatch):
    arrays = {"x": samples("u1"), "y": samples("f8")[::-1]}
    np.savez(program.folder / "stored.npz", **arrays)
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    np.savez_compressed(program.folder / "wide.npz", **arrays)
    assert b"PK\x06\x06" in (program.folder / "wide.npz").read_bytes()
    expected, layers = {}, {}
    for name in ("stored", "wide"):
        expected |= {name: arrays["x"], f"{name}_y": arrays["y"]}
        layers[name] = source(name, f"{name}.npz", f'{FEATURES} key = "x";')
        layers[f"{name}_y"] = source(
            f"{name}_y", "", f'{FEATURES} key = "y"; sameSamplesAs = "{name}";'
        )
    check(program, expected, layers)


def test_a_deflated_array_in_shuffled_order(program):
    array = samples("f4", (2000, *SHAPE))
    layers = []
    for ending in ("npy", "npz"):
        save(program.folder / f"a.{ending}", array)
        layers.append(source(ending, f"a.{ending}", f"{FEATURES} shuffle = true;"))
    program.succeed(column(program, SIDES, *layers, steps=10, batch=10))
    assert_array_equal(shown(program, "npz", SHAPE), shown(program, "npy", SHAPE))


def test_nifti_of_both_versions_and_byte_orders_with_scaling(program):
    expected, layers = {}, {}
    for number, code in enumerate([code for code in CODES if code != "f2"] * 2):
        name, kind = f"nii{number}", (nibabel.Nifti1Image, nibabel.Nifti2Image)[number // 10]
        (program.folder / name).mkdir()
        volumes = []
        for i, sample in enumerate(samples(code)):
            header = kind.header_class(endianness="<>"[(number + i) % 2])
            voxels = sample.transpose(2, 1, 0, 3)
            image = kind(
                voxels[..., None, :] if i else voxels, np.diag([-2, 1, 3, 1]), header, dtype=code
            )
            image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"a note"))
            if i == 1:
                image.header.set_slope_inter(0.3, -1024.7)
            path = program.folder / name / f"{i}.nii{'.gz' * (number % 3 > 0)}"
            image.to_filename(path)
            volumes.append(
                nibabel.load(path).get_fdata().reshape(voxels.shape).transpose(2, 1, 0, 3)
            )
        assert volumes[1].max() < 0
        expected[name], layers[name] = np.array(volumes), source(name, name, FEATURES)
    check(program, expected, layers)


def test_standardising(program):
    array = samples() * [1, 100]
    save(program.folder / "a.npy", array)
    own = (array - array.mean((1, 2, 3), keepdims=True)) / array.std((1, 2, 3), keepdims=True)
    cases = {
        "own": ("standardizeFeatures = true;", own),
        "given": ("featureMeans = [1, 2]; featureDeviations = 4;", (array - [1, 2]) / 4),
    }
    layers = [
        source(f"{name}{crop}", "a.npy", f"{FEATURES} randomCrop = {crop}; {settings}")
        for name, (settings, _) in cases.items()
        for crop in (0, 1)
    ]
    program.succeed(column(program, SIDES, *layers, steps=3))
    for name, (_, wanted) in cases.items():
        assert_allclose(shown(program, f"{name}0", SHAPE), wanted, rtol=1e-6, atol=1e-6)
        assert_array_equal(shown(program, f"{name}1", SHAPE), shown(program, f"{name}0", SHAPE))


def test_ranks_read_their_own_parts_of_large_samples(program):
    sides = (40, 60, 60)
    array = samples("i2", (2, *sides, 4))
    save(program.folder / "a.npy", array)
    save(program.folder / "a.h5", np.moveaxis(array, -1, 1), chunks=(1, 2, 16, 32, 32))
    layers = (
        source("plain", "a.npy", "nf = 4;"),
        source("scaled", "a.h5", 'nf = 4; channelsFirst = true; transform = "divideByMean";'),
        source(
            "moved",
            "a.npy",
            "nf = 4; standardizeFeatures = true; "
            'turnAxes = "xy"; flipAxes = "z"; noiseStdDev = 0.1; shuffle = true;',
        ),
    )
    arguments = column(program, sides, *layers, batch=2)

    def outputs():
        return {path.name: path.read_bytes() for path in program.folder.glob("output/*.pvp")}

    program.succeed(arguments)
    assert_array_equal(shown(program, "plain", array.shape[1:]), array)
    means = array.mean((1, 2, 3, 4), keepdims=True)
    assert_allclose(shown(program, "scaled", array.shape[1:]), array / means, rtol=1e-6)
    assert_allclose(shown(program, "moved", array.shape[1:]).std((1, 2, 3)), 1.01**0.5, rtol=2e-3)
    alone = outputs()
    program.succeed(f"{arguments} -planes 3 -rows 1 -columns 1 -batchwidth 2", ranks=6)
    program.assert_same_files(outputs(), alone)
    (program.folder / "elsewhere").mkdir()
    save(program.folder / "elsewhere/a.npy", array[::-1])
    moved = arguments.replace("-p ", "-w .. -p ../")
    program.succeed(f"{moved} -planes 2", ranks=2, folder=program.folder / "elsewhere")
    program.assert_same_files(outputs(), alone)
    (program.folder / "no_data").mkdir()
    script = "[ ${OMPI_COMM_WORLD_RANK:-$PMI_RANK} = 0 ] || cd no_data"
    said = program.succeed(f"-c '{script}; exec {HYPERCOL} {arguments}'", ranks=2, program="bash")
    assert "moved: not all ranks can read its files" in said
    program.assert_same_files(outputs(), alone)


def spoil(path, at):
    content = bytearray(path.read_bytes())
    content[at] ^= 0x55
    path.write_bytes(content)


@pytest.fixture
def unsound(program):
    folder = program.folder
    with h5py.File(folder / "a.h5", "w") as file:
        file["x"], file["first"], file["words"] = samples(), np.moveaxis(samples(), -1, 1), ["a"]
        file.create_dataset("fast", data=samples(), compression="lzf")
        layout = h5py.VirtualLayout((3, *SHAPE), "f4")
        layout[:] = h5py.VirtualSource("gone.h5", "x", (3, *SHAPE))
        file.create_virtual_dataset("virtual", layout)
    program.write("cut.h5", (folder / "a.h5").read_bytes()[:2000])
    np.savez(folder / "a.npz", x=samples(), y=samples())
    program.write("cut.npz", (folder / "a.npz").read_bytes()[:-30])
    save(folder / "crc.npz", samples()[:1])
    spoil(folder / "crc.npz", (folder / "crc.npz").read_bytes().index(b"PK\x01\x02") + 16)
    for name in (
        "npy/0.npy",
        "npy/1.npy",
        "a.nii",
        "crc.nii.gz",
        "img/c_01_t1.npy",
        "img/c_02_t1.npy",
        "seg/01.npy",
        "seg/03.npy",
    ):
        save(folder / name, samples()[0])
    save(folder / "npy/2.npy", samples()[0, :2])
    spoil(folder / "crc.nii.gz", -6)
    program.write("cut.nii.gz", gzip.compress((folder / "a.nii").read_bytes()[:-1]))
    program.write("text.nii", "no volume at all")
    save(folder / "small.nii", samples()[0, :2])
    save(folder / "complex.nii", samples("c8")[0])
    return program


@pytest.mark.parametrize(
    ("path", "settings", "words"),
    [
        ("a.h5", "", '5 datasets: "fast", "first", "virtual", "words", "x"'),
        ("a.h5", 'datasetName = "y";', 'no dataset "y"; it holds "fast"'),
        ("a.h5", 'datasetName = "words";', '"words" in a.h5 holds text'),
        (
            "a.h5",
            'datasetName = "first";',
            "(3, 2, 3, 4, 5), but (N, 3, 4, 5, 2) is needed; it would fit with channelsFirst",
        ),
        ("a.h5", 'datasetName = "fast";', "filter 32000 (lzf)"),
        ("a.h5", 'datasetName = "virtual";', "virtual dataset"),
        ("cut.h5", "", "cannot open cut.h5 as HDF5: truncated"),
        ("a.npz", "", '2 arrays: "x", "y"'),
        ("a.npz", 'key = "z";', 'no array "z"; it holds "x", "y"'),
        ("cut.npz", "", "cut short"),
        ("crc.npz", "", "checksum is wrong"),
        ("npy", "", "npy/2.npy has the shape (2, 4, 5, 2), but (3, 4, 5, 2) is needed"),
        ("small.nii", "", "(5, 4, 2, 2), but (5, 4, 3, 2) is needed"),
        ("complex.nii", "", "data type 32"),
        ("text.nii", "", "not a NIfTI"),
        ("cut.nii.gz", "", "cut short"),
        ("crc.nii.gz", "", "incorrect data check"),
        ("a.nii", "featureMeans = [1, 2, 3];", "3 numbers, but nf is 2"),
        ("a.nii", "featureDeviations = [1, 0];", "featureDeviations"),
    ],
)
def test_an_unsound_file_is_refused_before_step_1(unsound, path, settings, words):
    said = unsound.refuse(column(unsound, SIDES, source("x", path, FEATURES + settings)), words)
    assert "HDF5-DIAG" not in said


def test_two_folders_must_pair_by_name(unsound):
    layers = source("x", "img", FEATURES), source("y", "seg", f'{FEATURES} sameSamplesAs = "x";')
    arguments = column(unsound, SIDES, *layers)
    unsound.refuse(arguments, "img/c_02_t1.npy would go with seg/03.npy")
    (unsound.folder / "seg/03.npy").rename(unsound.folder / "seg/02.npy")
    unsound.succeed(arguments)


@pytest.mark.parametrize(("names", "warns"), [(("s9", "s10"), True), (("s09", "s10"), False)])
def test_rows_beside_a_folder_that_is_not_in_the_order_of_its_numbers(program, names, warns):
    for name in names:
        save(program.folder / f"in/{name}.npy", np.ones(1))
    program.write("y.csv", "9\n10\n")
    layers = source("x", "in", "nf = 1;"), source("y", "y.csv", 'nf = 1; sameSamplesAs = "x";')
    said = program.succeed(column(program, (1, 1, 1), *layers))
    assert ("in/s10.npy comes before in/s9.npy" in said) == warns
