"""Makes the data of recipes.py in the working folder, and denoises it by total variation."""

import gzip
import sys
from pathlib import Path
from typing import Any

import numpy as np

# From scikit-image's sample data. None of them is among the photographs of sandbox/photos.
PICTURES = {
    "colour": ["motorcycle_left.png", "hubble_deep_field.jpg", "retina.jpg"],
    "grey": ["camera.png", "coins.png", "brick.png", "gravel.png", "motorcycle_left.png"],
}
LONGEST_SIDE, DEVIATION = 512, 25
WEIGHTS = range(10, 31, 2)


def fashion(source: str) -> None:
    for name, prefix in (("train", "train"), ("test", "t10k")):
        pictures, labels = (
            gzip.decompress(Path(source, f"{prefix}-{part}-ubyte.gz").read_bytes())
            for part in ("images-idx3", "labels-idx1")
        )
        np.save(name, np.frombuffer(pictures, "u1", offset=16).reshape(-1, 28, 28))
        np.save(f"{name}-labels", np.frombuffer(labels, "u1", offset=8))


def noisy(kind: str, photos: str) -> None:
    from PIL import Image
    from skimage import data

    mode = "RGB" if kind == "colour" else "L"
    for folder in ("photos", "clean", "noisy"):
        Path(folder).mkdir()
    for path in Path(photos).glob("*.png"):
        Image.open(path).convert(mode).save(Path("photos", path.name))
    random = np.random.default_rng(1)
    for name in PICTURES[kind]:
        clean = np.array(Image.open(Path(data.data_dir, name)).convert(mode))
        top, left = (max(0, side - LONGEST_SIDE) // 2 for side in clean.shape[:2])
        clean = clean[top : top + LONGEST_SIDE, left : left + LONGEST_SIDE]
        spoilt = as_bytes(clean + random.normal(0, DEVIATION, clean.shape))
        for folder, values in (("clean", clean), ("noisy", spoilt)):
            Image.fromarray(values).save(Path(folder, name).with_suffix(".png"))


def as_bytes(values: Any) -> Any:
    return values.round().clip(0, 255).astype("u1")


def score() -> None:
    """Prints the mean PSNR of denoised/, and that of total variation at its best weight."""
    from skimage import io, metrics, restoration

    def read(folder: str) -> list[Any]:
        return [io.imread(path) for path in sorted(Path(folder).glob("*.png"))]

    def mean_psnr(pictures: list[Any]) -> float:
        pairs = zip(read("clean"), pictures, strict=True)
        return float(np.mean([metrics.peak_signal_noise_ratio(*pair) for pair in pairs]))

    def total_variation(picture: Any, weight: float) -> Any:
        colours = -1 if picture.ndim == 3 else None
        values = picture.astype("f4")
        return as_bytes(restoration.denoise_tv_chambolle(values, weight, channel_axis=colours))

    theirs = [mean_psnr([total_variation(p, weight) for p in read("noisy")]) for weight in WEIGHTS]
    print(mean_psnr(read("denoised")), max(theirs))


if __name__ == "__main__":
    tasks: dict[str, Any] = {"fashion": fashion, "noisy": noisy, "score": score}
    tasks[sys.argv[1]](*sys.argv[2:])
