"""The example job script, with stand-ins for Slurm's two commands."""

import os
import shlex
import shutil
import signal
import subprocess

from support.campaigns import SRUN
from support.checkpointing import FAULTY, CheckpointTest, column, results, resumed_time
from support.program import ROOT, TIMEOUT


class Requeue(CheckpointTest):
    def setUp(self):
        super().setUp()
        self.write("bin/srun", SRUN).chmod(0o755)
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
            start_new_session=True,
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

    def test_a_restart_before_the_first_checkpoint_does_not_resume_an_earlier_run(self):
        for _ in ("an empty folder", "one with that run's checkpoint"):
            (self.folder / "hypercol-77.resume").unlink(missing_ok=True)
            restarted = self.submit(SLURM_RESTART_COUNT="1")
            self.assertEqual(restarted.returncode, 0, restarted.stdout)
            self.assertNotIn("Resuming", restarted.stdout)

    def test_a_job_that_was_submitted_to_resume_goes_on_from_its_own_checkpoint(self):
        for flag in ("-r", "-c first"):
            self.submit(column(stopTime=4))
            shutil.copytree(self.folder / "output/Last", self.folder / "first", dirs_exist_ok=True)
            starts = [
                self.submit(f"{flag} {column(stopTime=end)}", SLURM_RESTART_COUNT=count)
                for count, end in (("", 8), ("1", 12))
            ]
            self.assertEqual([resumed_time(start.stdout) for start in starts], [4, 8])

    def test_the_log_is_whole_when_all_processes_are_signalled(self):
        srun = '#!/bin/bash\ntrap "sleep 0.1; echo last words; exit" TERM\nkill 0\nsleep 60\n'
        self.write("bin/srun", srun)
        self.assertIn("last words", self.submit().stdout)
        self.assertIn("last words", (self.folder / "hypercol-77.log").read_text())

    def test_a_resume_flag_needs_its_folder(self):
        self.refuse(self.arguments("--resume-flag no/flag"), "--resume-flag", "does not exist")

    def test_does_not_requeue_a_failed_run(self):
        self.assert_failed(self.submit("--set Input.inputPath=no.pvp"), "no.pvp")
        self.assertEqual(self.requests.read_text(), "")

    def test_does_not_requeue_a_cancelled_run(self):
        cancel = {"FAULT_AT": "20", "FAULT_SIGNAL": str(int(signal.SIGTERM))}
        self.assertIn("Stopped by SIGTERM", self.submit(**cancel).stdout)
        self.assertEqual(self.requests.read_text(), "")
