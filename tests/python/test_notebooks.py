"""The notebooks, whose own assertions check their results, and the examples of the manual."""

import json
import re

import pytest

from support.program import BUILD, ROOT, write_lca

NOTEBOOKS = sorted((ROOT / "sandbox/notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_without_a_warning(path, request, monkeypatch):
    cells = [cell for cell in json.loads(path.read_text())["cells"] if cell["cell_type"] == "code"]
    assert not any(cell["outputs"] for cell in cells)
    script = "\n".join("".join(cell["source"]) for cell in cells)
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setenv("PATH", str(BUILD), prepend=":")
    run = request.getfixturevalue("torch_python" if "import torch" in script else "python")
    assert "LibraryWarning" not in run(script).stderr


def test_the_examples_of_the_manual(program, python):
    write_lca(program)
    page = (ROOT / "docs/python.md").read_text()
    examples = [
        text for text in re.findall(r"```python\n(.*?)```", page, re.S) if "torch" not in text
    ]
    assert len(examples) >= 4
    python("".join(examples).replace("random_state=0", "random_state=0, n_steps=5"))
