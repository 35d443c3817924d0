"""Runs small callers of the shared library, and looks at what they leave."""

from pathlib import Path

from support.linking import link


def test_each_open_column_has_its_own_folder_and_answers_each_signal(program):
    program.succeed("", program=link(Path(__file__).with_name("columns.c"), program.folder))
    times = program.folder.glob("*/Last/timeinfo.txt")
    steps = {path.parts[-3]: int(path.read_text().split()[-1]) for path in times}
    assert steps == {"a": 2, "b": 3, "c": 2, "d": 3}


def test_a_caller_needs_no_mpi_and_survives_null(program):
    caller = link(Path(__file__).with_name("plain.c"), program.folder, "cc")
    assert program.succeed("", program=caller) == ""
    assert not (program.folder / "output").exists()
