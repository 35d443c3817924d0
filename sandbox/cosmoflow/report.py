#!/usr/bin/env python3
"""Compares the demo's error with that of always guessing the mean, and draws its course."""

import argparse
import csv
import math
import struct
from pathlib import Path
from statistics import fmean

from chart import Curve, Point, svg

POINTS_AN_EPOCH = 8


def read_log(path: Path) -> list[dict[str, float]]:
    with path.open(newline="") as file:
        return [{key: float(text) for key, text in row.items()} for row in csv.DictReader(file)]


def read_samples(path: Path) -> list[tuple[float, ...]]:
    """The frames of a broadcast layer's PVP file."""
    data = path.read_bytes()
    header_size, features = struct.unpack_from("<i16xi", data)
    return list(struct.iter_unpack(f"<8x{features}f", data[header_size:]))


def mean_absolute_error(guesses: list[tuple[float, ...]], labels: list[tuple[float, ...]]) -> float:
    return fmean(
        abs(guessed - true)
        for guess, label in zip(guesses, labels, strict=True)
        for guessed, true in zip(guess, label, strict=True)
    )


def error_of_guessing_the_mean(labels: list[tuple[float, ...]]) -> float:
    mean = tuple(map(fmean, zip(*labels, strict=True)))
    return mean_absolute_error([mean] * len(labels), labels)


def smoothed(steps: list[dict[str, float]], steps_an_epoch: float) -> list[Point]:
    size = math.ceil(steps_an_epoch / POINTS_AN_EPOCH)
    groups = (steps[first : first + size] for first in range(0, len(steps), size))
    return [
        (fmean(row["step"] for row in group) / steps_an_epoch, fmean(row["mae"] for row in group))
        for group in groups
    ]


def curves_of(training: Path, baseline: float) -> list[Curve]:
    epochs = read_log(training / "validation.csv")
    steps_an_epoch = epochs[-1]["step"] / epochs[-1]["epoch"]
    level = [(0, baseline), (epochs[-1]["epoch"], baseline)]
    return [
        Curve("always guessing the mean", "#777777", level),
        Curve("training", "#0072b2", smoothed(read_log(training / "training.csv"), steps_an_epoch)),
        Curve("validation", "#d55e00", [(row["epoch"], row["mae"]) for row in epochs], dots=True),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("training", type=Path, help="the output folder of small.params")
    parser.add_argument("inference", type=Path, help="that of infer.params")
    parser.add_argument("picture", type=Path, help="the SVG file to write")
    options = parser.parse_args()

    labels = read_samples(options.inference / "Truth.pvp")
    baseline = error_of_guessing_the_mean(labels)
    trained = read_log(options.training / "validation.csv")[-1]["mae"]
    restored = mean_absolute_error(read_samples(options.inference / "Estimate.pvp"), labels)
    curves = curves_of(options.training, baseline)
    title = "A small CosmoFlow on synthetic universes"
    options.picture.write_text(svg(title, "epoch", "mean absolute error", curves))

    print(f"Mean absolute error on {len(labels)} validation samples")
    print(f"  always guessing the mean  {baseline:.4f}")
    print(f"  after training            {trained:.4f} ({trained / baseline:.2f} of that)")
    print(f"  from the checkpoint       {restored:.4f}")
    print("The data are synthetic, so these errors say nothing about MLPerf's data set.")
    print(f"The training and validation curves: {options.picture}")


if __name__ == "__main__":
    main()
