"""The sparse-coding problems whose time to a solution is measured, made from the photographs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from launch import HERE
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

Array: TypeAlias = np.ndarray


@dataclass(frozen=True)
class Problem:
    """Minimise |images - D code|^2 / 2 + weight |code|_1. Images are sample, y, x, channel."""

    images: Array
    atoms: str  # a file of this folder
    features: int
    patch: int
    stride: int
    weight: float
    signed: bool

    def write(self, folder: Path) -> str:
        """Writes the images and a params file that solves for them at each step."""
        np.save(folder / "images.npy", self.images.astype(np.float32))
        batch, ny, nx, channels = self.images.shape
        path = folder / "solve.params"
        path.write_text(f"""
HyPerCol "column" = {{
   nx = {nx}; ny = {ny}; nbatch = {batch}; stopTime = 1; lastCheckpointDir = "";
}};
NpyLayer "Input" = {{ nf = {channels}; inputPath = "{folder}/images.npy"; writeStep = -1; }};
SparseCodeLayer "Code" = {{
   nxScale = {1 / self.stride}; nyScale = {1 / self.stride}; nf = {self.features}; phase = 1;
   inputLayerName = "Input"; dictionaryConnName = "Dictionary";
   lambda = {self.weight}; signed = {str(self.signed).lower()};
   writeStep = 1000; initialWriteTime = 1;
}};
HyPerLayer "Recon" = {{ nf = {channels}; phase = 2; writeStep = -1; }};
HyPerConn "Dictionary" = {{
   preLayerName = "Code"; postLayerName = "Recon"; channelCode = 0; writeStep = 1000;
   nxp = {self.patch}; nyp = {self.patch}; plasticityFlag = false; normalizeMethod = "none";
   weightInitType = "FileWeight"; initWeightsFile = "{self.atoms}";
}};
""")
        return str(path)


def photographs() -> Array:
    paths = sorted((HERE.parent / "photos").glob("*.png"))
    return np.asarray([np.array(Image.open(path).convert("RGB")) / 255 for path in paths])


def standardised(images: Array) -> Array:
    centred = images - images.mean((1, 2, 3), keepdims=True)
    return np.asarray(centred / centred.std((1, 2, 3), ddof=1, keepdims=True))


def grey_windows(images: Array, side: int, margin: int) -> Array:
    padded = np.pad(images.mean(3), [(0, 0), (margin, margin), (margin, margin)], "reflect")
    return sliding_window_view(padded, (side, side), (1, 2))


def tiles() -> Problem:
    images = standardised(photographs()[:, 48:80, 48:80])
    return Problem(images, "atoms-8x8.pvp", 128, 8, 2, 0.55, signed=False)


def photos() -> Problem:
    images = standardised(photographs()[::8])
    return Problem(images, "atoms-16x16.pvp", 128, 16, 4, 0.55, signed=False)


def stride1() -> Problem:
    images = photographs()[::8]
    detail = images.mean(3) - grey_windows(images, 9, 4).mean((3, 4))
    return Problem(standardised(detail[..., None]), "atoms-7x7.npy", 64, 7, 1, 0.5, signed=True)


def patches() -> Problem:
    """All 8 x 8 patches at a stride of 4, each as one pixel of 64 channels and of unit norm."""
    cut = grey_windows(photographs(), 8, 2)[:, ::4, ::4].reshape(-1, 32, 32, 64)
    cut = cut - cut.mean(3, keepdims=True)
    units = cut / np.maximum(np.linalg.norm(cut, axis=3, keepdims=True), 1e-12)
    return Problem(units, "atoms-64.npy", 256, 1, 1, 0.15, signed=True)


PROBLEMS: dict[str, Callable[[], Problem]] = {
    problem.__name__: problem for problem in (tiles, photos, stride1, patches)
}
