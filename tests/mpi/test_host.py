"""Cgroups, OpenMP's binding and launchers, on the made-up machine of made_up_host.c."""

import re
import subprocess
from pathlib import Path

import pytest

from support.program import HYPERCOL

PARAMS = """
HyPerCol "column" = { nx = 8; ny = 8; stopTime = 1; outputPath = "out"; lastCheckpointDir = ""; };
ANNLayer "A" = { nf = 1; writeStep = -1; };
"""
# Its potential and its activity take 8.39 MB.
LARGE = "-p a.params -t 1 --set column.nx=1024 --set column.ny=1024"
V1_UNLIMITED = "9223372036854771712"


@pytest.fixture(scope="session")
def shim(tmp_path_factory):
    library = tmp_path_factory.mktemp("shim") / "made_up_host.so"
    source = Path(__file__).with_name("made_up_host.c")
    build = ["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library, "-ldl"]
    subprocess.run(build, check=True)
    return library


class Host:
    def __init__(self, program, shim):
        self.program, self.shim = program, shim
        program.write("a.params", PARAMS)

    def cgroups(self, membership, files, root="root"):
        if membership:
            self.program.write(f"{root}/proc/self/cgroup", f"{membership}\n")
        for name, content in files.items():
            self.program.write(f"{root}/sys/fs/cgroup/{name}", f"{content}\n")

    def start(self, flags, ranks=1, settings="", root="root"):
        """The shim goes into the ranks alone, and not into their launcher."""
        made_up = f"LD_PRELOAD={self.shim} MADE_UP_ROOT={root} {settings}"
        return self.program.start(f"{made_up} {HYPERCOL} {flags}", ranks, program="env")

    def threads(self, **options):
        if b"libgomp" not in HYPERCOL.read_bytes():
            pytest.skip("only gcc's OpenMP asks the C library for its cores")
        result = self.start("-p a.params -n", **options)
        assert result.returncode == 0, result.stdout
        self.said = result.stdout
        printed = (self.program.folder / "out/pv.params").read_text()
        return int(re.search(r"(\d+) threads? a rank", printed)[1])


@pytest.fixture
def host(program, shim, monkeypatch):
    for name in ("OMP_NUM_THREADS", "OMP_PLACES", "OMP_PROC_BIND", "OMP_THREAD_LIMIT"):
        monkeypatch.delenv(name, raising=False)
    return Host(program, shim)


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("", {"memory.max": 5000000}),
        ("0::/job:1", {"job:1/memory.max": 5000000}),
        ("0::/job/step/task", {"job/memory.max": 5000000, "job/step/task/memory.max": "max"}),
        ("0::/job/step", {"job/memory.max": 7000000, "job/step/memory.max": 5000000}),
        (
            "5:cpuset:/other\n4:memory:/job/step\n0::/",
            {
                "memory/memory.limit_in_bytes": V1_UNLIMITED,
                "memory/other/memory.limit_in_bytes": 1000,
                "memory/job/memory.limit_in_bytes": 5000000,
                "memory/job/step/memory.limit_in_bytes": V1_UNLIMITED,
            },
        ),
        ("4:memory:/docker/mounted-as-root", {"memory/memory.limit_in_bytes": 5000000}),
    ],
)
def test_the_tightest_memory_limit_counts(host, membership, files):
    host.cgroups(membership, files)
    result = host.start(LARGE)
    assert result.returncode == 1
    assert re.search(r"cgroup allows 5(\.0+)? MB", result.stdout), result.stdout


def test_the_limits_of_siblings_and_children_do_not_count(host):
    limits = {"job/memory.max": "max", "job_2/memory.max": 1000, "job/child/memory.max": 1000}
    host.cgroups("0::/job", limits)
    assert host.start(LARGE).returncode == 0


def test_ranks_share_a_memory_limit_only_in_one_cgroup(host):
    for root in ("root", "own0", "own1"):
        host.cgroups("0::/job", {"job/memory.max": 7000000}, root)
    assert "for 2 ranks" in host.start(LARGE, ranks=2).stdout
    result = host.start(LARGE, ranks=2, root="own%d")
    assert result.returncode == 0, result.stdout


def v1_quota(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": 50000}


@pytest.mark.parametrize(
    ("membership", "files", "threads"),
    [
        ("0::/job", {"job/cpu.max": "max 100000"}, 8),
        ("0::/job/task", {"job/cpu.max": "250000 100000", "job/task/cpu.max": "max 100000"}, 3),
        ("0::/job", {"job/cpu.max": "1000 100000"}, 1),
        ("3:cpu,cpuacct:/job", v1_quota("cpu,cpuacct/job", 100000), 2),
        ("3:cpuacct,cpu:/a/b", v1_quota("cpu/a", 200000) | v1_quota("cpu/a/b", -1), 4),
        ("3:cpuset:/other\n2:cpu:/", v1_quota("cpu/other", 50000), 8),
    ],
)
def test_threads_stay_within_the_cpu_quota(host, membership, files, threads):
    host.cgroups(membership, files)
    assert host.threads() == threads


def test_ranks_share_a_cpu_quota_only_in_one_cgroup(host):
    for root in ("root", "own0", "own1"):
        host.cgroups("0::/job", {"job/cpu.max": "400000 100000"}, root)
    assert host.threads(ranks=2) == 2
    assert host.threads(ranks=2, root="own%d") == 4


@pytest.mark.parametrize(
    ("settings", "threads"), [("OMP_PLACES={0},{2},{5}", 3), ("OMP_THREAD_LIMIT=5", 5)]
)
def test_openmp_settings_that_leave_cores_out(host, settings, threads):
    assert host.threads(settings=settings) == threads


@pytest.mark.parametrize("binding", ["", "OMP_PROC_BIND=true", "OMP_PLACES=cores"])
def test_bound_ranks_keep_their_cores_under_openmp_binding(host, binding):
    assert host.threads(ranks=2, settings=f"MADE_UP_BINDING=1 {binding}") == 8
    assert "warning" not in host.said


def test_ranks_that_pin_threads_to_the_same_cores_are_warned(host):
    assert host.threads(ranks=2, settings="OMP_PLACES={0}:8") == 4
    assert host.said.count("OpenMP pins the threads of several ranks") == 1


def foreign_size_variable():
    return "PMI_SIZE" if b"ompi_mpi_comm_world" in HYPERCOL.read_bytes() else "OMPI_COMM_WORLD_SIZE"


def test_the_launcher_of_another_mpi_is_refused(program):
    program.write("a.params", PARAMS)
    for variable in (foreign_size_variable(), "SLURM_STEP_NUM_TASKS"):
        program.refuse("-p a.params", "started 2 processes", "--mpi=", variable, **{variable: "2"})
    assert not (program.folder / "out").exists()


def test_one_process_runs_under_any_launcher(program):
    program.write("a.params", PARAMS)
    for launched in (
        {foreign_size_variable(): "1", "SLURM_STEP_NUM_TASKS": "4"},
        {"SLURM_NTASKS": "4"},
        {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PTY_PORT": "1"},
    ):
        assert "warning" not in program.succeed("-p a.params -t 1", **launched)
