"""`make install`, and programs that are built against the installed library alone."""

import os
import re
import shlex
import shutil
import subprocess
import tarfile

from pytest import approx

from support.program import (
    BUILD,
    ROOT,
    TIMEOUT,
    ProgramTest,
    dense_frames,
    snapshot,
    write_lca,
)

MPICC = os.environ.get("MPICC", "mpicc")
STRICT = "-Wall -Wextra -Werror -pedantic"
MAKE = ["make", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}"]


class InstallTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "my software"

    def call(self, *words):
        environment = {**os.environ, "PKG_CONFIG_PATH": str(self.prefix / "lib/pkgconfig")}
        environment.pop("MAKEFLAGS", None)
        result = subprocess.run(
            words,
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            check=False,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def install(self):
        self.call(*MAKE, "install", f"PREFIX={self.prefix}")

    def build(self, source, static=False):
        flags = shlex.split(
            self.call("pkg-config", "--cflags", "--libs", *["--static"] * static, "hypercol")
        )
        flags = ["-l:libhypercol.a" if static and flag == "-lhypercol" else flag for flag in flags]
        self.call(MPICC, "-std=c99", *STRICT.split(), ROOT / source, *flags, "-lm", "-o", "program")
        return self.folder / "program"

    def test_installing_builds_nothing_again_whatever_the_flags(self):
        said = self.call(*MAKE, "-n", "install", "CFLAGS=-O0")
        assert "install -m" in said
        assert "-O0" not in said

    def test_destdir_exports_and_uninstall(self):
        stage = self.folder / "stage"
        self.call(*MAKE, "install", f"DESTDIR={stage}", "PREFIX=/opt/hc")
        root = stage / "opt/hc"
        assert "libdir=/opt/hc/lib\n" in (root / "lib/pkgconfig/hypercol.pc").read_text()
        assert "hypercol" in self.succeed("--version", program=root / "bin/hypercol")
        library = root / "lib/libhypercol.so"
        assert "[libhypercol.so.0]" in self.call("readelf", "-d", library)
        symbols = self.call("nm", "-D", "--defined-only", library)
        header = (root / "include/hypercol.h").read_text()
        declared = re.findall(r"^(?!typedef).*?\b(hypercol_\w+)\(", header, re.M)
        assert set(re.findall(r" [^A] (\w+)", symbols)) == set(declared)
        wanted = set(re.findall(r" U (\w+)", self.call("nm", "-D", library)))
        assert not wanted & {"exit", "abort", "MPI_Abort", "MPI_Init_thread", "MPI_Finalize"}
        self.call(*MAKE, "uninstall", f"DESTDIR={stage}", "PREFIX=/opt/hc")
        assert [path for path in stage.rglob("*") if not path.is_dir()] == []

    def test_man_page_and_completion_follow_the_help(self):
        self.install()
        page = (self.prefix / "share/man/man1/hypercol.1").read_text().replace("\\-", "-")
        for words in (".SS check", ".SS throughput", "--max-time TIME", "--sort-by FILE"):
            assert words in page
        script = self.prefix / "share/bash-completion/completions/hypercol"
        ask = '. "$0"; COMP_WORDS=(hypercol "$@"); COMP_CWORD=$#; _hypercol; echo "${COMPREPLY[@]}"'
        for line, offered in [
            ("re", "report release"),
            ("-p x --ma", "--max-time"),
            ("plot --s", "--slice --sort-by"),
            ("new lca --i", "--images"),
            ("describe HyPerLC", "HyPerLCALayer"),
            ("info out", ""),
        ]:
            assert self.call("bash", "-c", ask, script, *line.split()).strip() == offered

    def test_the_tarball_holds_the_sources(self):
        if not (ROOT / ".git").exists() and not (ROOT / "MANIFEST").exists():
            self.skipTest("this copy of the sources has no list of its files")
        self.call(*MAKE[:3], "dist", f"BUILD={self.folder}")
        (tarball,) = self.folder.glob("hypercol-*.tar.gz")
        with tarfile.open(tarball) as archive:
            names = {name.partition("/")[2] for name in archive.getnames()}
        assert {"Makefile", "include/hypercol.h", "sandbox/lca/lca.params"} <= names
        assert not names & {"build", ".git"}

    def test_the_custom_layer_adapts_and_resumes_on_another_layout(self):
        self.install()
        program = self.build("sandbox/custom-layer/adapting.c")
        shutil.copy(ROOT / "sandbox/custom-layer/adapting.params", self.folder)
        self.succeed("adapting.params -t 2", program=program)
        frames = dense_frames(self.folder / "output/Eye.pvp")
        assert len(frames) == 41
        for step, frame in enumerate(frames[1:]):
            assert frame[37] == approx(0.25 + 0.75 * 0.8**step, abs=5e-7)
        self.succeed("adapting.params -o again --set column.stopTime=7", program=program)
        self.succeed("adapting.params -o again -r -rows 2", program=program, ranks=2)
        assert dense_frames(self.folder / "again/Eye.pvp") == frames
        self.refuse("adapting.params --set Eye.tau=0", "at least 1", program=program)

    def test_the_manuals_example(self):
        self.install()
        page = (ROOT / "docs/library.md").read_text()
        program = self.build(self.write("encode.c", re.search(r"```c\n(.*?)```", page, re.S)[1]))
        assert self.succeed("", program=program) == "2 4 6 8\n"

    def test_values_on_every_layout(self):
        self.install()
        program = self.build("tests/library/caller.c")
        self.write("blocks.ini", "NumRows = 2\nBatchWidth = 2\nCheckpointCellNumRows = 1\n")
        for ranks, flags in [(1, "-t 2"), (4, "-rows 2 -columns 2"), (4, "blocks.ini")]:
            self.succeed(f"values {flags} -o output{len(flags)}", program=program, ranks=ranks)

    def test_pieces_and_a_resume_give_the_programs_own_files(self):
        self.install()
        program = self.build("tests/library/caller.c", static=True)
        write_lca(self)
        self.succeed("-p lca.params -o whole --set column.lastCheckpointDir=")
        self.succeed("pieces", program=program)
        self.succeed("pieces -r", program=program)
        files = ["*.pvp", "Energy*", "Input.txt"]
        self.assert_same_files(
            snapshot(self.folder / "output", files), snapshot(self.folder / "whole", files)
        )

    def test_from_cpp_without_mpi_and_with_signals_on_request(self):
        self.install()
        flags = shlex.split(self.call("pkg-config", "--cflags", "--libs", "hypercol"))
        compiler = MPICC.replace("mpicc", "mpicxx")
        if not shutil.which("g++") and not shutil.which("c++"):
            self.skipTest("there is no C++ compiler")
        source = ROOT / "tests/library/caller.c"
        self.call(compiler, "-Wall", "-Werror", "-x", "c++", source, *flags, "-o", "program")
        write_lca(self)
        printed = self.succeed("alone", program=self.folder / "program")
        assert printed == self.call("pkg-config", "--modversion", "hypercol")
        assert "time = 3\n" in (self.folder / "last/timeinfo.txt").read_text()
