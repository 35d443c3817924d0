"""`predict` gives each sample what the run's network gives it, whatever its size and the ranks."""

import csv
import itertools
import shutil

import h5py
import nibabel
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support.array_files import save
from support.program import dense_frames, snapshot
from support.releases import unpack
from support.training import Network, lay_out, logged, regression, window

RANDOM = np.random.default_rng(1)


def load(program, name):
    return np.load(program.folder / name)


def table(program, name):
    with open(program.folder / name, newline="") as file:
        return list(csv.reader(file))


def train(program, network, flags="", ranks=1):
    lay_out(program, network)
    program.succeed(f"-p net.params -t 1 {flags}", ranks=ranks)


def segmenter(size=(4, 6, 8), **settings):
    """A convolution of standardised volumes and a softmax, which never learn."""
    network = Network(size)
    network.samples("input", 2, standardizeFeatures=True, flipAxes="xyz", **settings)
    network.labels("target", [0, 1, 2], sameSamplesAs="input")
    network.layer("output", 3, activation="softmax")
    network.conv("input", "output")
    network.train(loss="crossEntropy", learningRate=0)
    return network


def shares_in_window(program, values):
    padded = np.pad(values, [(1, 1)] * 3 + [(0, 0)])
    patches = np.lib.stride_tricks.sliding_window_view(padded, (3, 3, 3), (0, 1, 2))
    logits = np.einsum("zyxfijk,ijkfg->zyxg", patches, load(program, "input_output_W.npy"))
    powers = np.exp(logits + load(program, "input_output_bias.npy"))
    return powers / powers.sum(-1, keepdims=True)


def expected_shares(program, volume, starts, size=(4, 6, 8), pad_value=0):
    volume = (volume - volume.mean((0, 1, 2))) / volume.std((0, 1, 2))
    padded = np.pad(volume, [(8, 8)] * 3 + [(0, 0)], constant_values=pad_value)
    sums = np.zeros((*padded.shape[:3], 3))
    bells = [np.exp(-(((np.arange(n) - (n - 1) / 2) / (n / 8)) ** 2) / 2) for n in size]
    for start in itertools.product(*starts):
        box = tuple(slice(8 + at, 8 + at + n) for at, n in zip(start, size, strict=True))
        sums[box] += np.einsum("z,y,x,zyxf->zyxf", *bells, shares_in_window(program, padded[box]))
    sums = sums[8:-8, 8:-8, 8:-8]
    return sums / sums.sum(-1, keepdims=True)


def test_best_and_last_weights_give_the_errors_that_validation_logged(program):
    """With dropout, noise, a filter, batch statistics, I/O blocks and a short last batch."""
    network = regression(15, validation=37, keepBest=True, learningRate=0.3)
    network["input"].update(noiseStdDev=0.5, flipAxes="xy", featureMeans=[0.5, -1])
    network.layer("filter", 2, kind="RescaleLayer", originalLayerName="input")
    network["filter"].update(rescaleMethod="meanstd", phase=1)
    network["input_block"]["preLayerName"] = "filter"
    network["block"]["normalization"] = "batch"
    program.write("blocks.ini", "CheckpointCellNumRows:1\n")
    lay_out(program, network)
    program.succeed("blocks.ini -p net.params -t 1 -rows 2", ranks=2)
    errors = logged(program.folder, "mae", "validation.csv")
    best = np.argmin(logged(program.folder, "loss", "validation.csv"))
    assert abs(errors[best] - errors[-1]) > 1e-3
    for name in network.parameters():
        (program.folder / f"{name}.npy").unlink()
    before = snapshot(program.folder / "output"), snapshot(program.folder / "last")
    for run, epoch in [("output", best), ("last", best), (". --last", -1), ("last --last", -1)]:
        program.succeed(f"predict {run} inputValidation.npy -o y.npy --force -t 1")
        error = np.abs(load(program, "y.npy") - load(program, "targetValidation.npy")).mean()
        assert error == pytest.approx(errors[epoch], rel=1e-5)
    names = (program.folder / "y.npy.names.txt").read_text().split()
    assert names == [f"inputValidation.npy[{n}]" for n in range(37)]
    program.succeed("predict last inputValidation.npy -o y.csv --last -t 2", ranks=3)
    header, *rows = table(program, "y.csv")
    assert header == ["name", "value0", "value1", "value2"]
    assert_array_equal(np.array([row[1:] for row in rows], "f4"), load(program, "y.npy"))
    assert before == (snapshot(program.folder / "output"), snapshot(program.folder / "last"))


def test_a_run_that_was_killed_while_it_moved_its_best_weights(program):
    train(program, regression(3, keepBest=True))
    program.succeed("predict output input.npy -o whole.npy")
    best = program.folder / "output/best"
    shutil.copytree(best, program.folder / "moving")
    (program.folder / "moving/input_block_W.npy").unlink()
    np.save(best / "hidden_output_bias.npy", np.ones(3, "f4"))
    (program.folder / "moving").rename(best / ".incoming")
    program.succeed("predict output input.npy -o killed.npy")
    assert_array_equal(load(program, "killed.npy"), load(program, "whole.npy"))


@pytest.mark.parametrize(
    ("size", "starts"),
    [
        ((4, 6, 8), ([0], [0], [0])),
        ((9, 7, 16), ([0, 1, 3, 5], [0, 1], [0, 4, 8])),
        ((1, 3, 11), ([-1], [-1], [0, 3])),
    ],
)
def test_windows_cover_a_volume_of_any_size(program, size, starts):
    train(program, segmenter(randomCrop=True, padValue=0.25))
    volume = 3 + RANDOM.normal(size=(*size, 2)).astype("f4")
    save(program.folder / "a.npy", volume)
    program.succeed("predict output a.npy -o shares.npy --shares")
    program.succeed("predict output a.npy -o labels.npy")
    shares, labels = load(program, "shares.npy"), load(program, "labels.npy")
    expected = expected_shares(program, volume, starts, pad_value=0.25)
    assert_allclose(shares, expected[0] if size[0] == 1 else expected, atol=1e-5)
    assert_array_equal(labels, shares.argmax(-1).astype("u1"), strict=True)


def test_volumes_of_unequal_sizes_keep_names_and_affines_on_any_ranks(program):
    train(program, segmenter())
    affine = np.diag([2.0, -1, 3, 1])
    sizes = {"b": (30, 21, 19), "a": (5, 4, 9)}
    for name, size in sizes.items():
        save(program.folder / f"in/{name}.nii.gz", RANDOM.random((*size, 2), "f4"), affine=affine)
    program.refuse("predict output in -o all.h5", "differ in size", "folder")
    program.refuse("predict output in -o in --force", "is an input")
    program.succeed("predict output in -o one --shares -t 1")
    program.succeed("predict output in -o three --shares -t 2", ranks=3)
    program.assert_same_files(snapshot(program.folder / "three"), snapshot(program.folder / "one"))
    program.succeed("predict output in/b.nii.gz -o b.nii")
    labels, shares = (nibabel.load(program.folder / name) for name in ("b.nii", "one/b.nii.gz"))
    assert labels.shape == sizes["b"][::-1]
    assert_array_equal(labels.affine, affine)
    assert_array_equal(labels.get_fdata(), shares.get_fdata().argmax(-1))


def test_a_result_of_another_size_gets_no_affine(program):
    network = Network()
    network.samples("input", 1)
    network.samples("target", 1, 2, sameSamplesAs="input")
    network.layer("output", 1, 2)
    network.conv("input", "output", stride=2)
    network.train()
    train(program, network)
    save(program.folder / "in/deeper/a.nii", np.ones((4, 6, 8), "f4"))
    program.refuse("predict output in/deeper/a.nii -o b.nii", "affine does not fit", "4 x 3 x 2")
    program.succeed("predict output in -o out")
    assert load(program, "out/a.npy").shape == (2, 3, 4, 1)


def test_a_network_that_trims_to_half_is_not_taken_to_scale(program):
    network = Network()
    network.samples("input", 1)
    network.samples("target", 1, 2, sameSamplesAs="input")
    network.layer("output", 1, 2)
    network.conv("input", "output", padding=0)
    network.train()
    train(program, network)
    program.succeed("predict output input.npy -o y.npy")
    save(program.folder / "large.npy", np.ones((4, 4, 8), "f4"))
    program.refuse("predict output large.npy -o z.npy", "(4, 4, 8)", "(N, 4, 4, 4, 1)")


def test_tables_named_classes_and_two_trainers(program):
    rows = "".join(f"{n},5;{n % 2};{('<b>', '=c')[n % 2]}\r\n" for n in range(6))
    program.write("t.csv", '\ufeff"a b";odd;kind\r\n' + rows)
    network = Network((1, 1, 1), steps=2)
    file = {"kind": "CsvLayer", "inputPath": "t.csv", "decimalComma": True}
    network.layer("input", 2, None, columns="a b, odd", validationShare=0.3, **file)
    file["sameSamplesAs"] = "input"
    network.layer("target", 1, None, columns="kind", classNames="<b>, =c", **file)
    network.layer("odd", 1, None, columns="odd", **file)
    network.layer("output", 2, None, activation="softmax")
    network.layer("guess", 1, None)
    for post in ("output", "guess"):
        network.dense("input", post)
    network.train(loss="crossEntropy")
    network.add("BackpropTrainer", "other", outputLayerName="guess", targetLayerName="odd")
    network["other"].update(logFile="t2.csv", validationLogFile="v2.csv", learningRate=0)
    train(program, network)
    program.refuse("predict output t.csv -o y.csv", "--trainer NAME: trainer, other")
    program.refuse("predict output t.csv -o y.csv --trainer other --key x", "leave out --key")
    program.succeed("predict output t.csv -o y.csv --trainer other")
    inputs = np.array([[n + 0.5, n % 2] for n in range(6)])
    expected = inputs @ load(program, "input_guess_W.npy") + load(program, "input_guess_bias.npy")
    header, *found = table(program, "y.csv")
    assert header == ["name", "odd"]
    assert_allclose([float(row[1]) for row in found], expected[:, 0], atol=1e-5)
    said = program.succeed("predict output t.csv -o y.npy --trainer trainer")
    assert "classes 0, 1, ... stand for: <b>, =c" in said
    program.succeed("report output")
    assert "stand for: &#60;b&#62;, =c" in (program.folder / "output/report.html").read_text()


def test_several_inputs_and_an_output_of_half_the_size(program):
    """Without borders to differ in, windows must give what one large column does."""

    def network(size):
        net = Network(size)
        net.samples("age", 1, (1, 1, 1))
        net.samples("input", 2)
        net.samples("other", 1, sameSamplesAs="input")
        net.samples("target", 3, 2, sameSamplesAs="input")
        net.layer("spread", 1)
        net.connect("ResampleConn", "age", "spread", method="nearest")
        net.layer("output", 3, 2, activation="tanh")
        for pre in ("input", "other", "spread"):
            net.conv(pre, "output", stride=2, **window(2))
        net.train(learningRate=0)
        net.show("output")
        return net

    train(program, network((4, 4, 4)))
    large = lay_out(program, network((6, 2, 14)), "large")
    program.succeed("-p net.params", folder=large)
    data = "large/age.npy large/input.npy"
    program.refuse(f"predict output {data} -o y.npy", "age, input, other")
    program.refuse(f"predict output {data} other.npy -o y.npy", "4 x 4 x 4", "14 x 2 x 6")
    program.succeed(f"predict output {data} large/other.npy --overlap 0.3 -o y.npy")
    expected = np.reshape(dense_frames(large / "output/output.pvp"), (2, 3, 1, 7, 3))
    assert_allclose(load(program, "y.npy"), expected, atol=1e-6)


def test_a_vector_is_the_mean_over_the_windows(program):
    network = regression(1)
    network["input"]["randomCrop"] = True
    train(program, network)
    volume = RANDOM.random((8, 8, 18, 2), "f4")
    save(program.folder / "whole.npy", volume)
    save(program.folder / "parts.npy", np.stack([volume[:, :, :12], volume[:, :, 6:]]))
    for name in ("whole", "parts"):
        program.succeed(f"predict output {name}.npy -o {name}-y.npy")
    expected = load(program, "parts-y.npy").mean(0, keepdims=True)
    assert_allclose(load(program, "whole-y.npy"), expected, atol=1e-6)


def test_a_damaged_checkpoint_is_passed_over_and_frozen_weights_are_found(program):
    network = regression(4)
    del network["column"]["lastCheckpointDir"]
    network["column"].update(checkpointWrite=True, checkpointWriteDir="output/all")
    network["column"].update(checkpointWriteStepInterval=3, suppressNonplasticCheckpoints=True)
    network["input_block"]["plasticityFlag"] = False
    train(program, network)
    program.write("output/all/Checkpoint4/hidden_output_W.pvp", "cut off")
    said = program.succeed("predict output inputValidation.npy -o y.npy")
    assert "passing over" in said
    error = np.abs(load(program, "y.npy") - load(program, "targetValidation.npy")).mean()
    assert error == pytest.approx(logged(program.folder, "mae", "validation.csv")[0], rel=1e-5)


def test_hdf5_with_channels_first(program):
    train(program, segmenter())
    volumes = load(program, "input.npy")
    for name in "xy":
        save(program.folder / "a.h5", np.moveaxis(volumes, -1, 1), name=name)
    program.refuse("predict output a.h5 -o b.h5", "--key")
    program.refuse("predict output a.h5 --key x -o b.h5", "(2, 2, 4, 6, 8)", "--channels-first")
    program.succeed("predict output a.h5 --key x --channels-first --shares -o b.h5")
    with h5py.File(program.folder / "b.h5") as file:
        assert list(file["names"].asstr()) == ["a.h5[0]", "a.h5[1]"]
        expected = [expected_shares(program, volume, [[0]] * 3) for volume in volumes]
        assert_allclose(file["data"], np.moveaxis(expected, -1, 1), atol=1e-5)


def test_pictures_are_framed_as_the_run_did_it(program):
    network = Network((1, 6, 8), batch=1, steps=2)
    network.layer("input", 1, kind="ImageLayer", inputPath="pictures", displayPeriod=1)
    network["input"].update(autoResizeFlag=True, normalizeLuminanceFlag=True)
    network.labels("target", [0, 1], None)
    network.layer("output", 1, None, activation="sigmoid")
    network.dense("input", "output")
    network.train(loss="binaryCrossEntropy", learningRate=0)
    network.show("output")
    for name, side in (("=1+1.pgm", 20), ('a,"b".pgm', 11)):
        program.write(f"pictures/{name}", b"P5 %d 9 255\n" % side + RANDOM.bytes(9 * side))
    train(program, network)
    program.succeed("predict .. . -o ../y.csv", folder=program.folder / "pictures")
    header, *rows = table(program, "y.csv")
    shown = np.ravel(dense_frames(program.folder / "output/output.pvp"))
    assert header == ["name", "label0", "share_0"]
    assert [row[:2] for row in rows] == [
        [name, str(int(share > 0.5))]
        for name, share in zip(("./=1+1.pgm", './a,"b".pgm'), shown, strict=True)
    ]
    assert_allclose([float(row[2]) for row in rows], shown, rtol=1e-5)
    program.succeed("predict .. =1+1.pgm -o ../z.csv", folder=program.folder / "pictures")
    assert table(program, "z.csv")[1][0] == "'=1+1.pgm"


def test_runs_of_the_first_release(program):
    """One has a checkpoint and exported weights of the same step, and the other only an export."""
    unpack(program, "training")
    program.succeed("predict training/output/Last training/vx.npy -o stored.npy")
    shutil.rmtree(program.folder / "training/output/Last")
    program.succeed("predict training training/vx.npy -o exported.npy")
    assert_array_equal(load(program, "stored.npy"), load(program, "exported.npy"))
    run = "training-finished"
    program.succeed(f"predict {run} {run}/vx.npy -o y.npy")
    found, wanted = load(program, "y.npy"), load(program, f"{run}/vy.npy")
    error = logged(program.folder / run, "mae", "validation.csv")[-1]
    assert np.abs(found - wanted).mean() == pytest.approx(error, rel=1e-5)


def test_what_cannot_work_is_refused_and_leaves_nothing(program):
    train(program, regression(3))
    spoilt = np.zeros((70, 8, 8, 12, 2), "f4")
    spoilt[69, 1, 2, 3] = np.nan
    save(program.folder / "nan.npy", spoilt)
    save(program.folder / "small.npy", spoilt[:2, :7])
    before = snapshot(program.folder)
    for arguments, *words in [
        ("output nan.npy -o new/y.h5", "nan.npy[69]", "NaN"),
        ("output small.npy -o y.npy", "(2, 7, 8, 12, 2)", "(N, 8, 8, 12, 2)"),
        ("output input.npy -o y.npy --best", "no best weights"),
        ("output input.npy -o y.npy --shares", "--shares is for classes"),
        ("output input.npy -o y.png", "must end in"),
        ("output input.npy -o y.nii", "one volume"),
        ("output input.npy -o nan.npy", "--force"),
        ("output input.npy -o target.npy --force", "is an input"),
        ("output input.npy -o output/training.csv --force", "is an input"),
        ("output input.npy -o output/weights/input_block_W.npy --force", "is an input"),
        ("output input.npy -o last/y.npy", "checkpoint"),
        ("output missing -o y.npy", "does not exist"),
        ("missing input.npy -o y.npy", "no pv.params"),
        ("output input.npy", "-o FILE"),
    ]:
        program.refuse(f"predict {arguments}", *words)
    program.refuse("predict output nan.npy -o y.npy", "nan.npy[69]", ranks=2)
    assert snapshot(program.folder) == before
    assert not (program.folder / "new").exists()
