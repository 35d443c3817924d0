"""What release 0.1 wrote still resumes and reads, and a program built for it still runs."""

import numpy as np
import pytest

from support.linking import link
from support.program import dense_frames, snapshot
from support.releases import RELEASE, unpack


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-5 * np.abs(expected).max())


def as_array(program, path):
    program.succeed(f"convert {path} {path}.npy")
    return np.load(f"{path}.npy")


def test_the_lca_resumes_in_its_own_blocks_and_continues_its_output(program):
    folder, finished = unpack(program, "lca")
    log = program.succeed("blocks.ini -p net.params -t 1 -r", ranks=2, folder=folder)
    assert "Resuming at t = 6" in log
    assert log.count("Changed since") == log.count("column.stopTime was 6, and is 12") == 1
    program.succeed("merge output merged", folder=folder)
    for name in ("Input.pvp", "Error.pvp", "V1.pvp", "Echo.pvp", "V1ToError.pvp"):
        assert_close(*(as_array(program, run / "merged" / name) for run in (folder, finished)))


@pytest.mark.parametrize("ranks", [1, 5])
def test_the_lca_resumes_in_one_block(program, ranks):
    folder, finished = unpack(program, "lca")
    earlier = snapshot(folder / "output")
    program.succeed(f"-p net.params -t 1 -r -rows {ranks}", ranks=ranks, folder=folder)
    for name in ("Input.pvp", "Error.pvp", "Echo.pvp"):
        steps_7_to_12 = dense_frames(finished / "merged" / name)[-6 * 4 :]
        assert_close(dense_frames(folder / "output" / name), steps_7_to_12)
    assert earlier.items() <= snapshot(folder / "output").items()


@pytest.mark.parametrize(("ranks", "flags"), [(1, ""), (2, "-rows 2"), (3, "-planes 3")])
def test_the_training_resumes(program, ranks, flags):
    folder, finished = unpack(program, "training")
    program.succeed(f"-p net.params -t 1 -r {flags}", ranks=ranks, folder=folder)
    exported = sorted(path.name for path in (finished / "output/weights").iterdir())
    assert len(exported) == 4
    for name in exported:
        assert_close(*(np.load(run / "output/weights" / name) for run in (folder, finished)))
    for name in ("training.csv", "validation.csv"):
        logs = (run / "output" / name for run in (folder, finished))
        assert_close(*(np.loadtxt(log, delimiter=",", skiprows=1) for log in logs))


def test_exported_weights_start_another_run(program):
    folder, _ = unpack(program, "training")
    flags = "--set column.stopTime=0"
    for conn in ("XToHidden", "HiddenToGuess"):
        flags += f" --set {conn}.initWeightsFile=output/weights/{conn}_W.npy"
        flags += f" --set {conn}.initBiasFile=output/weights/{conn}_bias.npy"
    program.refuse(f"-p net.params -t 1 {flags}", "also the output of Trainer", folder=folder)
    program.succeed(f"-p net.params -t 1 -o again {flags}", folder=folder)
    program.assert_same_files(*(snapshot(folder / run / "weights") for run in ("again", "output")))


def test_a_failed_export_leaves_the_final_checkpoint(program):
    folder, _ = unpack(program, "training")
    flags = "-p net.params -t 1 -r"
    in_the_way = "--set Trainer.exportWeightsDir=training.csv"
    program.refuse(f"{flags} {in_the_way}", "t = 12 is in the checkpoint", folder=folder)
    assert "Resuming at t = 12" in program.succeed(flags, folder=folder)


def test_the_tools_read_both_runs(program):
    folder, finished = unpack(program, "lca")
    in_blocks, merged = (finished / place / "Error.pvp" for place in ("output", "merged"))
    assert np.array_equal(as_array(program, in_blocks).ravel(), np.ravel(dense_frames(merged)))
    for checkpoint in (folder / "checkpoints/Checkpoint06", "training/output/Last"):
        assert "damaged" not in program.succeed(f"info {checkpoint}")
    for run, word in (("lca", "V1ToError"), ("training", "HiddenToGuess")):
        program.succeed(f"report {run}/output")
        assert word in (program.folder / run / "output/report.html").read_text()


def test_a_program_for_its_header_runs(program):
    caller = link(RELEASE / "caller.c", program.folder)
    assert program.succeed("", program=caller) == "t = 3: 93.5 183.5, weight 3, nx 2, arbors 1\n"
