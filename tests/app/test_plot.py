"""`hypercol plot`: the pixels that known weights and layers become, and its refusals."""

import math
from xml.etree import ElementTree

from pytest import approx

from support.pictures import GAP, Picture
from support.program import ProgramTest, write_lca
from support.pvp_files import layer, sparse, weights

BLACK, GREY, WHITE = (0, 0, 0), (128, 128, 128), (255, 255, 255)


def greys(*levels):
    return [(level,) * 3 for level in levels]


class PlotTest(ProgramTest):
    def plot(self, arguments, columns=1, rows=1):
        assert self.succeed(f"plot {arguments} -o out.png") == "out.png\n"
        picture = Picture((self.folder / "out.png").read_bytes(), columns, rows)
        assert picture.format == [8, 2]
        return picture


class Weights(PlotTest):
    def test_each_kernel_has_its_own_contrast(self):
        self.write("w.pvp", weights((2, 2, 1), [[-5, 0, 1, 3], [1, 2, 4, 5], [0, 0, 0, 0]]))
        picture = self.plot("w.pvp", 2, 2)
        assert (picture.width, picture.height) == (909, 909)
        assert picture.panel(0, 0, 2, 2) == greys(0, 128, 153, 204)
        assert picture.panel(1, 0, 2, 2) == greys(51, 102, 204, 255)
        assert picture.panel(0, 1, 2, 2) == [GREY] * 4
        assert picture.panel(1, 1, 2, 2) == [WHITE] * 4
        corner = [picture.pixel(at, at) for at in (GAP - 1, GAP)]
        assert corner == [WHITE, BLACK]

    def test_three_features_are_colours(self):
        self.write("w.pvp", weights((2, 1, 3), [[1, -1, 0, 0, 1, -1]]))
        assert self.plot("w.pvp").panel(0, 0, 2) == [(255, 0, 128), (128, 255, 0)]

    def test_arbors_follow_each_other(self):
        self.write("w.pvp", weights((2, 1, 1), [[0, 1], [1, 0]], arbors=2))
        picture = self.plot("w.pvp", 2)
        assert picture.panel(0, 0, 2) == [BLACK, WHITE]
        assert picture.panel(1, 0, 2) == [WHITE, BLACK]

    def test_the_most_used_kernel_comes_first(self):
        self.write("w.pvp", weights((2, 1, 1), [[0, 1], [1, 0]]))
        self.write("v.pvp", sparse((2, 1, 2), {0: 9, 1: 1, 3: 1}))
        assert self.plot("w.pvp --sort-by v.pvp", 2).panel(0, 0, 2) == [WHITE, BLACK]
        self.write("other.pvp", sparse((2, 1, 3), {}))
        self.refuse("plot w.pvp --sort-by other.pvp", "3 features")

    def test_the_printed_params_name_the_layer_that_tells_the_use(self):
        write_lca(self)
        self.succeed("-p lca.params -t 1")

        def drawn(arguments):
            self.succeed(f"plot {arguments} -o out.png")
            return (self.folder / "out.png").read_bytes()

        for name, pre in (("output/Dictionary", "output/V1"), ("last/Dictionary_W", "last/V1_A")):
            assert drawn(f"{name}.pvp") == drawn(f"{name}.pvp --sort-by {pre}.pvp")
            assert drawn(f"{name}.pvp") != drawn(f"{name}.pvp --sort-by none")

    def test_the_slices_of_a_kernel_stand_side_by_side_at_one_contrast(self):
        self.write("w.pvp", weights((2, 2, 1), [[0, 1, 2, 5]], depth=2))
        assert self.plot("w.pvp").panel(0, 0, 4) == greys(0, 51, 102, 255)


class Layers(PlotTest):
    def test_layers_of_one_shape_share_a_contrast_in_each_row(self):
        self.write("a.pvp", layer((2, 1, 1), [[0, 5], [-10, -8]]))
        self.write("b.pvp", layer((2, 1, 1), [[1, 2], [-2, 0]]))
        picture = self.plot("a.pvp b.pvp", 2, 2)
        panels = [picture.panel(column, row, 2) for row in range(2) for column in range(2)]
        assert panels == [greys(0, 255), greys(51, 102), greys(0, 51), greys(204, 255)]

    def test_a_smaller_layer_is_stretched_and_has_its_own_contrast(self):
        self.write("a.pvp", layer((4, 1, 1), [[0, 10, 20, 50]]))
        self.write("b.pvp", layer((2, 1, 1), [[2, 1]]))
        picture = self.plot("a.pvp b.pvp", 2)
        assert picture.panel(0, 0, 4) == greys(0, 51, 102, 255)
        assert picture.panel(1, 0, 4) == greys(255, 255, 0, 0)

    def test_sparse_features_become_a_sum_of_magnitudes(self):
        self.write("a.pvp", sparse((3, 1, 2), {2: -1, 4: 2, 5: -3}))
        assert self.plot("a.pvp").panel(0, 0, 3) == greys(0, 51, 255)

    def test_values_that_are_not_finite_leave_the_contrast_alone(self):
        self.write("a.pvp", layer((5, 1, 1), [[0, 1, 5, math.inf, math.nan]]))
        assert self.plot("a.pvp").panel(0, 0, 5) == greys(0, 51, 255, 255, 0)

    def test_only_eight_batch_elements_are_drawn(self):
        batch = [[0, 1 if b == 7 else 2, 5] for b in range(10)]
        self.write("a.pvp", layer((3, 1, 1), batch))
        picture = self.plot("a.pvp", rows=8)
        assert picture.height == 8 * (112 + GAP) + GAP
        assert picture.panel(0, 7, 3) == greys(0, 51, 255)

    def test_slices_of_a_volume(self):
        self.write("a.pvp", layer((2, 3, 1), [[0, 1, 2, 3, 4, 5]], depth=3))
        picture = self.plot("a.pvp", 3)
        panels = [picture.panel(z, 0, 2) for z in range(3)]
        assert panels == [greys(0, 51), greys(102, 153), greys(204, 255)]
        self.write("a.pvp", layer((2, 3, 1), [[0, 1, 3, 2, 4, 5]], depth=3))
        assert self.plot("a.pvp --slice 1").panel(0, 0, 2) == [WHITE, BLACK]
        self.refuse("plot a.pvp --slice 3", "no slice 3")

    def test_a_huge_layer_is_thinned_out(self):
        self.write("wide.pvp", layer((40000, 1, 1), [[0] * 20000 + [1] * 20000]))
        picture = self.plot("wide.pvp")
        assert (picture.panel_width, picture.panel(0, 0, 2)) == (4000, [BLACK, WHITE])


class Curves(ProgramTest):
    def chart(self, arguments):
        """The texts, and the points of each line."""
        self.succeed(f"plot {arguments} -o out.svg")
        svg = ElementTree.parse(self.folder / "out.svg")
        lines = [line.get("points").split() for line in svg.iterfind("{*}polyline")]
        return {text.text: text for text in svg.iterfind("{*}text")}, lines

    def test_points_lie_where_the_axes_say(self):
        self.write("<e>&.txt", "time,index,energy\n0, 0, 60\n5, 0, 10\n10, 0, 0\n11, 0, 9")
        texts, [line] = self.chart("'<e>&.txt'")
        assert {"time", "energy", "<e>&.txt"} <= set(texts)
        (left, top), (middle, _), (right, bottom) = (map(float, p.split(",")) for p in line)
        assert (middle, right) == ((left + right) / 2, float(texts["10"].get("x")))
        assert top + 4 == float(texts["60"].get("y"))
        assert float(texts["30"].get("y")) - 4 == approx((top + bottom) / 2, abs=5e-2)

    def test_tables_as_people_save_them(self):
        table = "time,energy\n0, 6\n5, 1\n10, 0\n"
        self.write("e.csv", table)
        _, expected = self.chart("e.csv")
        for ending in ("\r\n", "\r"):
            self.write("e.csv", table.replace("\n", ending))
            assert self.chart("e.csv")[1] == expected
        self.write("e.csv", table.rstrip())
        assert "left out as unfinished" in self.succeed("plot e.csv")
        self.write("e.csv", table.encode("utf-16"))
        self.refuse("plot e.csv", "UTF-16")

    def test_a_last_line_without_its_end_counts_if_the_value_is_whole(self):
        table = "step,loss,mae\r\n1,6,1\r\n2,1,1\r\n"
        self.write("e.csv", table + "3,0.5,1\r\n")
        _, expected = self.chart("e.csv")
        self.write("e.csv", table + "3,0.5,1")
        assert self.chart("e.csv")[1] == expected
        for cut in ("3", "3,0.", "3,0.5,1e-"):
            self.write("e.csv", table + cut)
            assert "left out as unfinished" in self.succeed("plot e.csv")
            assert len(self.chart("e.csv")[1][0]) == 2

    def test_training_logs_share_the_step_axis(self):
        rows = "".join(f"{step},{1000 / step},0.5,0.1\n" for step in range(1, 5000))
        self.write("training.csv", "step,loss,mae,learningRate\n" + rows)
        self.write("validation.csv", "epoch,step,loss,mae\n1,2000,1,1\n2,4000,nan,1\n")
        texts, (training, validation) = self.chart("training.csv validation.csv --log")
        assert {"step", "loss", "0.1", "100", "training.csv"} <= set(texts)
        assert any("1 values are not finite" in text for text in texts)
        assert len(training) <= 512
        assert len(validation) == 1
        texts, [line] = self.chart("training.csv --column mae --from 11 --to 20")
        assert ("mae" in texts, len(line)) == (True, 10)
        self.refuse("plot training.csv --column lost", '"lost"', "step, loss, mae")
        self.refuse("plot training.csv -o out.png", "SVG")


class Requests(PlotTest):
    def setUp(self):
        super().setUp()
        frames = [[0, 5, middle] + [0] * 27 for middle in (1, 2, 3)]
        self.write("a.pvp", layer((30, 1, 1), *[[frame] for frame in frames]))
        self.write("w.pvp", b"".join(weights((30, 1, 1), [frame]) for frame in frames))

    def test_frames_count_from_either_end(self):
        levels = {"": 153, "--frame 0": 51, "--frame 1": 102, "--frame -2": 102, "--frame -3": 51}
        for name in ("a.pvp", "w.pvp"):
            for flag, level in levels.items():
                with self.subTest(name=name, flag=flag):
                    drawn = self.plot(f"{name} {flag}").panel(0, 0, 30)
                    assert drawn[:3] == greys(0, 255, level)

    def test_the_picture_is_named_after_the_first_file(self):
        assert self.succeed("plot a.pvp") == "a.png\n"
        assert (self.folder / "a.png").read_bytes()[:4] == b"\x89PNG"

    def test_a_frame_beyond_either_end(self):
        for name in ("a.pvp", "w.pvp"):
            for frame in (3, -4):
                self.refuse(f"plot {name} --frame {frame}", name, f"no frame {frame}")

    def test_mistakes_on_the_command_line(self):
        self.refuse("plot", "FILE...")
        self.refuse("plot a.pvp --frame last", '"last"', "whole number")
        self.refuse("plot a.pvp --frame", "--frame needs a value")
        self.refuse("plot a.pvp -o", "-o needs a value")
        self.refuse("plot a.pvp --zoom 2", '"--zoom"')
        self.refuse("plot" + " a.pvp" * 17, "at most 16")

    def test_a_pvp_file_is_never_drawn_over(self):
        before = (self.folder / "a.pvp").read_bytes()
        self.refuse("plot -o a.pvp w.pvp", "a.pvp", "PNG")
        assert (self.folder / "a.pvp").read_bytes() == before

    def test_files_that_cannot_be_drawn(self):
        self.write("text.pvp", "no PVP file\n" * 20)
        self.write("empty.pvp", "")
        self.write("unwritten.pvp", layer((2, 1, 1)))
        self.write("cut.pvp", weights((2, 1, 1), [[0, 1]])[:-1])
        for name in ("absent.pvp", "text.pvp", "empty.pvp", "unwritten.pvp", "cut.pvp"):
            self.refuse(f"plot {name}", name)
        self.refuse("plot a.pvp w.pvp", "w.pvp", "weights")
        assert list(self.folder.glob("*.png")) == []

    def test_a_picture_that_cannot_be_written(self):
        self.refuse("plot a.pvp -o a.pvp/out.png", "a.pvp/out.png")
