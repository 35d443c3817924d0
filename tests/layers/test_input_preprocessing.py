"""Input layers remove the local mean of whole samples and standardise them, on any layout."""

import numpy as np
import pytest

from support import pvp_files


def show(program, samples, settings, kind="NpyLayer", flags="", ranks=1):
    """What the layer makes of samples with the axes sample, z, y, x, feature."""
    count, nz, ny, nx, nf = samples.shape
    np.save(program.folder / "x.npy", samples)
    if kind == "PvpLayer":
        program.succeed("convert x.npy x.pvp")
    program.write(
        "a.params",
        f"""HyPerCol "column" = {{
            nx = {nx}; ny = {ny}; nz = {nz}; nbatch = {count}; stopTime = 1; outputPath = "out";
        }};
        {kind} "Input" = {{
            nf = {nf}; inputPath = "x.{kind[:3].lower()}"; initialWriteTime = 1; {settings}
        }};""",
    )
    program.succeed(f"-p a.params {flags}", ranks=ranks)
    return pvp_files.read_layer(program.folder / "out/Input.pvp").reshape(samples.shape)


@pytest.mark.parametrize("axis", [1, 2, 3])
def test_the_window_has_the_given_deviation_along_each_axis(program, axis):
    shape = [1, 2, 2, 2, 2]
    shape[axis] = 101
    plane = np.zeros(shape, "f4")
    np.moveaxis(plane, axis, 0)[50, ..., 1] = 1
    mean = np.moveaxis(plane - show(program, plane, "localMeanWidth = 3;"), axis, 0)[:, 0, 0, 0]
    assert not mean[:, 0].any()
    assert mean[:, 1].sum() == pytest.approx(1, abs=1e-4)
    assert mean[:, 1] @ (np.arange(101) - 50) ** 2 == pytest.approx(9, abs=1e-2)


def test_standardised_samples_are_the_same_from_any_layer_and_layout(program):
    samples = np.random.default_rng(1).integers(0, 256, (2, 4, 6, 8, 3)).astype("f4")
    samples[1] = [10, 20, 200]
    settings = "localMeanWidth = 2; normalizeLuminanceFlag = true;"
    shown = show(program, samples.astype("u1"), settings)
    assert (shown[0].mean(), shown[0].std()) == pytest.approx((0, 1), abs=1e-5)
    assert not shown[1].any()
    for kind, flags, ranks in (("PvpLayer", "", 1), ("NpyLayer", "-rows 2", 2)):
        (program.folder / "out").rename(program.folder / kind)
        assert np.array_equal(show(program, samples, settings, kind, flags, ranks), shown)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_the_transform_comes_first(program, dtype):
    samples = np.arange(24).reshape(1, 1, 4, 6, 1).astype(dtype)
    logs = np.log1p(samples.astype("f8"))
    shown = show(program, samples, 'transform = "log1p"; normalizeLuminanceFlag = true;')
    np.testing.assert_allclose(shown, (logs - logs.mean()) / logs.std(), atol=1e-5)


def test_one_pixel_has_no_local_mean(program):
    program.write(
        "a.params",
        """HyPerCol "column" = { nx = 4; ny = 4; stopTime = 1; };
        NpyLayer "Input" = { broadcastFlag = true; nf = 5; inputPath = "x.npy";
            localMeanWidth = 2; };""",
    )
    program.refuse("-p a.params", "localMeanWidth", "one pixel")
