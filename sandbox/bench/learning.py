"""A DictionaryConn beside the best of a grid of MomentumConns, by the energy of held-out codes."""

import csv
import itertools
import re
import shutil
from pathlib import Path
from statistics import mean

from goals import Row, at_most
from launch import HERE, Bench, output_of

STEPS = 100
PROJECTS = {"stride 4": [], "stride 1": ["--stride", "1", "--atoms", "16"]}
RATES, DECAYS = (0.03, 0.1, 0.3, 1), (0, 0.03)
MOMENTUM = """MomentumConn "Dictionary" = {{
    weightInitType = "HeNormalWeight"; normalizeMethod = "normalizeL2"; weightUpdatePeriod = 1;
    momentumMethod = "viscosity"; timeConstantTau = 2;
    dWMax = {rate}; dWMaxDecayInterval = 1; dWMaxDecayFactor = {decay};"""


def run(bench: Bench, project: Path, params: str, *settings: str) -> None:
    shutil.rmtree(project / "output", ignore_errors=True)
    flags = [word for setting in settings for word in ("--set", setting)]
    output_of([str(bench.binary), "-p", params, *flags], project)


def held_out_energy(bench: Bench, project: Path, params: str) -> float:
    """Learns from all photographs but the cat's, and encodes crops of those."""
    (project / "trial.params").write_text(params)
    run(bench, project, "trial.params", f"column.stopTime={STEPS}")
    shutil.copy(project / "output/Last/Dictionary_W.pvp", project / "atoms.pvp")
    fixed = ["Dictionary.plasticityFlag=false", "Dictionary.initWeightsFile=atoms.pvp"]
    run(bench, project, "lca.params", "column.stopTime=10", "Input.inputPath=cats.txt", *fixed)
    with open(project / "output/V1.csv", newline="") as log:
        return mean(float(row["energy"]) for row in csv.DictReader(log))


def compare(bench: Bench, name: str, flags: list[str]) -> Row:
    project = bench.folder / name
    photos = str(HERE.parent / "photos")
    output_of([str(bench.binary), "new", "lca", "--images", photos, *flags, str(project)])
    lines = (project / "photos.txt").read_text().splitlines(keepends=True)
    (project / "cats.txt").write_text("".join(line for line in lines if "cat" in line))
    (project / "photos.txt").write_text("".join(line for line in lines if "cat" not in line))
    params = (project / "lca.params").read_text()
    ours = held_out_energy(bench, project, params)
    trials = {}
    for rate, decay in itertools.product(RATES, DECAYS):
        rival = re.sub("DictionaryConn .*", MOMENTUM.format(rate=rate, decay=decay), params)
        trials[f"dWMax {rate}, decay {decay}"] = held_out_energy(bench, project, rival)
    best = min(trials, key=trials.__getitem__)
    what = f"{name}: energy {ours:.1f} against {trials[best]:.1f} ({best})"
    return at_most(what, ours / trials[best], 1.01, "x")


def measure(bench: Bench) -> list[Row]:
    bench.clear()
    return [compare(bench, name, flags) for name, flags in PROJECTS.items()]
