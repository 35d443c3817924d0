"""How tests are found, chosen, kept apart and counted."""

import os
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support import c_programs, processes  # noqa: E402
from support.conformance import CHECK  # noqa: E402
from support.program import Program  # noqa: E402

# Runs sync each file of a checkpoint, which on a disk takes longer than all else that they do.
MEMORY = "/dev/shm"


def suits_all_tests(folder):
    """A container's /dev/shm is often small, and may hold no programs."""
    if not os.access(folder, os.W_OK):
        return False
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize >= 4 << 30 and not disk.f_flag & os.ST_NOEXEC


def pytest_addoption(parser):
    parser.addoption("--only", action="append", help="tests with this in their path or name")
    parser.addoption("--serial", action="store_true", help="skip conformance runs of several ranks")


def pytest_configure():
    os.environ.update({**CHECK["MPI_ENVIRONMENT"], **os.environ})
    if "TMPDIR" not in os.environ and suits_all_tests(MEMORY):
        os.environ["TMPDIR"] = tempfile.tempdir = MEMORY


def pytest_xdist_auto_num_workers():
    """A test spends part of its time waiting, for MPI to start above all."""
    cores = len(os.sched_getaffinity(0))
    return cores + (cores + 1) // 2


def pytest_collect_file(file_path, parent):
    if file_path.match("test_*.c"):
        return c_programs.Source.from_parent(parent, path=file_path)
    return None


def is_chosen(item, options):
    # A C program is chosen by its path alone, since that is how make chooses what to build.
    name = f"{item.parent.nodeid}::" if item.path.suffix == ".c" else item.nodeid
    return any(word in name for word in options.only or [""])


def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if is_chosen(item, config.option)]


@pytest.fixture(autouse=True)
def own_tmpdir(monkeypatch, tmp_path_factory):
    """Launchers that share a temporary folder can remove each other's session folders.

    Their sockets need a shorter path than pytest's tmp_path.
    """
    tmp_path_factory.getbasetemp()  # made now, or it would lie in the first test's folder
    with tempfile.TemporaryDirectory(prefix="hc-", ignore_cleanup_errors=True) as scratch:
        monkeypatch.setenv("TMPDIR", scratch)
        monkeypatch.setenv(processes.MARK, scratch)
        monkeypatch.setattr(tempfile, "tempdir", scratch)
        yield
        processes.end_marked_processes(scratch)


@pytest.fixture
def program(own_tmpdir):
    """The program, in an empty folder."""
    return Program(Path(tempfile.mkdtemp()))


def pytest_unconfigure(config):
    """Prints the last line. It counts each test of a C program, and a test's subtests as one."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if hasattr(config, "workerinput") or not reporter or not reporter.stats:
        return
    failed = {report.nodeid for kind in ("failed", "error") for report in reporter.getreports(kind)}
    passed = {
        report.nodeid: dict(report.user_properties).get("tests", 1)
        for report in reporter.getreports("passed")
        if report.nodeid not in failed
    }
    reporter.write_line(f"{sum(passed.values())} passed, {len(failed)} failed")
