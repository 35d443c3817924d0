"""pv.params and its Lua form are read back to the same values, whatever is in their strings."""

import os
import shlex

import pytest

NETWORK = """\
HyPerCol "c" = { nx = 1; ny = 1; stopTime = 1; randomSeed = 12345678; }; ANNLayer "A" = {};
"""


def groups(path):
    text = path.read_bytes()
    return text[text.index(b"\nHyPerCol ") :]


@pytest.mark.parametrize("form", ["pv.params", "pv.params.lua"])
@pytest.mark.parametrize(
    "name", [b'a "b"', b"a\\x41\\", b'a"\\x41\\', b"a\nb\r\nc\r", b"caf\xe9 \x01\t%s", b"]==] -- #"]
)
def test_any_path_is_read_back(program, name, form):
    folder = program.folder / os.fsdecode(name)
    program.write("a.params", NETWORK)
    program.succeed(f"-p a.params -n -o {shlex.quote(folder.name)}")
    first = groups(folder / "pv.params")
    (folder / form).rename(program.folder / form)
    (folder / "pv.params").unlink(missing_ok=True)
    result = program.start(f"-p {form} -n")
    if "has no Lua" in result.stdout:
        pytest.skip("built without Lua")
    assert result.returncode == 0, result.stdout
    assert groups(folder / "pv.params") == first


def test_printed_params_may_be_named_like_a_script(program):
    program.write("a.params", NETWORK)
    program.succeed("-p a.params -n --set c.printParamsFilename=model.lua")
    program.succeed("-p output/model.lua -n -o again")
    assert (program.folder / "again/model.lua").exists()


@pytest.mark.parametrize("string", [r'$"a\n"', r'$"a\x4"', r'$"a\x00"'])
def test_a_wrong_escape_is_refused(program, string):
    program.write("a.params", NETWORK.replace("nx = 1;", f"nx = 1; outputPath = {string};"))
    program.refuse("-p a.params -n", "a.params:1: ", r"\x01 to \xFF")
