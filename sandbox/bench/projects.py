"""The networks that `hypercol new` writes, from data to predictions, with no setting changed."""

import csv
import gzip
from pathlib import Path

import peer
import recipes
from goals import Row, at_least, at_most, under
from launch import CORES, HERE, Bench, BenchError, output_of, seconds_of

DICE, SECONDS = 0.9, 180
ACCURACY, POINTS_FROM_PYTORCH = 91, 0.5


def column_of(path: Path, name: str) -> list[str]:
    with path.open(newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


def train(bench: Bench, kind: str, *flags: str) -> float:
    """Returns the seconds of the run."""
    project = bench.folder / "project"
    output_of([str(bench.binary), "new", kind, *flags, str(project)], bench.folder)
    return seconds_of([str(bench.binary), "-p", f"{kind}.params", "-t", str(CORES)], project)


def predict(bench: Bench, data: str, name: str) -> Path:
    output_of([str(bench.binary), "predict", "project", data, "-o", name], bench.folder)
    return bench.folder / name


def unet(bench: Bench) -> list[Row]:
    bench.clear()
    seconds = train(bench, "unet")
    dice = column_of(bench.folder / "project/output/validation.csv", "meanDice")[-1]
    found = predict(bench, "project/data/new.npy", "labels.npy").read_bytes()
    truth = (bench.folder / "project/data/new-labels.npy").read_bytes()
    header = truth.index(b"\n") + 1
    if found[:header] != truth[:header]:
        raise BenchError("the predicted labels do not have the shape of their volume")
    pairs = list(zip(found[header:], truth[header:], strict=True))
    worst = min(2 * pairs.count((k, k)) / sum(pair.count(k) for pair in pairs) for k in (1, 2))
    return [
        at_least("validation Dice", float(dice), DICE, ""),
        under("training", seconds, SECONDS, "s"),
        at_least("the worse class's Dice in a volume of another size", worst, DICE, ""),
    ]


def fashion(bench: Bench) -> list[Row]:
    what, goal = "accuracy on Fashion-MNIST", f"at least {ACCURACY} %"
    if not recipes.FASHION.is_dir():
        return [Row(what, "no dataset-fashion-mnist", goal)]
    if not recipes.peer_has("numpy"):
        return [Row(what, "no NumPy", goal)]
    bench.clear()
    recipes.ask_peer("fashion", bench.folder, str(recipes.FASHION))
    seconds = train(bench, "classifier", "--data", "train.npy", "--labels", "train-labels.npy")
    found = column_of(predict(bench, "test.npy", "classes.csv"), "class")
    truth = gzip.decompress((recipes.FASHION / "t10k-labels-idx1-ubyte.gz").read_bytes())[8:]
    ours = 100 * sum(int(a) == b for a, b in zip(found, truth, strict=True)) / len(truth)
    rows = [at_least(what, ours, ACCURACY, "%"), Row("training", f"{seconds:.1f} s")]
    if not peer.version():
        return [*rows, Row("behind PyTorch", "no PyTorch", f"at most {POINTS_FROM_PYTORCH} points")]
    command = [peer.interpreter(), str(HERE / "projects_peer.py"), str(CORES)]
    theirs, their_seconds = map(float, output_of(command, bench.folder).split())
    what = f"behind PyTorch's {theirs:.2f} % in {their_seconds:.1f} s"
    return [*rows, at_most(what, theirs - ours, POINTS_FROM_PYTORCH, "points")]
