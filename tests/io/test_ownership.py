"""A run owns its folders, and changes neither an input nor another run's record."""

import os
import shutil
import signal

import pytest

from support.checkpointing import FAULTY, TINY, TWO_BLOCKS, column, every, input_file
from support.jobs import Job
from support.program import printed_settings, snapshot

RUN = "-p net.params -t 1"
ENDLESS = column(stopTime="infinity") + " --set InputToV1.dWMax=0"
LOCK = "output/.hypercol-lock"
# It stops itself in a step, and so is alive without using a core.
HALT = {"FAULT_AT": "3", "FAULT_CALL": "pwrite", "FAULT_SIGNAL": str(int(signal.SIGSTOP))}


@pytest.fixture
def run(program):
    program.write("net.params", TINY)
    program.write("input.pvp", input_file())
    return program


def halted(run, flags="", path="InputToV1.pvp"):
    job = Job(f"{RUN} {flags}", 1, FAULTY, run.folder, FAULT_PATH=path, **HALT)
    job.wait_for("fault: ")
    return job


def test_a_second_live_run_is_refused_and_changes_nothing(run):
    with halted(run, every(1) + " -l log") as first:
        before = snapshot(run.folder)
        os.symlink("output", run.folder / "link")
        for flags in ("", "-r", "-c checkpoints/Checkpoint0", "-o link", "-l log"):
            run.refuse(f"{RUN} {every(1)} {flags}", f"another run (process {first.process.pid}")
        run.refuse(f"{RUN} {every(1)} -o other", "checkpoints is in use")
        assert snapshot(run.folder) == before
        first.process.send_signal(signal.SIGCONT)
        assert first.finish()[0] == 0
    assert not list(run.folder.rglob("*lock"))


def test_two_live_runs_do_not_share_a_log(run):
    with Job(f"{RUN} -l log", 1, FAULTY, run.folder, FAULT_PATH="InputToV1.pvp", **HALT) as first:
        first.wait_for("fault: ")
        before = (run.folder / "log").read_text()
        os.symlink("log", run.folder / "link")
        for flags in ("-l log", "-l link -r"):
            run.refuse(f"{RUN} -o other {flags}", "log is in use by another run")
        assert (run.folder / "log").read_text() == before != ""
    run.succeed(f"{RUN} -o other -l log")
    assert not list(run.folder.glob(".*lock"))


def test_neither_output_nor_log_goes_over_another_runs_record(run):
    run.succeed(RUN)
    before = snapshot(run.folder / "output")
    run.refuse(f"{RUN} -o output/Last", "output/Last is a checkpoint")
    run.refuse(f"{RUN} -o other -l output/norm_batchElement_0.txt", "the log would overwrite")
    assert snapshot(run.folder / "output") == before


def test_a_resume_flag_that_exists_keeps_its_content(run):
    run.succeed(RUN)
    run.succeed(f"{RUN} --resume-flag net.params")
    assert (run.folder / "net.params").read_text() == TINY


def test_a_second_sweep_leaves_the_finished_runs_of_a_live_one_alone(run):
    run.write("net.params", TINY + 'ParameterSweep "V1":VThresh = { 0.01; 0.05; 0.1; };')
    with halted(run, path="paramsweep_2/InputToV1.pvp"):
        before = snapshot(run.folder)
        run.refuse(RUN, "paramsweep_2 is in use")
        assert snapshot(run.folder) == before


def test_neither_a_killed_run_nor_a_copy_of_a_live_one_blocks_the_next(run):
    with halted(run, every(1)):
        shutil.copytree(run.folder / "output", run.folder / "copy")
        run.succeed(f"{RUN} -o copy")
    assert (run.folder / LOCK).exists()
    assert "Resuming" in run.succeed(f"{RUN} {every(1)} -r")


def move_to_another_host(lock):
    process, descriptor, *_ = lock.read_text().split()
    lock.write_text(f"{process} {descriptor} node7 its-boot 1\n")


def test_a_run_on_another_host_is_known_by_its_heartbeat(run):
    quiet = " --set V1.writeStep=-1 --set InputToV1.writeStep=-1 --set Norm.textOutputFlag=false"
    with Job(RUN + ENDLESS + quiet, 1, FAULTY, run.folder) as first:
        first.wait_for("t = ")
        move_to_another_host(run.folder / LOCK)
        run.refuse(RUN, "on node7")
        first.process.send_signal(signal.SIGSTOP)
        run.succeed(RUN + column(lastCheckpointDir="mine"))
        run.write(LOCK, "a third run's")
        first.process.send_signal(signal.SIGCONT)
        status, log = first.finish()
    assert status == 1
    assert "another run has taken over" in log
    assert (run.folder / LOCK).read_text() == "a third run's"


@pytest.mark.parametrize("name", ["list.txt", "a.pgm", "link", "hard", "module.lua", "run.cfg"])
@pytest.mark.parametrize("flags", ["", "-n"])
def test_the_log_replaces_no_input(program, name, flags):
    picture = program.write("a.pgm", "P5 2 2 255 abcd")
    os.symlink(picture, program.folder / "link")
    os.link(program.write("list.txt", "a.pgm\n"), program.folder / "hard")
    program.write("module.lua", "return {}")
    program.write("run.cfg", "ParamsFile:net.params")
    program.write(
        "net.params",
        'HyPerCol "column" = { nx = 2; ny = 2; stopTime = 2; };'
        'ImageLayer "Input" = { nf = 1; inputPath = "list.txt"; displayPeriod = 1; };',
    )
    before = snapshot(program.folder)
    program.refuse(f"run.cfg -t 1 -l {name} {flags}", "would overwrite", "give -l another name")
    assert snapshot(program.folder) == before


def test_a_fresh_run_replaces_its_log_and_a_resumed_one_continues_it(run):
    log = run.write("log", "old\n")
    run.succeed(f"{RUN} -l log")
    first = log.read_text()
    run.succeed(f"{RUN} -l log -r {column(stopTime=6)}")
    assert "old" not in first.split()
    assert log.read_text().startswith(first)
    assert "Finished at t = 6" in log.read_text()


def test_the_log_is_no_output_file(run):
    (run.folder / "output").mkdir()
    run.refuse(f"{RUN} -l output/norm_batchElement_0.txt", "also the output of Norm")


def test_initial_weights_are_not_overwritten(run):
    run.succeed(RUN)
    before = snapshot(run.folder)
    flags = "--set InputToV1.initWeightsFile=output/InputToV1.pvp"
    run.refuse(f"{RUN} {flags}", "also the output of InputToV1")
    assert snapshot(run.folder) == before


@pytest.mark.parametrize("name", ["pv.params", "pv.params.lua"])
def test_params_in_the_place_of_the_printed_ones_stay(run, name):
    run.succeed(f"{RUN} -o .")
    before = (run.folder / name).read_bytes()
    assert "is an input" in run.succeed(f"-p {name} -t 1 --set V1.VThresh=3")
    assert (run.folder / name).read_bytes() == before
    assert printed_settings(run.folder / "pv.params.in-effect")["V1.VThresh"] == "3"


def test_a_dry_run_leaves_a_runs_record_alone(run):
    for features in (5, 6):
        run.succeed(f"{RUN} -n --set V1.nf={features}")
        assert printed_settings(run.folder / "output/pv.params")["V1.nf"] == str(features)
    run.succeed(RUN)
    before = snapshot(run.folder)
    assert "output/pv.params.dry-run" in run.succeed(f"{RUN} -n --set V1.nf=7")
    assert before.items() <= snapshot(run.folder).items()


@pytest.mark.parametrize("periodic", ["", every(2)])
def test_printed_params_run_again_in_another_folder(run, periodic):
    run.succeed(RUN + periodic)
    before = snapshot(run.folder)
    again = "-p output/pv.params -t 1 -o other --set V1.VThresh=0.3"
    assert "belongs to another run" in run.succeed(again + column(stopTime=2))
    assert "Resuming at t = 2 from other/" in run.succeed(f"{again} -r")
    branch = "-p output/pv.params -t 1 -o other/branch -r"
    for step in (4, 5):
        assert f"Resuming at t = {step}" in run.succeed(branch + column(stopTime=step + 1))
    after = snapshot(run.folder)
    assert {name: after[name] for name in after if not name.startswith("other/")} == before


@pytest.mark.parametrize("flags", ["-s 87654321", "-r" + column(stopTime=6)])
def test_a_backup_of_hard_links_stays_as_it_was(run, flags):
    run.succeed(f"{RUN} --mllog -l log")
    os.rename(run.folder / "log", run.folder / "output/log")
    shutil.copytree(run.folder / "output", run.folder / "backup", copy_function=os.link)
    before = snapshot(run.folder / "backup")
    run.succeed(f"{RUN} --mllog -l output/log {flags}")
    assert snapshot(run.folder / "backup") == before


def test_a_symbolic_link_is_followed_unless_it_leads_to_another_run(run):
    run.succeed(RUN)
    before = snapshot(run.folder / "output")
    link = run.folder / "other/V1.pvp"
    link.parent.mkdir()
    link.symlink_to("../output/V1.pvp")
    run.refuse(f"{RUN} -o other", "a link into another run's output")
    link.unlink()
    link.symlink_to(run.write("large-disk/V1.pvp", ""))
    run.succeed(f"{RUN} -o other")
    assert (run.folder / "large-disk/V1.pvp").read_bytes() == before["V1.pvp"]
    assert snapshot(run.folder / "output") == before


def test_a_fresh_run_says_that_it_empties_output(run):
    assert "emptied" not in run.succeed(RUN)
    assert "output files in output are emptied" in run.succeed(RUN)


def test_output_of_another_layout_is_moved_away(run):
    run.write("blocks.cfg", TWO_BLOCKS.config)
    output = run.folder / "output"
    run.succeed(RUN)
    single = (output / "V1.pvp").read_bytes()
    assert "moved to output/earlier-layout-1" in run.succeed(f"blocks.cfg {RUN}", ranks=2)
    assert [path.name for path in output.iterdir() if path.is_file()] == []
    assert (output / "earlier-layout-1/V1.pvp").read_bytes() == single
    taken = "--set InputToV1.initWeightsFile=output/block_col0row0elem0/InputToV1.pvp"
    run.refuse(f"{RUN} {taken}", "moves away")
    run.succeed(RUN)
    assert not list(output.glob("block_*"))
    assert len(list(output.glob("earlier-layout-2/block_*"))) == 2
