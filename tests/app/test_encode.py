"""`hypercol encode`: its dictionaries, data, files and refusals."""

import re
import shutil
import signal
import subprocess

import numpy as np
import pytest
from PIL import Image

from support import pvp_files
from support.program import LCA, command, snapshot, write_lca

BARE = "--lambda 0.3 --stride 2"

# Learns for four steps, and then shows the same samples to the finished dictionary.
RUN = """
HyPerCol "column" = {
    nx = 12; ny = 8; nbatch = 5; stopTime = 4; randomSeed = 1234567890; outputPath = "output";
};
NpyLayer "Input" = {
    nf = 2; inputPath = "x.npy"; writeStep = -1;
    localMeanWidth = 2; normalizeLuminanceFlag = true;
};
SparseCodeLayer "Code" = {
    nxScale = 0.5; nyScale = 0.25; nf = 7; phase = 1; sparseLayer = false;
    inputLayerName = "Input"; dictionaryConnName = "Atoms";
    lambda = 0.35; signed = true; tolerance = 0.02;
};
HyPerLayer "Error" = { nf = 2; phase = 2; writeStep = -1; };
IdentConn "InputToError" = { preLayerName = "Input"; postLayerName = "Error"; channelCode = 0; };
HyPerConn "Atoms" = {
    preLayerName = "Code"; postLayerName = "Error"; channelCode = 1; nxp = 4; nyp = 8;
    weightInitType = "UniformRandomWeight"; wMinInit = -1; normalizeMethod = "normalizeL2";
    plasticityFlag = false; dWMax = 0.5; weightUpdatePeriod = 1; writeStep = -1;
};
"""
LEARNS = "--set Atoms.plasticityFlag=true"
CHECKPOINTS = "--set column.checkpointWrite=true --set column.checkpointWriteDir="


def save(program, name, values, dtype="f4"):
    values = np.asarray(values).astype(dtype)
    np.save(program.folder / name, values)
    return values


def random(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def save_atoms(program, *shape):
    atoms = random(*shape, seed=1)
    return save(program, "atoms.npy", atoms / np.sqrt(atoms[0].size))


def save_picture(program, name, shape, top=255, seed=0):
    values = np.random.default_rng(seed).integers(top + 1, size=shape)
    values = values.astype("u1" if top == 255 else "u2")
    (program.folder / name).parent.mkdir(exist_ok=True)
    Image.fromarray(values).save(program.folder / name)
    return values


def encode(program, arguments, **options):
    program.succeed(f"encode {arguments} -o codes.npy --force", **options)
    return np.load(program.folder / "codes.npy")


def start_run(program, flags=""):
    save(program, "x.npy", 3 + 2 * random(5, 8, 12, 2))
    program.write("run.params", RUN)
    program.succeed(f"-p run.params {flags}")


def synthesise(code, atoms, stride, size):
    """What a flat code describes, with each atom centred on its position."""
    side = atoms.shape[1]
    margin = (side - stride) // 2
    canvas = np.zeros((size[0] + 2 * side, size[1] + 2 * side, atoms.shape[3]))
    for y, x in np.ndindex(code.shape[:2]):
        canvas[y * stride :][:side, x * stride :][:, :side] += np.tensordot(code[y, x], atoms, 1)
    return canvas[margin:, margin:][: size[0], : size[1]]


def test_a_code_has_the_bytes_of_the_run(program):
    start_run(program)
    ran = pvp_files.read_layer(program.folder / "output/Code.pvp")[-5:]
    assert 0 < np.count_nonzero(ran) < ran.size and ran.min() < 0
    for dictionary in ("output", "output/Last"):
        assert encode(program, f"{dictionary} x.npy").tobytes() == ran.astype("f4").tobytes()
    flags = "--stride 4,2 --lambda 0.35 --signed --tolerance 0.02 --local-mean 2 --standardize"
    codes = encode(program, f"output/Last/Atoms_W.pvp x.npy {flags}")
    assert codes.shape == (5, 2, 6, 7) and codes.tobytes() == ran.astype("f4").tobytes()


def test_flags_replace_the_settings_of_a_run(program):
    start_run(program)
    changed = encode(program, "output x.npy --raw --nonnegative --lambda 2 --tolerance 0.1")
    bare = encode(program, "output/Last/Atoms_W.pvp x.npy --stride 4,2 --lambda 2 --tolerance 0.1")
    assert changed.any() and np.array_equal(changed, bare)


@pytest.mark.parametrize(
    ("flags", "source"),
    [
        ("--set Atoms.writeStep=3", "t = 4, from moved/Last/Atoms_W.pvp"),
        (
            f"--set Atoms.writeStep=1 {CHECKPOINTS}output/c",
            "t = 3, from moved/c/Checkpoint3/Atoms_W.pvp",
        ),
        (
            "--set Atoms.writeStep=3 --set column.lastCheckpointDir=''",
            "t = 3, from moved/Atoms.pvp",
        ),
    ],
)
def test_the_latest_atoms_are_taken_wherever_the_run_has_moved(program, flags, source):
    start_run(program, f"{LEARNS} {flags}")
    moved = (program.folder / "output").rename(program.folder / "moved")
    if "Checkpoint3" in source:
        program.write("moved/c/Checkpoint4/Atoms_W.pvp", "damaged")
        frames = (moved / "Atoms.pvp").read_bytes()
        program.write("moved/Atoms.pvp", frames[: len(frames) * 7 // 10])
    said = program.succeed("encode moved x.npy")
    assert source in said
    assert ("passing over" in said) == ("Checkpoint3" in source)


def test_output_that_is_newer_than_the_checkpoints_wins(program):
    start_run(program, f"{LEARNS} --set Atoms.writeStep=1 {CHECKPOINTS}elsewhere")
    assert "elsewhere/Checkpoint4/Atoms_W.pvp" in program.succeed("encode output x.npy")
    newest = encode(program, "elsewhere x.npy")
    shutil.rmtree(program.folder / "elsewhere/Checkpoint4")
    assert np.array_equal(encode(program, "output x.npy"), newest)
    assert not np.array_equal(encode(program, "elsewhere x.npy"), newest)


def test_an_lca_gives_its_threshold_and_preprocessing(program):
    write_lca(program)
    program.write("blocks.ini", "ParamsFile:lca.params\nCheckpointCellBatchDimension:1\n")
    program.succeed("blocks.ini -batchwidth 2", ranks=2)
    codes = encode(program, "output images.txt")
    bare = "output/Dictionary.pvp images.txt --stride 2 --lambda 0.4 --standardize"
    assert codes.shape == (6, 12, 16, 19) and codes.any()
    assert np.array_equal(codes, encode(program, bare))


def test_a_code_is_where_an_lca_with_a_scaled_input_settles(program):
    write_lca(program, LCA.replace('IdentConn "InputToError"', 'RescaleConn "InputToError"'))
    changes = (
        "InputToError.scale=0.5 Input.displayPeriod=0 Dictionary.plasticityFlag=false "
        "column.stopTime=3000 V1.writeStep=3000 V1.sparseLayer=false Recon.writeStep=3000 "
        "Input.writeStep=-1 Error.writeStep=-1 Dictionary.writeStep=-1"
    )
    program.succeed("-p lca.params -t 1 --set " + " --set ".join(changes.split()))
    settled = pvp_files.read_layer(program.folder / "output/V1.pvp")[-2]
    code = encode(program, "output 0.ppm --tolerance 1e-4 --reconstruct y.npy")
    assert code.max() > 0.5 and np.allclose(code.ravel(), settled, atol=0.01)
    picture = np.asarray(Image.open(program.folder / "0.ppm")).ravel() / 255
    made = pvp_files.read_layer(program.folder / "output/Recon.pvp")[-2]
    found = np.load(program.folder / "y.npy").ravel()
    assert np.allclose(found, made / 0.5 * picture.std() + picture.mean(), atol=0.005)


def test_a_hard_threshold_is_pointed_out(program):
    write_lca(program, LCA.replace("AShift = 0.4", "AShift = 0"))
    program.succeed("-p lca.params")
    said = program.succeed("encode output 0.ppm")
    assert "warning" in said and "AShift" in said and "lambda 0.4" in said


def test_several_dictionaries_need_a_choice(program):
    start_run(program)
    second = """SparseCodeLayer "Top" = { broadcastFlag = true; nf = 9; phase = 2; lambda = 0.2;
        inputLayerName = "Code"; dictionaryConnName = "Upper"; sparseLayer = false; };
        HyPerLayer "Below" = { nxScale = 0.5; nyScale = 0.25; nf = 7; phase = 3; };
        HyPerConn "Upper" = { preLayerName = "Top"; postLayerName = "Below"; channelCode = 0;
        weightInitType = "UniformRandomWeight"; wMinInit = -1; normalizeMethod = "normalizeL2";
        plasticityFlag = false; };"""
    program.write("run.params", RUN + second)
    program.succeed("-p run.params")
    program.refuse("encode output x.npy", "Atoms (of Code), Upper (of Top)", "--code")
    program.succeed("encode output x.npy --code Atoms -o first.pvp")
    top = encode(program, "output first.pvp --code Top")
    ran = pvp_files.read_layer(program.folder / "output/Top.pvp")[-5:]
    assert top.shape == (5, 9) and top.any() and top.tobytes() == ran.astype("f4").tobytes()


def test_a_matrix_gives_the_minimum(program):
    atoms, x = save_atoms(program, 20, 9), save(program, "x.npy", random(300, 9))
    codes = encode(program, "atoms.npy x.npy --lambda 0.3 --signed --tolerance 1e-5")
    correlations = (x - codes @ atoms) @ atoms.T
    assert codes.shape == (300, 20) and np.abs(correlations).max() < 0.301
    assert np.allclose(correlations[codes != 0], 0.3 * np.sign(codes[codes != 0]), atol=0.01)


def test_orthonormal_atoms_of_a_volume_give_a_soft_threshold(program):
    atoms = save(program, "atoms.npy", np.linalg.qr(random(8, 8))[0].reshape(8, 2, 2, 2, 1))
    x = save(program, "x.npy", random(3, 4, 6, 2))
    codes = encode(program, f"atoms.npy x.npy {BARE} --tolerance 1e-6")
    drive = np.einsum("nzaybxc,kabc->nzyxk", x.reshape(3, 2, 2, 3, 2, 1, 2), atoms[..., 0])
    assert np.allclose(codes, np.maximum(0, drive - 0.3), atol=2e-3)
    assert encode(program, f"atoms.npy x.npy {BARE} --pool max").shape == (3, 1, 1, 1, 8)


@pytest.mark.parametrize("count", [1, 2, 131, 260])
def test_ranks_and_threads_change_no_byte(program, count):
    save_atoms(program, 5, 4, 4)
    save(program, "x.npy", random(count, 5, 6))
    for folder, ranks, threads in (("a", 1, 1), ("b", 2, 1), ("c", 1, 3)):
        flags = f"-t {threads} -o {folder}/codes.npz --reconstruct {folder}/x.npy"
        program.succeed(f"encode atoms.npy x.npy {BARE} {flags}", ranks=ranks)
        program.assert_same_files(snapshot(program.folder / folder), snapshot(program.folder / "a"))
    names = (program.folder / "a/codes.npz.names.txt").read_text().splitlines()
    assert names == [f"x.npy[{i}]" for i in range(count)]


def test_all_formats_hold_the_same_codes_in_order(program):
    save_atoms(program, 5, 4, 4)
    x = save(program, "x.npy", random(140, 6, 8))
    codes = encode(program, f"atoms.npy x.npy {BARE} -t 1")
    save(program, "reversed.npy", x[::-1])
    assert np.array_equal(encode(program, f"atoms.npy reversed.npy {BARE}"), codes[::-1])
    save(program, "one.npy", x[133])
    assert np.array_equal(encode(program, f"atoms.npy one.npy {BARE}"), codes[133:134])
    for name in ("codes.pvp", "codes.npz"):
        program.succeed(f"encode atoms.npy x.npy {BARE} -o {name}")
    program.succeed("convert codes.pvp frames.npy")
    assert np.array_equal(np.load(program.folder / "frames.npy"), codes)
    with np.load(program.folder / "codes.npz") as csr:
        assert csr["format"].item() == b"csr"
        dense = np.zeros(csr["shape"], "f4")
        dense[np.repeat(np.arange(140), np.diff(csr["indptr"])), csr["indices"]] = csr["data"]
    assert np.array_equal(dense, codes.reshape(140, -1))


@pytest.mark.parametrize("how", ["mean", "max"])
def test_pooling(program, how):
    save_atoms(program, 5, 4, 4)
    save(program, "x.npy", random(3, 10, 8))
    codes = encode(program, f"atoms.npy x.npy {BARE} --signed")
    pooled = encode(program, f"atoms.npy x.npy {BARE} --signed --pool {how} --grid 2")
    assert pooled.shape == (3, 2, 2, 5)
    for y, x in np.ndindex(2, 2):
        cell = codes[:, 2 * y : 2 * y + 3, 2 * x : 2 * x + 2]
        assert np.allclose(pooled[:, y, x], getattr(cell, how)(axis=(1, 2)), atol=1e-6)


@pytest.mark.parametrize(("side", "stride", "padded"), [(8, 4, 8), (4, 1, 5), (5, 2, 6)])
def test_mixed_sizes_are_padded_and_masked(program, side, stride, padded):
    atoms = save_atoms(program, 40, side, side, 1)
    atoms = np.pad(atoms, [(0, 0), (0, padded - side), (0, padded - side), (0, 0)])
    sizes = [(9, 6), (1, 1), (3, 13), (3, 13), (8, 8)]
    pictures = [save_picture(program, f"in/{i}.png", s, seed=i) for i, s in enumerate(sizes)]
    flags = f"--lambda 0.05 --stride {stride} --tolerance 1e-4 --reconstruct out"
    codes = encode(program, f"atoms.npy in {flags}")
    assert codes.shape == (5, -(-9 // stride), -(-13 // stride), 40)
    for i, (size, picture) in enumerate(zip(sizes, pictures, strict=True)):
        code = codes[i, : -(-size[0] // stride), : -(-size[1] // stride)]
        assert np.count_nonzero(code) == np.count_nonzero(codes[i]) > 0
        made = synthesise(code, atoms, stride, size)[..., 0]
        written = np.asarray(Image.open(program.folder / f"out/{i}.png"))
        assert np.abs(written - 255 * made.clip(0, 1)).max() < 0.51
        # At the minimum over the picture alone, <r, D a> is lambda |a|.
        assert np.isclose(np.sum((picture / 255 - made) * made), 0.05 * code.sum(), rtol=0.01)


def test_pictures_keep_their_names_depths_and_colours(program):
    save(program, "atoms.npy", np.eye(3).reshape(3, 1, 1, 3))
    pictures = {
        "colour <&>.png": save_picture(program, "in/colour <&>.png", (5, 7, 3)),
        "deep.png": save_picture(program, "in/deep.png", (4, 3), top=65535),
        "grey.pgm": save_picture(program, "in/grey.pgm", (2, 9)),
        "photo.png": save_picture(program, "in/photo.bmp", (3, 3, 3)),
    }
    flags = "--lambda 1e-6 --signed --standardize --local-mean 1.5 --max-iterations 50"
    program.succeed(f"encode atoms.npy in {flags} --reconstruct out -o codes.npz")
    assert sorted(path.name for path in (program.folder / "out").iterdir()) == sorted(pictures)
    for name, values in pictures.items():
        assert np.array_equal(np.asarray(Image.open(program.folder / "out" / name)), values), name
    names = (program.folder / "codes.npz.names.txt").read_text()
    assert names == "in/colour <&>.png\nin/deep.png\nin/grey.pgm\nin/photo.bmp\n"


def test_pictures_of_one_name_are_numbered(program):
    save_atoms(program, 5, 4, 4)
    for name in ("a/x.png", "b/x.png"):
        save_picture(program, name, (4, 4))
    program.write("list.txt", "b/x.png\na/x.png\n")
    program.succeed(f"encode atoms.npy list.txt {BARE} --reconstruct out")
    assert list(snapshot(program.folder / "out")) == ["0-x.png", "1-x.png"]


@pytest.mark.parametrize("transform", ["log1p", "divideByMean"])
def test_a_transform_is_undone(program, transform):
    save(program, "atoms.npy", np.eye(2).reshape(2, 1, 1, 2))
    x = save(program, "x.npy", np.abs(50 * random(5, 8, 12, 2)), "u2")
    program.write("run.params", RUN.replace("nxScale = 0.5; nyScale = 0.25; nf = 7", "nf = 2"))
    changes = f"Input.transform={transform} Atoms.nxp=1 Atoms.nyp=1 Atoms.initWeightsFile=atoms.npy"
    program.succeed("-p run.params --set " + " --set ".join(changes.split()))
    program.succeed("encode output x.npy --lambda 1e-5 --max-iterations 50 --reconstruct y.npy")
    assert np.allclose(np.load(program.folder / "y.npy"), x, atol=0.02)


def test_what_a_mask_hides_counts_for_nothing(program):
    save_atoms(program, 30, 4, 4, 2)
    x, known = random(3, 7, 8, 2), random(3, 7, 8, seed=2) > -0.5
    save(program, "known.npy", 255 * known, "u1")
    save(program, "both.npy", np.stack([known, known], -1), "?")
    save(program, "x.npy", x)
    save(program, "holes.npy", np.where(known[..., None], x, np.nan))
    flags = f"{BARE} --standardize --reconstruct y.npy"
    masked = encode(program, f"atoms.npy x.npy {flags} --mask known.npy")
    assert np.array_equal(encode(program, f"atoms.npy holes.npy {flags} --mask both.npy"), masked)
    filled = np.load(program.folder / "y.npy")
    assert filled.shape == x.shape and np.isfinite(filled).all() and filled[~known].std() > 0.1
    assert not np.array_equal(encode(program, f"atoms.npy x.npy {flags}"), masked)


def test_shifts_average_the_reconstructions_of_shifted_samples(program):
    save_atoms(program, 30, 4, 4)
    x, flags = save(program, "x.npy", random(3, 6, 7)), f"{BARE} --standardize --reconstruct y.npy"
    parts = []
    for top, left in np.ndindex(2, 2):
        margins = [(0, 0), (top, 0), (left, 0)]
        save(program, "moved.npy", np.pad(x, margins))
        save(program, "known.npy", np.pad(np.ones_like(x), margins))
        encode(program, f"atoms.npy moved.npy {flags} --mask known.npy")
        parts.append(np.load(program.folder / "y.npy")[:, top:, left:])
    codes = encode(program, f"atoms.npy x.npy {flags}")
    for count, expected in ((2, parts[::3]), (4, parts)):
        assert np.array_equal(encode(program, f"atoms.npy x.npy {flags} --shifts {count}"), codes)
        assert np.allclose(np.load(program.folder / "y.npy"), np.mean(expected, 0), atol=1e-4)
    program.refuse(f"encode atoms.npy x.npy {flags} --shifts 5", "room for 4")


def test_the_psnr_is_that_of_the_files(program):
    save_atoms(program, 30, 4, 4)
    clean = save_picture(program, "clean.png", (9, 7))
    save_picture(program, "noisy.png", (9, 7), seed=1)
    save(program, "clean.npy", clean[None], "u1")
    save(program, "noisy.npy", clean[None] + 25 * random(1, 9, 7))
    for kind, read in (("png", Image.open), ("npy", np.load)):
        flags = f"--standardize --reconstruct y.{kind} --reference clean.{kind}"
        said = program.succeed(f"encode atoms.npy noisy.{kind} {BARE} {flags}")
        error = np.mean((np.asarray(read(program.folder / f"y.{kind}"), float) - clean) ** 2)
        assert f"PSNR {10 * np.log10(255**2 / error):.2f} dB" in said


@pytest.mark.parametrize(
    ("low", "high", "flags", "peak"),
    [(0.1, 0.9, "", 1), (3, 240, "", 255), (-1, 2, "", 3), (3, 240, "--peak 300", 300)],
)
def test_the_peak_of_floats(program, low, high, flags, peak):
    save_atoms(program, 5, 4, 4)
    save(program, "x.npy", np.linspace(low, high, 16).reshape(1, 4, 4))
    said = program.succeed(f"encode atoms.npy x.npy {BARE} --reference x.npy {flags}")
    assert f"peak {peak})" in said


def test_several_lambdas_give_a_table(program):
    save_atoms(program, 30, 4, 4)
    x = save(program, "x.npy", random(4, 8, 8))
    said = program.succeed("encode atoms.npy x.npy --stride 2 --lambda 0.1,0.3,1")
    table = np.array(re.findall(r"^" + r" +([\d.]+)" * 5 + "$", said, re.M), float)
    assert list(table[:, 0]) == [0.1, 0.3, 1]
    assert (np.diff(table[:, 1]) < 0).all() and (np.diff(table[:, 3]) > 0).all()
    codes = encode(program, f"atoms.npy x.npy {BARE} --reconstruct y.npy")
    error = np.sqrt(np.mean((np.load(program.folder / "y.npy") - x) ** 2))
    assert np.allclose(table[1, [1, 3]], [100 * np.mean(codes != 0), error], rtol=1e-3)


def test_an_unfinished_solve_names_its_sample(program):
    save_atoms(program, 30, 4, 4)
    save(program, "x.npy", random(3, 8, 8) * np.array([0, 1, 0])[:, None, None])
    said = program.succeed(f"encode atoms.npy x.npy {BARE} --tolerance 1e-9 --max-iterations 1")
    assert said.count("warning") == 1 and "1 of the codes" in said and "x.npy[1]" in said


@pytest.mark.parametrize(("value", "ranks"), [(np.nan, 1), (np.inf, 2), (1e30, 1)])
def test_a_sample_that_is_not_finite_is_named_and_nothing_changes(program, value, ranks):
    save_atoms(program, 5, 4, 4)
    x = random(300, 4, 4)
    x[[200, 290], 1, 2] = value
    save(program, "x.npy", x)
    program.write("codes.npz", "earlier")
    before = snapshot(program.folder)
    flags = f"{BARE} -t 1 -o codes.npz --reconstruct new/in/y.npy --force"
    program.refuse(f"encode atoms.npy x.npy {flags}", "x.npy[200]", "not finite", ranks=ranks)
    program.assert_same_files(snapshot(program.folder), before)
    assert not [path for path in program.folder.iterdir() if path.is_dir()]


def test_a_signal_stops_it_and_leaves_nothing(program):
    save_atoms(program, 64, 4, 4)
    save(program, "x.npy", random(20000, 8, 8))
    arguments = f"encode atoms.npy x.npy {BARE} --tolerance 0 -t 1 --max-iterations 5 -o codes.npz"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command(arguments), cwd=program.folder, **pipes) as process:
        next(line for line in process.stdout if line.startswith("Data:"))
        process.send_signal(signal.SIGTERM)
        assert "stopped by SIGTERM" in process.stdout.read() and process.wait() == 1
    assert sorted(path.name for path in program.folder.iterdir()) == ["atoms.npy", "x.npy"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("atoms.npy x.npy", ["--lambda L and --stride S"]),
        ("atoms.npy x.npy --lambda 1 --stride 3", ["power of two"]),
        ("atoms.npy x.npy --lambda 1 --stride 8", ["gaps"]),
        ("atoms.npy x.npy --lambda 0 --stride 2", ["above 0"]),
        ("atoms.npy x.npy --lambda 1,2 --stride 2 -o c.npy", ["table"]),
        ("atoms.npy in --lambda 1 --matrix", ["in/a.png", "whole sample"]),
        (f"in x.npy {BARE}", ["no pv.params"]),
        (f"bad.npy x.npy {BARE}", ["atom 0 is not finite"]),
        (f"atoms.npy missing {BARE}", ["missing does not exist"]),
        (f"atoms.npy empty.npy {BARE}", ["no samples"]),
        (f"atoms.npy colour.npy {BARE}", ["volumes", "features"]),
        (f"atoms.npy x.npy {BARE} -o codes.csv", [".npy, .npz or .pvp"]),
        (f"atoms.npy x.npy {BARE} -o colour.npy", ["exists already; --force"]),
        (f"atoms.npy x.npy {BARE} -o link.npy --force", ["is an input"]),
        (f"atoms.npy x.npy {BARE} --reconstruct atoms.npy --force", ["is an input"]),
        (f"atoms.npy in {BARE} -o c.npy --reconstruct in --force", ["in/a.png is an input"]),
        (f"atoms.npy x.npy {BARE} -o c.npy --reconstruct ./c.npy", ["two outputs"]),
        (f"atoms.npy x.npy {BARE} --reconstruct out", ["no pictures"]),
        (f"atoms.npy in {BARE} --reconstruct y.npy", ["differ in size"]),
        (f"atoms.npy in {BARE} --reconstruct y.png", ["folder"]),
        (f"atoms.npy in {BARE} --mask in/a.png", ["in/b.png", "its mask is 5 x 4"]),
        (f"atoms.npy in {BARE} --reference in/a.png", ["in/b.png", "its reference"]),
        (f"atoms.npy x.npy {BARE} --mask in", ["--mask in has 2 samples"]),
        (f"atoms.npy x.npy {BARE} --grid 2 -o c.npy", ["--pool"]),
    ],
)
def test_refusals(program, arguments, words):
    save_atoms(program, 5, 4, 4)
    save(program, "bad.npy", np.full((2, 4, 4), np.nan))
    for name, shape in (("x", (3, 4, 5)), ("colour", (2, 4, 4, 3)), ("empty", (0, 4, 4))):
        save(program, f"{name}.npy", random(*shape))
    (program.folder / "link.npy").symlink_to("x.npy")
    save_picture(program, "in/a.png", (4, 5))
    save_picture(program, "in/b.png", (6, 5))
    before = snapshot(program.folder)
    program.refuse(f"encode {arguments}", *words)
    program.assert_same_files(snapshot(program.folder), before)


@pytest.mark.parametrize("features", [1, 3])
def test_spare_axes_of_length_1_change_no_code(program, features):
    save_atoms(program, 5, 4, 4, features)
    x = save(program, "x.npy", random(2, 8, 8, features))
    save(program, "y.npy", x[:, None, ..., None])
    for name in "xy":
        program.succeed(f"encode atoms.npy {name}.npy {BARE} -t 1 -o {name}-codes.npy")
    plain, spare = (np.load(program.folder / f"{name}-codes.npy") for name in "xy")
    assert plain.any()
    np.testing.assert_array_equal(spare, plain)
