"""Separate jobs that start together."""

import contextlib
import signal

from support.campaigns import events
from support.jobs import Job
from support.program import HYPERCOL, ProgramTest, write_lca

RUN = "-p lca.params -t 1 --set column.stopTime=2 --start-flag go"


class StartFlag(ProgramTest):
    def setUp(self):
        super().setUp()
        write_lca(self)
        self.stack = contextlib.ExitStack()
        self.addCleanup(self.stack.close)

    def ready_job(self, name, flags="", ranks=1):
        folders = f"-o {name} --set column.lastCheckpointDir={name}/last"
        job = Job(f"{RUN} {folders} {flags}", ranks, HYPERCOL, self.folder)
        self.stack.enter_context(job).wait_for("Ready, and waiting")
        return job

    def test_jobs_start_together_and_their_flag_releases_no_later_job(self):
        jobs = [self.ready_job("a"), self.ready_job("b"), self.ready_job("c", "-instances 2", 2)]
        assert "Released 3 jobs" in self.succeed("release go --jobs 3")
        assert [job.finish()[0] for job in jobs] == [0, 0, 0]
        logs = list(self.folder.glob("**/mllog.txt"))
        starts = [event["time_ms"] for log in logs for event in events(log, "run_start")]
        assert len(starts) == 4
        assert max(starts) - min(starts) < 200
        self.refuse(f"{RUN} --start-timeout 0.3s", "has not released this job")

    def test_a_dead_job_does_not_count_as_ready(self):
        dead, living = self.ready_job("a"), self.ready_job("b")
        dead.signal_rank(0, signal.SIGKILL)
        dead.finish()
        self.refuse("release go --jobs 2 --timeout 1s", "of 2 jobs are ready", "none is released")
        assert not (self.folder / "go").exists()
        assert "Released 1 job," in self.succeed("release go --jobs 1 --delay 0.1s")
        assert living.finish()[0] == 0

    def test_a_broken_instance_and_a_spare_rank_hold_nobody_up(self):
        self.write("a/instance_0", "a file where its folder belongs")
        job = self.ready_job("a", "-instances 2 -rows 1 -columns 1", 4)
        self.write("go", "")
        status, said = job.finish()
        assert status == 1
        assert "1 of 2 instances have finished; failed: instance_0" in said

    def test_wrong_calls(self):
        self.refuse("release lca.params --jobs 1", "is no start flag")
        for call in ("release go", "release go --jobs 1 --timeout soon", "release --jobs 2"):
            result = self.start(call)
            assert (result.returncode, result.stdout.count("\n")) == (2, 1), result.stdout
