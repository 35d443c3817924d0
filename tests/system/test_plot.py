"""`hypercol plot`: the pixels that known weights and layers become, and its refusals."""

import math
import struct
import zlib

from support import ProgramTest

GAP = 3
DENSE, SHARED, SPARSE = 4, 5, 6
BLACK, GREY, WHITE = (0, 0, 0), (128, 128, 128), (255, 255, 255)


def header(kind, shape, count, time=0, records=1, size=80):
    nx, ny, nf = shape
    record, item = (nx * ny * nf if kind == DENSE else 0), (8 if kind == SPARSE else 4)
    fields = [size, size // 4, kind, nx, ny, nf, records, record, item, 3, 1, 1, nx, ny, 0, 0, 1]
    return struct.pack("<18id", *fields, count, time)


def floats(values):
    return struct.pack(f"<{len(values)}f", *values)


def layer(shape, *writes):
    """Each write is a list of batch elements."""
    frames = [struct.pack("<d", t) + floats(e) for t, batch in enumerate(writes) for e in batch]
    return header(DENSE, shape, len(frames)) + b"".join(frames)


def weights(patch, kernels, arbors=1):
    count = len(kernels) // arbors
    start = header(SHARED, (1, 1, count), arbors, records=arbors, size=104)
    patches = (struct.pack("<HHI", *patch[:2], 0) + floats(kernel) for kernel in kernels)
    return start + struct.pack("<3i2fi", *patch, 0, 0, count) + b"".join(patches)


def greys(*levels):
    return [(level,) * 3 for level in levels]


def predict(kind, left, up, corner):
    if kind == 4:
        return min((left, up, corner), key=lambda near: abs(left + up - corner - near))
    return (0, left, up, (left + up) // 2)[kind]


class Picture:
    """An 8-bit RGB PNG that is a grid of panels."""

    def __init__(self, data, columns, rows):
        self.width, self.height, *self.format = struct.unpack(">IIBB", data[16:26])
        self.panel_width = (self.width - GAP) // columns - GAP
        self.panel_height = (self.height - GAP) // rows - GAP
        packed, at = b"", 8
        while at < len(data):
            size, name = struct.unpack_from(">I4s", data, at)
            packed += data[at + 8 : at + 8 + size] if name == b"IDAT" else b""
            at += size + 12
        self.lines = list(self.unfilter(zlib.decompress(packed)))

    def unfilter(self, raw):
        """Each line gets a black pixel on its left, as PNG's filters assume."""
        stride = 3 * self.width + 1
        above = bytes(stride + 2)
        for start in range(0, len(raw), stride):
            kind, line = raw[start], bytearray(3) + raw[start + 1 : start + stride]
            if kind in (2, 4) and not any(line):
                line = above
            elif kind != 0:
                for i in range(3, len(line)):
                    line[i] = (line[i] + predict(kind, line[i - 3], above[i], above[i - 3])) % 256
            yield line
            above = line

    def pixel(self, x, y):
        return tuple(self.lines[y][3 * x + 3 : 3 * x + 6])

    def panel(self, column, row, nx, ny=1):
        """The colour in the middle of each of its nx x ny cells, row by row."""
        left = GAP + column * (self.panel_width + GAP)
        top = GAP + row * (self.panel_height + GAP)
        xs = [left + self.panel_width * (2 * x + 1) // (2 * nx) for x in range(nx)]
        ys = [top + self.panel_height * (2 * y + 1) // (2 * ny) for y in range(ny)]
        return [self.pixel(x, y) for y in ys for x in xs]


class PlotTest(ProgramTest):
    def plot(self, arguments, columns=1, rows=1):
        self.assertEqual(self.succeed(f"plot {arguments} -o out.png"), "out.png\n")
        picture = Picture((self.folder / "out.png").read_bytes(), columns, rows)
        self.assertEqual(picture.format, [8, 2])
        return picture


class Weights(PlotTest):
    def test_each_kernel_has_its_own_contrast(self):
        self.write("w.pvp", weights((2, 2, 1), [[-5, 0, 1, 3], [1, 2, 4, 5], [0, 0, 0, 0]]))
        picture = self.plot("w.pvp", 2, 2)
        self.assertEqual((picture.width, picture.height), (909, 909))
        self.assertEqual(picture.panel(0, 0, 2, 2), greys(0, 128, 153, 204))
        self.assertEqual(picture.panel(1, 0, 2, 2), greys(51, 102, 204, 255))
        self.assertEqual(picture.panel(0, 1, 2, 2), [GREY] * 4)
        self.assertEqual(picture.panel(1, 1, 2, 2), [WHITE] * 4)
        corner = [picture.pixel(at, at) for at in (GAP - 1, GAP)]
        self.assertEqual(corner, [WHITE, BLACK])

    def test_three_features_are_colours(self):
        self.write("w.pvp", weights((2, 1, 3), [[1, -1, 0, 0, 1, -1]]))
        self.assertEqual(self.plot("w.pvp").panel(0, 0, 2), [(255, 0, 128), (128, 255, 0)])

    def test_arbors_follow_each_other(self):
        self.write("w.pvp", weights((2, 1, 1), [[0, 1], [1, 0]], arbors=2))
        picture = self.plot("w.pvp", 2)
        self.assertEqual(picture.panel(0, 0, 2), [BLACK, WHITE])
        self.assertEqual(picture.panel(1, 0, 2), [WHITE, BLACK])


class Layers(PlotTest):
    def test_layers_of_one_shape_share_a_contrast_in_each_row(self):
        self.write("a.pvp", layer((2, 1, 1), [[0, 5], [-10, -8]]))
        self.write("b.pvp", layer((2, 1, 1), [[1, 2], [-2, 0]]))
        picture = self.plot("a.pvp b.pvp", 2, 2)
        panels = [picture.panel(column, row, 2) for row in range(2) for column in range(2)]
        self.assertEqual(panels, [greys(0, 255), greys(51, 102), greys(0, 51), greys(204, 255)])

    def test_a_smaller_layer_is_stretched_and_has_its_own_contrast(self):
        self.write("a.pvp", layer((4, 1, 1), [[0, 10, 20, 50]]))
        self.write("b.pvp", layer((2, 1, 1), [[2, 1]]))
        picture = self.plot("a.pvp b.pvp", 2)
        self.assertEqual(picture.panel(0, 0, 4), greys(0, 51, 102, 255))
        self.assertEqual(picture.panel(1, 0, 4), greys(255, 255, 0, 0))

    def test_sparse_features_become_a_sum_of_magnitudes(self):
        frame = struct.pack("<di" + "If" * 3, 0, 3, 2, -1, 4, 2, 5, -3)
        self.write("a.pvp", header(SPARSE, (3, 1, 2), 1) + frame)
        self.assertEqual(self.plot("a.pvp").panel(0, 0, 3), greys(0, 51, 255))

    def test_values_that_are_not_finite_leave_the_contrast_alone(self):
        self.write("a.pvp", layer((5, 1, 1), [[0, 1, 5, math.inf, math.nan]]))
        self.assertEqual(self.plot("a.pvp").panel(0, 0, 5), greys(0, 51, 255, 255, 0))

    def test_only_eight_batch_elements_are_drawn(self):
        batch = [[0, 1 if b == 7 else 2, 5] for b in range(10)]
        self.write("a.pvp", layer((3, 1, 1), batch))
        picture = self.plot("a.pvp", rows=8)
        self.assertEqual(picture.height, 8 * (112 + GAP) + GAP)
        self.assertEqual(picture.panel(0, 7, 3), greys(0, 51, 255))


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
                    self.assertEqual(drawn[:3], greys(0, 255, level))

    def test_the_picture_is_named_after_the_first_file(self):
        self.assertEqual(self.succeed("plot a.pvp"), "a.png\n")
        self.assertEqual((self.folder / "a.png").read_bytes()[:4], b"\x89PNG")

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
        self.assertEqual((self.folder / "a.pvp").read_bytes(), before)

    def test_files_that_cannot_be_drawn(self):
        self.write("text.pvp", "no PVP file\n" * 20)
        self.write("empty.pvp", "")
        self.write("unwritten.pvp", layer((2, 1, 1)))
        self.write("cut.pvp", weights((2, 1, 1), [[0, 1]])[:-1])
        for name in ("absent.pvp", "text.pvp", "empty.pvp", "unwritten.pvp", "cut.pvp"):
            self.refuse(f"plot {name}", name)
        self.refuse("plot a.pvp w.pvp", "w.pvp", "weights")
        self.assertEqual(list(self.folder.glob("*.png")), [])

    def test_a_picture_that_cannot_be_written(self):
        self.refuse("plot a.pvp -o a.pvp/out.png", "a.pvp/out.png")
