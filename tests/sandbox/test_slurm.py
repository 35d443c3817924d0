"""The example job script, with stand-ins for Slurm's two commands."""

import os
import shlex
import signal
import subprocess

from support.checkpointing import FAULTY, CheckpointTest, column, results, resumed_time
from support.program import ROOT, TIMEOUT


class Requeue(CheckpointTest):
    def setUp(self):
        super().setUp()
        self.write("bin/srun", '#!/bin/sh\nexec "$@"\n').chmod(0o755)
        self.write("bin/scontrol", '#!/bin/sh\necho "$@" >> requests\n').chmod(0o755)
        self.requests = self.write("requests", "")

    def submit(self, flags="", **environment):
        script = ROOT / "sandbox/slurm/requeue.sh"
        slurm = {"SLURM_JOB_ID": "77", "SLURM_RESTART_COUNT": "", "HYPERCOL": str(FAULTY)}
        path = f"{self.folder}/bin{os.pathsep}{os.environ['PATH']}"
        return subprocess.run(
            ["bash", script, *shlex.split(self.arguments(flags))],
            cwd=self.folder,
            env={**os.environ, **slurm, "PATH": path, **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=TIMEOUT,
            check=False,
        )

    def test_requeues_when_time_is_up_and_resumes_until_finished(self):
        first = self.submit(column(stopTime=100_000_000), MAX_TIME="0.2s")
        self.assertEqual(first.returncode, 0, first.stdout)
        self.assertEqual(self.requests.read_text(), "requeue 77\n")
        step = int((self.folder / "output/Last/timeinfo.txt").read_text().split()[-1])
        flags = column(stopTime=step + 5)
        second = self.submit(flags, SLURM_RESTART_COUNT="1")
        self.assertEqual(second.returncode, 0, second.stdout)
        self.assertEqual(resumed_time(second.stdout), step)
        self.assertEqual(self.requests.read_text(), "requeue 77\n")
        self.assert_same_files(results(self.folder), self.unbroken(flags))

    def test_does_not_requeue_a_failed_run(self):
        self.assert_failed(self.submit("--set Input.inputPath=no.pvp"), "no.pvp")
        self.assertEqual(self.requests.read_text(), "")

    def test_does_not_requeue_a_cancelled_run(self):
        cancel = {"FAULT_AT": "20", "FAULT_SIGNAL": str(int(signal.SIGTERM))}
        self.assertIn("Stopped by SIGTERM", self.submit(**cancel).stdout)
        self.assertEqual(self.requests.read_text(), "")
