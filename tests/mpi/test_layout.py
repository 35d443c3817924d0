"""The choice of a grid of ranks, and halos on it."""

from pytest import approx

from support.program import ProgramTest, dense_frames, write_lca

# Each output is the sum of a window, so that it can be worked out here.
WINDOW_SUM = """
HyPerCol "column" = {{
    nx = {nx}; ny = {ny}; stopTime = 1; outputPath = "output"; lastCheckpointDir = "last";
}};
ImageLayer "Input" = {{ nf = 1; inputPath = "picture.pgm"; writeStep = -1; {border} }};
HyPerLayer "Sum" = {{ nf = 1; phase = 1; InitVType = "ZeroV"; writeStep = 1; }};
HyPerConn "Window" = {{
    preLayerName = "Input"; postLayerName = "Sum"; channelCode = 0; nxp = {patch}; nyp = {patch};
    weightInitType = "UniformWeight"; weightInit = 1; normalizeMethod = "none"; writeStep = -1;
    plasticityFlag = false;
}};
"""


def brightness(x, y):
    return (37 * x + 11 * y * y + 5 * x * y) % 256


class LayoutTest(ProgramTest):
    def write_window_sum(self, nx, ny, patch=1, border=""):
        pixels = bytes(brightness(x, y) for y in range(ny) for x in range(nx))
        self.write("picture.pgm", f"P5 {nx} {ny} 255\n".encode() + pixels)
        self.write("sum.params", WINDOW_SUM.format(nx=nx, ny=ny, patch=patch, border=border))

    def test_the_squarest_grid_that_fits_is_chosen(self):
        for nx, ny, grid in ((8, 8, "2, rows 2"), (8, 5, "4, rows 1"), (5, 8, "1, rows 4")):
            with self.subTest(nx=nx, ny=ny):
                self.write_window_sum(nx, ny)
                assert f"columns {grid}" in self.succeed("-p sum.params -t 1", ranks=4)

    def test_where_no_grid_divides_the_layers_the_model_chooses(self):
        self.write_window_sum(5, 64, patch=3)
        assert "columns 1, rows 3, batch width 1" in self.succeed("-p sum.params -t 1", ranks=3)
        for change, flags in (
            ("--ranks 3 --set column.nbatch=3", "-columns 1 -rows 1 -batchwidth 3"),
            ("--ranks 6 --set column.nbatch=6 -batchwidth 2", "-columns 1 -rows 3 -batchwidth 2"),
        ):
            assert flags in self.succeed(f"check sum.params {change}")

    def test_a_volume_is_cut_where_that_costs_least(self):
        self.write(
            "rod.params",
            'HyPerCol "c" = { nx = 4; ny = 4; nz = 30; stopTime = 1; }; HyPerLayer "A" = {};',
        )
        assert "-rows 1 -planes 3" in self.succeed("check rod.params --ranks 3")
        assert "-rows 1 -planes 3" in self.succeed("plan rod.params --ranks 3")
        assert "-columns 2 -rows 2 -batchwidth 1" in self.succeed("check rod.params --ranks 4")

    def test_too_few_ranks(self):
        write_lca(self)
        self.refuse("-p lca.params -rows 2 -columns 2", "mpiexec -n 4")
        self.refuse("-p lca.params -planes 2", "-planes (NumPlanes) is 2")

    def test_a_periodic_halo_wider_than_a_tile(self):
        self.check_wide_halo("periodicBCflag = true;", lambda x, y: brightness(x % 8, y % 8) / 255)
        self.refuse("-p sum.params --set Input.mirrorBCflag=true", "keep one of them")

    def check_wide_halo(self, border, pixel):
        size, reach = 8, 5
        self.write_window_sum(size, size, 2 * reach + 1, border)
        window = range(-reach, reach + 1)
        expected = [
            sum(pixel(x + dx, y + dy) for dx in window for dy in window)
            for y in range(size)
            for x in range(size)
        ]
        for ranks, grid in ((1, ""), (5, "-columns 5"), (3, "-rows 3"), (4, "-rows 2")):
            with self.subTest(grid):
                self.succeed(f"-p sum.params -t 1 {grid}", ranks=ranks)
                found = dense_frames(self.folder / "output/Sum.pvp")[-1]
                for value, wanted in zip(found, expected, strict=True):
                    assert value == approx(wanted, abs=1e-4)

    def test_a_mirror_halo_wider_than_a_tile(self):
        def mirror(at):
            return -1 - at if at < 0 else min(at, 15 - at)

        self.check_wide_halo(
            "mirrorBCflag = true;", lambda x, y: brightness(mirror(x), mirror(y)) / 255
        )

    def test_a_constant_halo_wider_than_a_tile(self):
        self.check_wide_halo(
            "mirrorBCflag = false; padValue = 0.25;",
            lambda x, y: brightness(x, y) / 255 if 0 <= x < 8 and 0 <= y < 8 else 0.25,
        )
