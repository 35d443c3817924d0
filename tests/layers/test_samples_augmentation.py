"""Flips, turns, crops and noise: what they show, and what they depend on."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support.array_files import column, save, shown, source
from support.training import Network, lay_out

CUBE = (3, 3, 3)


def numbered(*sides):
    return np.arange(1, 1 + np.prod(sides), dtype="f4").reshape(sides)


def as_set(arrays):
    return {np.ascontiguousarray(array).tobytes() for array in arrays}


def test_flips_and_turns_give_just_their_groups(program):
    cube = numbered(*CUBE, 2)
    save(program.folder / "a.npy", cube[None])
    rotations = [cube]
    for _, plane in itertools.product(range(6), [(0, 1), (1, 2)]):
        rotations = list(
            {r.tobytes(): r for old in rotations for r in (old, np.rot90(old, 1, plane))}.values()
        )
    assert len(rotations) == 24
    cases = {
        'flipAxes = "xz";': [np.flip(cube, axes) for axes in ((), 0, 2, (0, 2))],
        'turnAxes = "xy";': [np.rot90(cube, k, (1, 2)) for k in range(4)],
        'turnAxes = "xyz";': rotations,
    }
    layers = [source(f"x{i}", "a.npy", f"nf = 2; {settings}") for i, settings in enumerate(cases)]
    program.succeed(column(program, CUBE, *layers, batch=300))
    for i, expected in enumerate(cases.values()):
        assert as_set(shown(program, f"x{i}", cube.shape)) == as_set(expected)


def test_crops_take_every_place_in_larger_and_smaller_volumes(program):
    volume = numbered(2, 3, 5)
    save(program.folder / "a.nii.gz", volume)
    layer = source("x", "a.nii.gz", "nf = 1; randomCrop = true; padValue = -1;")
    program.succeed(column(program, CUBE, layer, batch=100))
    padded = np.pad(volume, ((1, 1), (0, 0), (0, 0)), constant_values=-1)
    expected = [padded[z : z + 3, :, x : x + 3] for z in range(2) for x in range(3)]
    assert as_set(shown(program, "x", CUBE)) == as_set(expected)


SIDES = (2, 4, 6)
MOVES = 'randomCrop = true; flipAxes = "xyz"; turnAxes = "xyz";'


def write_pairs(program):
    for i, sides in enumerate([(9, 8, 7), (1, 3, 20), (5, 5, 5)]):
        volume = numbered(*sides) + 1000 * i
        save(program.folder / f"nii/scan{i}.nii", np.stack([volume, -volume], -1))
        save(program.folder / f"h5/{i}.h5", volume.astype("i2"))
    return source("y", "h5", 'nf = 1; sameSamplesAs = "x";')


def test_a_target_moves_with_its_sample_and_gets_no_noise(program):
    target = write_pairs(program)
    sample = source("x", "nii", f"nf = 2; {MOVES} noiseStdDev = 0.05; shuffle = true;")
    program.succeed(column(program, SIDES, target, sample, steps=20, batch=4))
    x, y = shown(program, "x", (*SIDES, 2)), shown(program, "y", SIDES)
    noise = x - np.stack([y, -y], -1)
    assert len(as_set(y)) > 75
    assert_array_equal(y, y.round())
    assert abs(noise.mean()) < 0.002
    assert noise.std() == pytest.approx(0.05, rel=0.04)
    assert abs(np.corrcoef(noise[1:].ravel(), noise[:-1].ravel())[0, 1]) < 0.05


def test_it_depends_on_seed_epoch_and_sample_alone(program):
    target = write_pairs(program)

    def run(steps, batch, settings="", flags="", ranks=1):
        sample = source(
            "x", "nii", f"nf = 2; {MOVES} noiseStdDev = 1; standardizeFeatures = true; {settings}"
        )
        program.succeed(
            column(program, SIDES, sample, target, steps=steps, batch=batch) + flags, ranks=ranks
        )
        return shown(program, "x", (*SIDES, 2))

    expected = run(12, 1)
    assert_array_equal(run(3, 4, flags=" -planes 3 -rows 1 -columns 1", ranks=3), expected)
    shuffled = run(12, 1, "shuffle = true;")
    assert as_set(shuffled[3:6]) == as_set(expected[3:6])
    assert not as_set(run(12, 1, flags=" -s 87654321")) & as_set(expected)
    run(5, 1)
    assert_array_equal(run(12, 1, flags=" -c last -s 87654321"), expected)


@pytest.mark.parametrize(
    ("sample", "target", "words"),
    [
        ('turnAxes = "xy";', "", "6 pixels along x and 4 along y"),
        ("randomCrop = true;", 'flipAxes = "x";', "are those of x"),
        ("randomCrop = true;", "nxScale = 0.5;", "must be 6 x 4 x 2 x 1 too"),
        ("randomCrop = true;", "", "h5/2.h5 has 4 x 5 x 5 pixels, but nii/scan2.nii has 5 x 5 x 5"),
        ('turnAxes = "xz"; randomCrop = true; nzScale = 0.5;', "", "one pixel along z"),
        ("padValue = 3;", "", "needs randomCrop"),
    ],
)
def test_what_cannot_move_together_is_refused(program, sample, target, words):
    write_pairs(program)
    (program.folder / "h5/2.h5").unlink()
    save(program.folder / "h5/2.h5", numbered(5, 5, 4))
    layers = (
        source("x", "nii", f"nf = 2; {sample}"),
        source("y", "h5", f'nf = 1; sameSamplesAs = "x"; {target}'),
    )
    program.refuse(column(program, SIDES, *layers), words)


def test_validation_shows_the_middle_without_noise(program):
    volume = numbered(4, 8, 8) / 100
    save(program.folder / "a.npy", volume[None])
    settings = 'nf = 1; validationPath = "a.npy";'
    network = """
        ActivationLayer "out" = { nf = 1; phase = 1; writeStep = -1; };
        Conv3DConn "c" = { preLayerName = "x"; postLayerName = "out"; channelCode = 0;
            nxp = 1; nyp = 1; nzp = 1;
            weightInitType = "FileWeight"; initWeightsFile = "w.npy"; };
        BackpropTrainer "t" = { outputLayerName = "out"; targetLayerName = "y";
            learningRate = 1e-30; };
    """
    save(program.folder / "w.npy", np.full(1, 3.0))
    sample = source("x", "a.npy", f"{settings} {MOVES} noiseStdDev = 1;")
    target = source("y", "a.npy", f'{settings} sameSamplesAs = "x";')
    program.succeed(column(program, SIDES, sample, target, network))
    log = np.genfromtxt(program.folder / "output/validation.csv", delimiter=",", names=True)
    assert log["loss"] == pytest.approx(np.mean((2 * volume[1:3, 2:6, 1:7]) ** 2), rel=1e-5)
    program.refuse(
        column(
            program, SIDES, sample, source("y", "a.npy", f"{settings} randomCrop = true;"), network
        ),
        "sameSamplesAs",
    )


def test_only_what_a_trainer_joins_must_move_together(program):
    network = Network((1, 4, 4))
    network.samples("aside", 1, flipAxes="x")
    network.samples("input", 1)
    network.samples("target", 1)
    network.layer("filter", 1, kind="RescaleLayer", originalLayerName="target")
    network["filter"]["rescaleMethod"] = "meanstd"
    network.layer("output", 1)
    network.conv("input", "output", nzp=1)
    network.train()
    lay_out(program, network)
    program.succeed("-p net.params -t 1")
    network["input"]["flipAxes"] = "x"
    network["trainer"]["targetLayerName"] = "filter"
    lay_out(program, network)
    program.refuse("-p net.params -t 1", "target and input would not be flipped")
