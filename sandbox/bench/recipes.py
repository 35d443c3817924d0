"""The recipes of docs/recipes.md, as they stand there, on real data."""

import re
import shlex
from pathlib import Path

import peer
from goals import Row, at_least
from launch import HERE, Bench, BenchError, output_of

FASHION = Path("/usr/share/datasets/fashion-mnist")
ACCURACY, GAIN = 90, 0.5


def commands_of(recipe: str) -> str:
    page = (HERE.parents[1] / "docs/recipes.md").read_text()
    found = re.search(rf"^## {recipe}\n.*?^```sh\n(.*?)^```", page, re.M | re.S)
    if not found:
        raise BenchError(f"docs/recipes.md has no recipe {recipe}")
    return found[1]


def follow(recipe: str, bench: Bench, folder: Path) -> str:
    programs = {"hypercol": str(bench.binary), "python3": peer.interpreter()}
    names = "".join(
        f'{name}() {{ command {shlex.quote(to)} "$@"; }}\n' for name, to in programs.items()
    )
    return output_of(["sh", "-ec", names + commands_of(recipe)], folder)


def ask_peer(task: str, folder: Path, *arguments: str) -> str:
    return output_of([peer.interpreter(), str(HERE / "recipes_peer.py"), task, *arguments], folder)


def peer_has(module: str) -> bool:
    try:
        output_of([peer.interpreter(), "-c", f"import {module}"])
    except BenchError:
        return False
    return True


def classify(bench: Bench) -> list[Row]:
    what, goal = "accuracy on Fashion-MNIST", f"at least {ACCURACY} %"
    if not FASHION.is_dir():
        return [Row(what, "no dataset-fashion-mnist", goal)]
    if not peer_has("numpy"):
        return [Row(what, "no NumPy", goal)]
    bench.clear()
    ask_peer("fashion", bench.folder, str(FASHION))
    said = follow("Classify", bench, bench.folder)
    return [at_least(what, float(re.findall(r"accuracy ([\d.]+)%", said)[-1]), ACCURACY, "%")]


def denoise(bench: Bench) -> list[Row]:
    if not peer_has("skimage"):
        return [Row("PSNR over total variation", "no scikit-image", f"at least {GAIN} dB")]
    bench.clear()
    rows = []
    for kind in ("colour", "grey"):
        folder = bench.folder / kind
        folder.mkdir()
        ask_peer("noisy", folder, kind, str(HERE.parent / "photos"))
        follow("Denoise", bench, folder)
        ours, theirs = map(float, ask_peer("score", folder).split())
        what = f"{kind}: {ours:.2f} dB against total variation's {theirs:.2f}"
        rows.append(at_least(what, ours - theirs, GAIN, "dB"))
    return rows
