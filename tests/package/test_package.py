"""The Python package as users install it. `make test-package` builds the wheel and runs these."""

import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from support.program import BUILD, ROOT, snapshot, write_lca

# What the manylinux policy lets a wheel take from the system.
SYSTEM = re.compile(r"(ld-linux.*|lib(c|m|z|dl|rt|pthread|gcc_s))\.so")
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


def run(*words, check=True, **options):
    result = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    assert (result.returncode == 0) == check, result.stdout + result.stderr
    return result.stdout + result.stderr


def environment_with(package, folder, **variables):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    install = [*PIP, "--python", folder / "bin/python", "install", package]
    run(*install, cwd=folder, env={**os.environ, **variables})
    return folder


def site(environment):
    return next(environment.glob("lib/python*/site-packages"))


def written(program, folder, /, **options):
    write_lca(program)
    program.succeed(f"-p lca.params -o {folder}", **options)
    return snapshot(program.folder / folder, ["*.pvp", "Energy*"])


@pytest.fixture(scope="module")
def wheel():
    (path,) = BUILD.glob("wheel/*manylinux*.whl")
    return path


@pytest.fixture(scope="module")
def clean(wheel, tmp_path_factory):
    """A new environment with the wheel, and whatever that requires."""
    return environment_with(wheel, tmp_path_factory.mktemp("clean wheel"))


@pytest.fixture(scope="module")
def unpacked(wheel, tmp_path_factory):
    """The wheel alone, for the PYTHONPATH of an interpreter that has other packages."""
    folder = tmp_path_factory.mktemp("unpacked")
    run(*PIP, "install", "--no-deps", "--target", folder, wheel)
    return str(folder)


def test_the_wheel_runs_the_readme_with_nothing_on_the_path(clean, program):
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
    script = example + "print(codes.shape, 0 < np.count_nonzero(codes) < codes.size / 2)"
    said = run(clean / "bin/python", "-c", script, cwd=program.folder, env={"PATH": ""})
    assert said.endswith("(8, 16, 16, 64) True\n")


def test_the_wheel_needs_only_numpy_and_the_c_library(clean):
    installed = {path.name.split("-")[0] for path in site(clean).glob("*.dist-info")}
    assert installed == {"hypercol", "numpy"}
    needed = re.findall(r"=> (.*?)(?: \(|$)", run("ldd", site(clean) / "hypercol/hypercol"), re.M)
    outside = [Path(path).name for path in needed if not path.startswith(str(clean))]
    assert "libc.so.6" in outside
    assert [name for name in outside if not SYSTEM.match(name)] == []


def test_there_is_one_version(clean, wheel):
    version = wheel.name.split("-")[1]
    assert run(clean / "bin/hypercol", "--version") == f"hypercol {version} without MPI\n"
    script = "import hypercol; print(hypercol.__version__)"
    assert run(clean / "bin/python", "-c", script) == f"{version}\n"


def test_the_wheels_command_writes_the_bytes_of_the_program(clean, program):
    found = written(program, "wheel", program=clean / "bin/hypercol", PATH="")
    program.assert_same_files(found, written(program, "make"))


def test_the_wheel_refuses_to_run_as_several_copies(clean, program):
    write_lca(program)
    column = "-c \"import hypercol; hypercol.Column('lca.params', output=True).run()\""
    for name, arguments in ("hypercol", "-p lca.params"), ("python", column):
        result = program.start(arguments, ranks=2, program=clean / "bin" / name)
        assert result.returncode != 0
        assert "built without MPI. For several ranks, install Open MPI" in result.stdout
        assert not (program.folder / "output").exists()


def test_the_wheel_refuses_a_communicator(unpacked, program):
    write_lca(program)
    script = "import hypercol, mpi4py.MPI as m; hypercol.Column('lca.params', comm=m.COMM_WORLD)"
    result = program.start(f'-c "{script}"', program=sys.executable, PYTHONPATH=unpacked)
    assert "Error: a communicator is given. This hypercol is built without MPI" in result.stdout


def test_the_wheel_shares_a_process_with_pytorch(unpacked, program):
    interpreter = os.environ.get("TORCH_PYTHON") or pytest.skip("TORCH_PYTHON is not set")
    program.write(
        "turns.py",
        """import sys, zlib
def hypercol():
    import hypercol, numpy
    images = numpy.random.default_rng(0).normal(size=(4, 32, 32))
    coder = hypercol.SparseCoder(n_atoms=32, patch=8, n_steps=2, random_state=0, threads=2)
    print(zlib.crc32(coder.fit_transform(images)))
def torch():
    import torch
    torch.set_num_threads(2)
    assert (torch.ones(500, 500) @ torch.ones(500, 500) + 1).eq(501).all()
for name in sys.argv[1:] * 2:
    globals()[name]()
""",
    )
    said = [
        program.succeed(f"turns.py {order}", program=interpreter, PYTHONPATH=unpacked)
        for order in ("hypercol", "hypercol torch", "torch hypercol")
    ]
    assert said[0] == said[1] == said[2]


def test_a_build_from_source_uses_mpi_and_leaves_the_checkout_clean(program):
    files = ["git", "ls-files", "--others", "--modified", "--directory"]
    before = run(*files, cwd=ROOT)
    # The objects of `make` are taken as they are, to save compiling them again.
    build = os.path.relpath(BUILD, ROOT)
    environment = environment_with(ROOT, program.folder / "venv", HYPERCOL_BUILD=build)
    assert run(*files, cwd=ROOT) == before
    found = written(program, "pip", ranks=2, program=environment / "bin/hypercol")
    program.assert_same_files(found, written(program, "make", ranks=2))


def test_the_sdist_is_whole_and_says_what_a_build_lacks(program):
    run(BUILD / "wheel-tools/bin/hatchling", "build", "-t", "sdist", "-d", program.folder, cwd=ROOT)
    (sdist,) = program.folder.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    assert set(run("git", "ls-files", "-z", cwd=ROOT).split("\0")[:-1]) - packed == set()

    program.write("jansson.h", "#error absent\n")
    variables = {"HYPERCOL_BUILD": "", "MPICC": "none", "CPPFLAGS": f"-I{program.folder}"}
    said = run(*PIP, "wheel", sdist, check=False, cwd=program.folder, env=os.environ | variables)
    assert re.search(r"please install:\s+Jansson with its headers \(libjansson-dev\)\s+docs/", said)
