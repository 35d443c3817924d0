"""Whatever ends a run leaves a checkpoint, and -r goes on with the run that was last started."""

import errno
import os
import re
import signal
import subprocess

import pytest

from support.checkpointing import (
    FAULTY,
    RICH,
    TINY,
    CheckpointTest,
    column,
    every,
    output_files,
    results,
    resumed_time,
)
from support.program import command, snapshot

IN_STEP_2 = {"call": "pwrite", "path": "output/InputToV1.pvp", "at": 3}
NEW_PROBE = 'L1NormProbe "New" = { targetLayer = "V1"; probeOutputFile = "new.txt"; };'


class Changes(CheckpointTest):
    params = TINY

    def test_a_group_of_another_type_is_named(self):
        self.finish(self.folder, "")
        params = self.folder / "net.params"
        params.write_text(params.read_text().replace("L2Norm", "L1Norm"))
        log = self.finish(self.folder, "-r")
        assert "Norm was of type L2NormProbe, and is of type L1NormProbe" in log

    def test_output_that_is_turned_on_keeps_to_its_step(self):
        self.finish(self.folder, "")
        self.finish(self.folder, "-r --set Input.writeStep=3" + column(stopTime=10))
        info = " ".join(self.succeed("info output/Input.pvp").split())
        assert "frames 2 first_time 6 last_time 9 " in info

    def test_a_resume_that_fails_names_what_a_fresh_run_has_set_aside(self):
        self.finish(self.folder, every(2))
        self.finish(self.folder, every(2) + " -o other -s 23456789")
        result = self.attempt(self.folder, every(2) + " -r")
        self.assert_failed(result, "checkpoints aside in checkpoints/earlier-run-1")


class Ends(CheckpointTest):
    params = TINY

    def test_signals_that_would_be_fatal(self):
        expected = self.unbroken("")
        for name in ("SIGHUP", "SIGQUIT", "SIGPIPE", "SIGXCPU", "SIGALRM", "SIGPWR"):
            number, folder = getattr(signal, name), self.place("run")
            inherited = signal.signal(number, lambda *_: None)  # the default, in a child
            log = self.finish(folder, "", signal=int(number), **IN_STEP_2)
            signal.signal(number, inherited)
            assert f"Stopped by {name} at t = 2" in log
            assert self.recover(folder, "", 2) == 2
            self.assert_same_files(results(folder), expected)

    def test_a_hangup_that_nohup_ignores(self):
        inherited = signal.signal(signal.SIGHUP, signal.SIG_IGN)
        self.addCleanup(signal.signal, signal.SIGHUP, inherited)
        log = self.finish(self.folder, "", signal=int(signal.SIGHUP), **IN_STEP_2)
        assert "Finished at t = 4" in log

    def test_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        words = command(self.arguments(""), program=FAULTY)
        subprocess.run(words, cwd=self.folder, stdout=writer, stderr=writer, check=True)
        os.close(writer)
        self.recover(self.folder, "", 0)
        self.assert_same_files(results(self.folder), self.unbroken(""))

    def test_output_that_cannot_be_written(self):
        result = self.attempt(self.folder, "", errno=errno.EFBIG, lasts=1, **IN_STEP_2)
        self.assert_failed(
            result, "InputToV1.pvp", "t = 2 is in the checkpoint output/Last.rescued-1"
        )
        self.assert_failed(self.attempt(self.folder, "-r"), "Last.rescued-1, which -c takes")
        self.finish(self.folder, "-c output/Last.rescued-1")
        found, expected = results(self.folder), self.unbroken("")
        for name in ("V1.pvp", "norm_batchElement_0.txt", "Last/InputToV1_W.pvp"):
            assert found[name] == expected[name]
        assert len(found["InputToV1.pvp"]) * 5 == len(expected["InputToV1.pvp"]) * 4


class Resuming(CheckpointTest):
    def test_from_step_0(self):
        flags = every(6) + " --set V1.nf=64 --set V1.timeConstantTau=200"
        self.finish(self.folder, flags)
        expected = results(self.folder)
        self.finish(self.folder, f"{flags} -c checkpoints/Checkpoint00")
        self.assert_same_files(results(self.folder), expected)

    def test_on_the_branch_last_run(self):
        self.finish(self.folder, every(3))
        abandoned = snapshot(self.folder / "checkpoints/Checkpoint12")
        branch = every(3, checkpointIndexWidth=2) + " --set V1.VThresh=0.1"
        log = self.finish(self.folder, f"{branch} -c checkpoints/Checkpoint03 {column(stopTime=5)}")
        assert "V1.VThresh was 0.05, and is 0.1" in log
        assert resumed_time(self.finish(self.folder, f"{branch} -r")) == 5
        kept = snapshot(self.folder / "checkpoints/earlier-run-1/Checkpoint12")
        self.assert_same_files(kept, abandoned)

    def test_after_a_kill_on_a_branch_from_elsewhere(self):
        self.finish(self.folder, column(stopTime=3, lastCheckpointDir="third"))
        self.finish(self.folder, "-c third")
        kill = {"call": "pwrite", "path": "output/Echo.pvp", "at": 5, "signal": int(signal.SIGKILL)}
        assert self.attempt(self.folder, "-c third", **kill).returncode == -signal.SIGKILL
        assert self.recover(self.folder, "", 3) == 3

    def test_after_each_change_of_the_checkpoint_settings(self):
        elsewhere = every(5) + column(checkpointWriteDir="moved")
        self.finish(self.folder, column(stopTime=2))
        changes = (every(3), elsewhere, "", column(lastCheckpointDir="final"), every(3))
        for step, flags in zip(range(2, 12, 2), changes, strict=True):
            log = self.finish(self.folder, f"{flags} -r {column(stopTime=step + 2)}")
            assert resumed_time(log) == step
            assert re.search(r"Changed since the checkpoint: column.\w*heckpoint", log)
        whole = self.place("whole")
        self.finish(whole, "")
        self.assert_same_files(*(output_files(run / "output") for run in (self.folder, whole)))

    def test_twice_with_a_new_probe(self):
        self.finish(self.folder, every(4) + column(stopTime=4))
        self.write("net.params", RICH + NEW_PROBE)
        assert 'L1NormProbe "New" is new' in self.finish(self.folder, f"{every(4)} -r")
        expected = results(self.folder)
        for name in ("Checkpoint08", "Checkpoint4"):
            self.finish(self.folder, f"{every(4)} -c checkpoints/{name}")
            assert output_files(self.folder / "output").items() - expected.items() == set()

    def test_a_refusal_says_what_changed(self):
        self.finish(self.folder, "")
        self.assert_failed(self.attempt(self.folder, "-r --set V1.nf=4"), "V1.nf was 3, and is 4")


@pytest.mark.parametrize("flags", ["", every(2)])
def test_without_a_checkpoint_the_advice_spares_the_output(program, flags):
    program.write("net.params", 'HyPerCol "column" = { nx = 1; ny = 1; stopTime = 2; };')
    program.refuse(f"-p net.params -t 1 -r {flags}", "-c DIR", "empties the output", "-o DIR")
    assert [path.name for path in program.folder.iterdir()] == ["net.params"]
