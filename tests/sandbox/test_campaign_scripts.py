"""The worked campaign, on one machine and with stand-ins for Slurm's two commands."""

import os

from support.campaigns import SRUN
from support.program import HYPERCOL, ROOT, ProgramTest

SCRIPTS = ROOT / "sandbox/campaign"
SHORT = "--set column.stopTime=3"


class Campaign(ProgramTest):
    def check(self, said):
        self.assertIn("Released 2 jobs", said)
        self.assertIn("8 of 8 reached their target", said)
        self.assertEqual(len(list(self.folder.glob("work/local/**/*.png"))), 8)

    def test_on_one_machine(self):
        self.check(self.succeed(f"{HYPERCOL} work {SHORT}", program=SCRIPTS / "campaign.sh"))

    def test_under_slurm(self):
        self.write("bin/srun", SRUN).chmod(0o755)
        self.write("bin/sbatch", '#!/bin/sh\nshift 2\nexec bash "$@"\n').chmod(0o755)
        site = {
            "PATH": f"{self.folder}/bin{os.pathsep}{os.environ['PATH']}",
            "HYPERCOL": str(HYPERCOL),
            "LOCAL_DISK": f"{self.folder}/work/local",
            "INSTANCES": "1",
            "DELAY": "0.1s",
        }
        self.check(self.succeed(f"work {SHORT} -t 1", program=SCRIPTS / "slurm.sh", **site))
