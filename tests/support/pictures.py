"""Reads the pictures that `hypercol plot` draws."""

import io

import numpy as np
from PIL import Image

GAP = 3


class Picture:
    """An 8-bit RGB PNG that is a grid of panels."""

    def __init__(self, data, columns, rows):
        self.format = list(data[24:26])  # the header's bit depth and colour type
        self.pixels = np.asarray(Image.open(io.BytesIO(data), formats=["PNG"]))
        self.height, self.width, _ = self.pixels.shape
        self.panel_width = (self.width - GAP) // columns - GAP
        self.panel_height = (self.height - GAP) // rows - GAP

    def pixel(self, x, y):
        return tuple(self.pixels[y, x].tolist())

    def panel(self, column, row, nx, ny=1):
        """The colour in the middle of each of its nx x ny cells, row by row."""
        left = GAP + column * (self.panel_width + GAP)
        top = GAP + row * (self.panel_height + GAP)
        xs = [left + self.panel_width * (2 * x + 1) // (2 * nx) for x in range(nx)]
        ys = [top + self.panel_height * (2 * y + 1) // (2 * ny) for y in range(ny)]
        return [self.pixel(x, y) for y in ys for x in xs]
