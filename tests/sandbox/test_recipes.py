"""Runs the commands of docs/recipes.md as they stand, but on little data and for fewer steps."""

import re
import shutil

import numpy as np
import pytest
from PIL import Image

from support.manual import run_commands
from support.program import ROOT

PAGE = (ROOT / "docs/recipes.md").read_text()
RECIPES = dict(re.findall(r"^## ([^\n]+)\n(?:(?!^## ).)*?^```sh\n(.*?)^```", PAGE, re.M | re.S))


def follow(recipe, folder):
    script = RECIPES[recipe].replace("-p lca.params", "-p lca.params --set column.stopTime=15")
    return run_commands(script, folder, OMP_NUM_THREADS="1")


@pytest.fixture
def stripes(tmp_path):
    """Two classes, upright and lying, whose mean pictures are the same."""
    rng = np.random.default_rng(1)
    for name in ("train", "test"):
        labels = np.arange(20) % 2
        waves = np.sin(np.arange(28) + rng.uniform(0, 7, (20, 1, 1))) + rng.normal(
            size=(20, 28, 28)
        )
        waves[labels == 1] = waves[labels == 1].transpose(0, 2, 1)
        np.save(tmp_path / f"{name}.npy", (128 + 20 * waves).astype("u1"))
        np.save(tmp_path / f"{name}-labels.npy", labels)


@pytest.fixture
def cat(tmp_path):
    """A picture of odd size, and other photographs to learn from."""
    (tmp_path / "photos").mkdir()
    for name in ("astronaut0", "coffee1", "rocket2"):
        shutil.copy(ROOT / f"sandbox/photos/{name}.png", tmp_path / "photos")
    return np.array(Image.open(ROOT / "sandbox/photos/cat0.png"))[40:85, 30:80]


def save(path, values):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(values.clip(0, 255).astype("u1")).save(path)


def error(path, original):
    return np.sqrt(np.mean((np.array(Image.open(path), float) - original) ** 2))


def test_each_recipe_has_a_test():
    assert list(RECIPES) == ["Classify", "Denoise", "Inpaint", "Two layers"]


def test_classify(tmp_path, stripes):
    assert "accuracy 100.00%" in follow("Classify", tmp_path)


def test_denoise(tmp_path, cat):
    save(tmp_path / "clean/cat.png", cat)
    save(tmp_path / "noisy/cat.png", cat + np.random.default_rng(1).normal(0, 25, cat.shape))
    assert "PSNR" in follow("Denoise", tmp_path)
    assert error(tmp_path / "denoised/cat.png", cat) < 25 / 2


def test_inpaint(tmp_path, cat):
    known = np.random.default_rng(1).random(cat.shape[:2]) < 0.5
    save(tmp_path / "known.png", 255 * known)
    save(tmp_path / "torn.png", cat * known[..., None])
    follow("Inpaint", tmp_path)
    assert error(tmp_path / "mended.png", cat) < error(tmp_path / "torn.png", cat) / 10


def test_two_layers(tmp_path, stripes):
    follow("Two layers", tmp_path)
    for name, shape in (("codes1", (20, 14, 14, 32)), ("codes2", (20, 7, 7, 64))):
        codes = np.load(tmp_path / f"{name}.npy")
        assert codes.shape == shape
        assert 0 < np.mean(codes != 0) < 0.2
