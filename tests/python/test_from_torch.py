"""Converted modules predict and learn as in PyTorch, and their projects run on several ranks."""

from pathlib import Path

import numpy as np
import pytest

SCRIPTS = Path(__file__).parent / "scripts"
OF_OTHER_PACKAGES = {"basic_unet": "monai", "resnet18": "torchvision"}
LAYOUTS = {"tangle": 3, "volume_classifier": 2, "signal": 2, "vectors": 2}


def weights(folder):
    return {path.name: np.load(path).tobytes() for path in folder.glob("*.npy")}


@pytest.mark.parametrize("model", [*LAYOUTS, *OF_OTHER_PACKAGES])
def test_a_module_is_followed_and_its_project_learns_the_same_bytes(program, torch_python, model):
    if package := OF_OTHER_PACKAGES.get(model):
        probe = f"import importlib.util; print(bool(importlib.util.find_spec({package!r})))"
        if "False" in torch_python(probe).stdout:
            pytest.skip(f"{package} is not installed beside PyTorch")
    torch_python(SCRIPTS / "torch_models.py", model)
    project = program.folder / "project"
    program.succeed("-p net.params -t 1", ranks=LAYOUTS.get(model, 4), folder=project)
    expected = weights(program.folder / "fitted/weights")
    assert expected
    program.assert_same_files(weights(project / "output/weights"), expected)


def test_what_has_no_counterpart_is_refused_by_name_and_place(torch_python):
    torch_python(SCRIPTS / "torch_refusals.py")
