"""hypercol.read."""

import io

import numpy as np
import pytest
from PIL import Image

import hypercol
from support.program import write_lca


@pytest.mark.parametrize("name", ["V1", "Recon", "Dictionary"])
def test_frames_are_those_of_convert_however_they_are_indexed(program, monkeypatch, name):
    write_lca(program)
    with hypercol.Column("lca.params", output=True) as column:
        column.run()
        assert ">V1<" in column._repr_svg_()
        assert Image.open(io.BytesIO(column["Dictionary"]._repr_png_())).width > 400
        assert column["V1"]._repr_png_() is None
    program.succeed(f"convert output/{name}.pvp whole.npy")
    whole, frames = np.load("whole.npy"), hypercol.read(f"output/{name}.pvp")
    assert isinstance(frames.values, np.ndarray)
    assert np.array_equal(frames.values, whole)
    assert np.array_equal(frames.times, np.repeat([0, 10, 20, 30, 40], len(whole) // 5))
    monkeypatch.setattr(hypercol.files, "LARGEST_EAGER_BYTES", 0)
    lazy = hypercol.read(f"output/{name}.pvp").values
    assert not isinstance(lazy, np.ndarray)
    s = np.s_
    keys = (
        -1,
        s[::-2],
        s[1:1],
        s[..., 1],
        s[2, 0, 1:3],
        [3, 0],
        s[[1, 2], :, [0, 2]],
        s[[1, 2], :, 1],
        None,
    )
    for key in keys:
        assert np.array_equal(lazy[key], whole[key]), key
    assert np.array_equal(list(lazy), np.asarray(lazy))
    assert np.array_equal(lazy == 0, whole == 0)
    with pytest.raises(IndexError):
        lazy[len(whole)]
    lazy.close()
    with pytest.raises(hypercol.Error, match="closed"):
        lazy[0]


def test_a_file_that_is_cut_short(program):
    write_lca(program)
    hypercol.Column("lca.params", output=True).run()
    program.write("cut.pvp", (program.folder / "output/Recon.pvp").read_bytes()[:-9])
    for name in "cut.pvp", "missing.pvp", "lca.params":
        with pytest.raises(hypercol.Error, match=name):
            hypercol.read(name)
    assert len(hypercol.read("cut.pvp", growing=True)) == 8
