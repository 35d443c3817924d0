"""Reads the pictures that `hypercol plot` draws."""

import struct
import zlib

GAP = 3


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
