"""A line chart as SVG, with both axes starting at 0."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

Point = tuple[float, float]

WIDTH, HEIGHT = 880, 460
LEFT, RIGHT, TOP, BOTTOM = 70, 630, 50, 400
MOST_INTERVALS = 10


@dataclass(frozen=True)
class Curve:
    name: str
    colour: str
    points: list[Point]
    dots: bool = False


def ticks(largest: float) -> list[float]:
    """Round numbers from 0 to `largest` or just beyond."""
    power = 10.0 ** math.floor(math.log10(largest / MOST_INTERVALS))
    step = next(power * n for n in (1, 2, 5, 10) if power * n * MOST_INTERVALS >= largest)
    return [step * i for i in range(math.ceil(largest / step) + 1)]


def place(point: Point, corner: Point) -> Point:
    x, y = point[0] / corner[0], point[1] / corner[1]
    return LEFT + x * (RIGHT - LEFT), BOTTOM - y * (BOTTOM - TOP)


def text(words: str, x: float, y: float, anchor: str = "middle", turn: int = 0) -> str:
    position = f"translate({x:.1f} {y:.1f}) rotate({turn})"
    return f'<text transform="{position}" text-anchor="{anchor}">{words}</text>'


def line(points: list[Point], colour: str, width: int = 2) -> str:
    pairs = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{pairs}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def grid(across: list[float], up: list[float]) -> Iterator[str]:
    corner = across[-1], up[-1]
    for value in across:
        x, _ = place((value, 0), corner)
        yield line([(x, TOP), (x, BOTTOM)], "#e4e4e4", 1) + text(f"{value:g}", x, BOTTOM + 20)
    for value in up:
        _, y = place((0, value), corner)
        label = text(f"{value:g}", LEFT - 8, y + 5, "end")
        yield line([(LEFT, y), (RIGHT, y)], "#e4e4e4", 1) + label
    yield line([(LEFT, TOP), (LEFT, BOTTOM), (RIGHT, BOTTOM)], "black", 1)


def curves_and_legend(curves: list[Curve], corner: Point) -> Iterator[str]:
    for row, curve in enumerate(curves):
        points = [place(point, corner) for point in curve.points]
        yield line(points, curve.colour)
        for x, y in points if curve.dots else []:
            yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{curve.colour}"/>'
        level = TOP + 10 + 24 * row
        yield line([(RIGHT + 14, level), (RIGHT + 34, level)], curve.colour)
        yield text(curve.name, RIGHT + 40, level + 5, "start")


def svg(title: str, x_label: str, y_label: str, curves: list[Curve]) -> str:
    across = ticks(max(x for curve in curves for x, _ in curve.points))
    up = ticks(max(y for curve in curves for _, y in curve.points))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}"',
        '     font-family="sans-serif" font-size="14">',
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        text(title, (LEFT + RIGHT) / 2, TOP - 20),
        text(x_label, (LEFT + RIGHT) / 2, BOTTOM + 44),
        text(y_label, LEFT - 46, (TOP + BOTTOM) / 2, turn=-90),
        *grid(across, up),
        *curves_and_legend(curves, (across[-1], up[-1])),
        "</svg>\n",
    ]
    return "\n".join(parts)
