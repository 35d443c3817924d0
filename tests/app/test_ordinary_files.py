"""The subcommands, on files as people have them."""

import numpy as np
import pytest
from PIL import Image

from support.program import LCA, write_lca
from support.pvp_files import layer, weights

LOG = "step,loss,mae\n1,0.5,2e-05\n1000,1.234,nan\n"


@pytest.mark.parametrize(
    "saved",
    [
        "sep=;\r\nstep;loss;mae\r\n1;0,5;2,00E-05\r\n1000;1,234;nan\r\n;;\r\n",
        "step\tloss\tmae\n1\t0.5\t2E-05\n1000\t1.234\tnan\n",
        '"step","loss","mae"\n"1","0,5","2E-05"\n"1000","1,234","nan"\n',
        "My run,,,\n,,,\nstep,loss,mae,\n1,0.5,2e-05,\n1000,1.234,nan,\n",
        'step,,loss,mae,remark\n1,,0.5,2e-05,"good, so far"\n1000,,1.234,nan,\n',
        "step,loss,mae,remark\n1,0.5,2e-05,\n1000,1.234,nan,diverged\n",
    ],
)
def test_a_log_that_a_spreadsheet_has_saved(program, saved):
    program.write("log.CSV", saved)
    program.succeed("convert log.CSV plain.Csv")
    assert (program.folder / "plain.Csv").read_text() == LOG


def test_a_quotient_that_a_spreadsheet_has_saved(program):
    program.write("q.txt", "Probe_name;time;index;ratio\nratio;2;0;0,25\n")
    program.succeed("convert q.txt q.csv")
    assert (program.folder / "q.csv").read_text() == "time,index,value\n2,0,0.25\n"


@pytest.mark.parametrize("saved", ['step,loss\n"1,000",5\n', "step;loss\n1;0,5\n1.000;0,25\n"])
def test_a_mark_that_may_group_thousands_is_refused(program, saved):
    program.write("log.csv", saved)
    program.refuse("convert log.csv plain.csv", "cannot tell whether the mark in 1")


def test_extensions_in_any_letter_case(program):
    program.write("a.PVP", layer((2, 1, 1), [[1, 2]]))
    program.succeed("convert a.PVP a.NPY")
    program.succeed("convert a.NPY b.Pvp")
    assert "equal values" in program.succeed("diff a.PVP b.Pvp")
    program.succeed("plot a.PVP -o a.PNG")
    assert Image.open(program.folder / "a.PNG").format == "PNG"
    write_lca(program)
    program.succeed("check lca.params --graph a.SVG")
    assert "<svg" in (program.folder / "a.SVG").read_text()


def test_convert_takes_axes_of_length_one_more_or_fewer(program):
    atoms = weights((2, 1, 1), [[1, 2], [3, 4]])
    program.write("like.pvp", atoms)
    for shape, flags, expected in [
        ((4,), "", layer((1, 1, 1), [[1]], [[2]], [[3]], [[4]])),
        ((2, 1, 2), "--weights", atoms),
        ((2, 2), "--like like.pvp", atoms),
        ((1, 1, 2, 1, 1, 2, 1, 1), "", atoms),
    ]:
        np.save(program.folder / "a.npy", np.arange(1, 5).reshape(shape))
        program.succeed(f"convert a.npy a.pvp --force {flags}")
        assert (program.folder / "a.pvp").read_bytes() == expected


@pytest.mark.parametrize("others", [2, 30])
def test_new_names_the_files_that_it_leaves_out(program, others):
    program.write("pictures/a.PPM", b"P6 1 1 255\n123")
    names = [".hidden.png", *(f"IMG_{number}.HEIC" for number in range(others))]
    for name in names:
        program.write(f"pictures/{name}", "")
    said = program.succeed("new lca --images pictures project")
    if others == 30:
        assert "11 more files; project/left-out.txt" in said
        said = (program.folder / "project/left-out.txt").read_text()
    assert [name for name in names if f"pictures/{name} is " not in said] == []


def test_each_run_of_a_sweep_gets_a_report(program):
    write_lca(program, LCA + 'ParameterSweep "V1":VThresh = { 0.1; 0.2; };')
    program.succeed("-p lca.params -t 1 --set column.stopTime=1")
    program.succeed("report output")
    for run in ("paramsweep_0", "paramsweep_1"):
        assert (
            f"<h1>output/{run}</h1>" in (program.folder / f"output/{run}/report.html").read_text()
        )
    program.refuse("report output -o one.html", "2 runs", "output/paramsweep_0")
