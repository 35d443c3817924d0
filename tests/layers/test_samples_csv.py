"""CsvLayer: tables as spreadsheets and pandas save them, by row and by file name."""

import numpy as np
import pytest

from support.array_files import column, save, shown, source

PIXEL = (1, 1, 1)
NAMED = 'columns = "mass, age";'
BY_NAME = f'{NAMED} nameColumn = "file"; sameSamplesAs = "x";'
TABLES = [
    ("1.5,30\n-2,41\n", ""),
    ("mass\tage\n1.5\t30\n-2e0\t41", ""),
    ('\ufeff,age,note,mass\r\n0,30,"a, ""b""\r\nc",1.5\r\n,,,\r\n1, 41 ,,"-2"\r\n\r\n', NAMED),
    ("Study 7, second wave\n\nAGE;Mass;\n30;1.5;\n41;-2;\n", NAMED),
    ("sep=;\rmass;age\r1,5;30\r-2,0;41\r", f"{NAMED} decimalComma = true;"),
    ("file,mass,age\nb,-2,41\nc,NA,\na.npy,1.5,30\n", BY_NAME),
    ("file,mass,age\nother/a,0,0\nC:\\data\\scans\\a.npy,1.5,30\nscans/b,-2,41\n", BY_NAME),
]


def run_with(program, tables):
    for name in "ab":
        save(program.folder / f"scans/{name}.npy", np.zeros(1))
    layers = [source("x", "scans", "nf = 1;")]
    for i, (text, settings) in enumerate(tables):
        program.write(f"{i}.csv", text)
        layers.append(source(f"y{i}", f"{i}.csv", f"nf = 2; broadcastFlag = true; {settings}"))
    return column(program, PIXEL, *layers, steps=2)


def test_every_form_gives_the_same_labels(program):
    classes = ("a,b\ndog,cat\nbig bird,dog\n", 'classNames = "cat, dog, big bird";')
    program.succeed(run_with(program, [*TABLES, classes]))
    for i, table in enumerate(TABLES):
        assert shown(program, f"y{i}", (2,)).tolist() == [[1.5, 30], [-2, 41]], table
    assert shown(program, f"y{len(TABLES)}", (2,)).tolist() == [[1, 0], [2, 1]]


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        ("", "", "it is empty"),
        ("id,mass,age\n0,1,2\n", "", '3 columns ("id", "mass", "age"), but the layer takes 2'),
        ("kg,age\n1,2\n", NAMED, 'no column "mass"; line 1 has "kg", "age"'),
        ("mass,age,age\n1,2,3\n", NAMED, 'two columns "age"'),
        ("mass,age\n1,2\n3,\n", NAMED, 'line 3, column 2: "" is no finite number'),
        ("nan,1\n", "", '"nan" is no finite number'),
        ("mass,age\ncat,2\n", NAMED, "classNames"),
        ("a,b\ncat,cow\n", 'classNames = "cat, dog";', '"cow" is none of the classNames'),
        ("mass;age\n1,5;2\n", NAMED, "decimalComma = true"),
        ("mass;age\n1.234;2\n", f"{NAMED} decimalComma = true;", "thousands"),
        ("mass,age\n1,5,2\n", NAMED, "line 2 has 3 cells"),
        ('mass,age\n"1,2\n', NAMED, "line 2 opens a quote"),
        ("1,2\n", 'sameSamplesAs = "x";', "1 samples, but x (sameSamplesAs) has 2"),
        ("file,mass,age\na,1,2\nother/b,1,2\n", BY_NAME, "no row is for scans/b.npy"),
        ("file,mass,age\na,1,2\nb,1,2\na.npy,3,4\n", BY_NAME, "lines 2 and 4 are both for"),
        ("file,mass,age\na,1,2\n", 'nameColumn = "file";', "needs sameSamplesAs"),
    ],
)
def test_a_table_that_leaves_doubt_is_refused(program, text, settings, words):
    program.refuse(run_with(program, [(text, settings)]), "0.csv", words)
