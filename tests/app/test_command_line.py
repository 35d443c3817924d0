"""Flags, and the commands that only print."""

import os
import re

from support.program import ProgramTest, printed_settings, write_lca


class CommandLineTest(ProgramTest):
    def test_help_lists_flags_keys_and_commands(self):
        words = self.succeed("--help").split()
        for word in "-p -columns -rows -batchwidth --set NumRows plot describe".split():
            assert word in words
        assert "usage: hypercol describe" in self.succeed("describe --help")

    def test_version(self):
        assert re.search(r"^hypercol \d+\.\d+\S*\n$", self.succeed("--version"))

    def test_every_listed_type_is_described(self):
        types = [line.split()[0] for line in self.succeed("describe").splitlines()]
        assert "HyPerLCALayer" in types
        for name in types:
            assert f"## {name} (" in self.succeed(f"describe {name}")
        assert "timeConstantTau" in self.succeed("describe HyPerLCALayer")
        self.refuse("describe HyperLcaLayer", 'did you mean "HyPerLCALayer"?')

    def test_set_replaces_and_adds_parameters(self):
        write_lca(self)
        self.succeed(
            "-p lca.params -n --set V1.VThresh=0.25 --set V1.mirrorBCflag=true "
            "--set Input.batchMethod=byList --set 'Input.offsetAnchor=\"cc\"' "
            "--set Input.start_frame_index=[3,4]"
        )
        settings = printed_settings(self.folder / "output/pv.params")
        assert settings["V1.VThresh"] == "0.25"
        assert settings["V1.mirrorBCflag"] == "true"
        assert settings["Input.batchMethod"] == "byList"
        assert settings["Input.offsetAnchor"] == "cc"
        frames = settings["Input.start_frame_index"].strip("[]").split(",")
        assert [float(frame) for frame in frames] == [3, 4]

    def test_runs_without_mpiexec_share_no_temporary_folder(self):
        write_lca(self)
        scratch = self.folder / "tmp"
        scratch.mkdir()
        os.utime(scratch, (0, 0))
        self.succeed("-p lca.params -t 1", TMPDIR=str(scratch))
        assert scratch.stat().st_mtime == 0, "runs that start together would collide here"

    def test_mistakes_in_set(self):
        write_lca(self)
        self.refuse("-p lca.params --set VThresh=1", "Group.parameter=value")
        self.refuse("-p lca.params --set Inptu.nf=1", 'did you mean "Input"?')
        self.refuse("-p lca.params --set V1.VThresh=0,5", "--set V1.VThresh=0,5")
        self.refuse("-p lca.params --set V1.nf=4x", "--set V1.nf=4x")

    def test_mistakes_in_flags(self):
        write_lca(self)
        self.refuse("", "-p FILE")
        self.refuse("lca.params", "did you mean -p lca.params?")
        self.refuse("-p missing.params", "missing.params")
        self.refuse("-p lca.params --rows 1", 'did you mean "-rows"?')
        self.refuse("-p lca.params -rows", "needs a value")
        self.refuse("-p lca.params -t 0", "number of threads")
