"""The program and the job scripts under a real Slurm. `make test-slurm` runs this."""

import re

import pytest

from support.program import HYPERCOL, ROOT
from support.slurm import running_cluster, wait_until

PARAMS = """
HyPerCol "column" = { nx = 8; ny = 8; stopTime = 5; outputPath = "output"; };
ANNLayer "A" = { nf = 1; writeStep = -1; };
"""
RUN = ("-p", "a.params", "-t", "1")
ENDLESS = ("--set", "column.stopTime=1e12")
MPI_TYPE = "pmix" if b"ompi_mpi_comm_world" in HYPERCOL.read_bytes() else "pmi2"


@pytest.fixture(scope="module")
def cluster():
    with running_cluster() as running:
        yield running


class Site:
    """A user's folder on the cluster."""

    def __init__(self, cluster, folder):
        self.cluster, self.folder = cluster, folder

    def run(self, *command, **options):
        # For Open MPI, the scripts must work as they are.
        mpi = {} if MPI_TYPE == "pmix" or command[0] == "srun" else {"SLURM_MPI_TYPE": MPI_TYPE}
        options = {"HYPERCOL": HYPERCOL, **mpi, **options}
        return self.cluster.run(*command, folder=self.folder, **options)

    def submit(self, *flags, **environment):
        sbatch = ("sbatch", "--parsable", "--ntasks=2", "--output=job.out")
        return self.run(*sbatch, ROOT / "sandbox/slurm/requeue.sh", *RUN, *flags, **environment)

    def output(self):
        path = self.folder / "job.out"
        return path.read_text() if path.exists() else ""

    def wait_for(self, words, times=1):
        wait_until(lambda: self.output().count(words) >= times, f'"{words}" in the output')

    def times(self, words):
        return [float(time) for time in re.findall(rf"{words} at t = ([\d.e+]*\d)", self.output())]


@pytest.fixture
def site(cluster, program):
    program.write("a.params", PARAMS)
    site = Site(cluster, program.folder)
    yield site
    cluster.cancel_all()
    print(site.output())


def test_srun_joins_the_ranks(site):
    assert "2 ranks" in site.run("srun", "-n2", f"--mpi={MPI_TYPE}", HYPERCOL, *RUN)


def test_bare_srun_of_several_tasks_fails_and_names_the_flag(site):
    assert f"srun --mpi={MPI_TYPE}" in site.run("srun", "-n2", HYPERCOL, *RUN, check=False)
    assert not (site.folder / "output").exists()


def test_one_process_runs_as_a_bare_step_and_in_a_batch_script(site):
    assert "Finished at t = 5" in site.run("srun", "-n1", HYPERCOL, *RUN)
    job = site.run("sbatch", "--parsable", "-n2", f"--wrap={HYPERCOL} {' '.join(RUN)}")
    assert site.cluster.wait_for_end(job) == "COMPLETED"


def test_a_job_from_a_checkpoint_requeues_itself_and_goes_on_from_its_own(site):
    site.run(HYPERCOL, *RUN)
    (site.folder / "output/Last").rename(site.folder / "first")
    site.submit("-c", "first", *ENDLESS, MAX_TIME="3s")
    site.wait_for("Resuming", times=2)
    assert site.times("Resuming")[:2] == [5, site.times("Stopped by --max-time")[0]]


def test_a_cancelled_job_logs_its_checkpoint_and_stays_cancelled(site):
    job = site.submit(*ENDLESS)
    site.wait_for("steps/s")
    site.run("scancel", job)
    assert site.cluster.wait_for_end(job) == "CANCELLED"
    assert "Stopped by SIGTERM" in site.output()
    assert "Paused at" in (site.folder / f"hypercol-{job}.log").read_text()
    assert (site.folder / "output/Last/timeinfo.bin").exists()


def test_a_preempted_job_resumes(site):
    job = site.submit(*ENDLESS)
    site.wait_for("steps/s")
    site.run("scontrol", "requeue", job)
    site.wait_for("Resuming")
    assert site.times("Resuming") == site.times("Stopped by SIGTERM")


def test_a_job_that_is_restarted_before_its_first_checkpoint_starts_afresh(site, program):
    site.run(HYPERCOL, *RUN, "--set", "column.stopTime=3")
    hang_once = f'#!/bin/sh\n[ -z "$SLURM_RESTART_COUNT" ] || exec {HYPERCOL} "$@"\n'
    program.write("hang", hang_once + "echo hanging; exec sleep 600\n").chmod(0o755)
    job = site.submit(HYPERCOL="./hang")
    site.wait_for("hanging")
    site.run("scontrol", "requeue", job)
    assert site.cluster.wait_for_end(job) == "COMPLETED"
    assert "Finished at t = 5: 5 steps" in site.output()


def test_the_campaign(site):
    script = ROOT / "sandbox/campaign/slurm.sh"
    flags = ("--set", "column.stopTime=3", "-t", "1")
    said = site.run(script, "work", *flags, LOCAL_DISK=site.folder / "local", DELAY="1s")
    assert "Released 2 jobs" in said
    assert "8 of 8 reached their target" in said
