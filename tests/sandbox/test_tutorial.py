"""Runs the commands of docs/tutorial.md as they stand, but for fewer steps."""

import os
import re
import shutil

from support.manual import run_commands
from support.program import ROOT, ProgramTest

SHORTEN = "sed -i.whole -e 's/= 500;/= 4;/' -e 's/= 50;/= 2;/g' lca.params\n"


class TutorialTest(ProgramTest):
    def test_the_commands_lead_to_a_dictionary_and_a_report(self):
        pictures = self.folder / "Pictures/Été à Köln"
        pictures.mkdir(parents=True)
        for name in ("cat0", "coffee1", "rocket2"):
            shutil.copy(ROOT / f"sandbox/photos/{name}.png", pictures / f"{name} crème.PNG")
        shutil.copy(ROOT / "docs/dictionary.png", pictures.parent / "niño 1.png")
        shutil.copy(min((ROOT / "tests/conformance").rglob("*.jp*g")), pictures / "l'île.jpeg")

        page = (ROOT / "docs/tutorial.md").read_text()
        script = "".join(re.findall(r"^```sh\n(.*?)^```", page, re.M | re.S))
        script = script.replace("cd first\n", "cd first\n" + SHORTEN).replace(
            "stopTime=1000", "stopTime=6"
        )
        script = script.replace("mpiexec", os.environ.get("MPIEXEC", "mpiexec"))
        said = run_commands(script, self.folder, HOME=str(self.folder))

        project = self.folder / "first"
        assert "Input has 5 frames" in said
        assert "Resuming at t = 4" in said
        assert (project / "dictionary.png").read_bytes()[:4] == b"\x89PNG"
        assert "data:image/png" in (project / "output/report.html").read_text()
        assert b"(1, 1, 64, 12, 12, 3)" in (project / "atoms.npy").read_bytes()[:128]
        usual, sparser = map(float, re.findall(r"nonzero\W+([\d.e-]+)", said))
        assert sparser < usual
