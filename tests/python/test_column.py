"""hypercol.Column, and through it the C library's setup, groups, samples and watch."""

import gc
import os
import pickle
import signal
import threading
import time

import numpy as np
import pytest

import hypercol
from hypercol import Column
from support import pvp_files
from support.program import LCA, snapshot, write_lca
from support.training import regression

SOLVER = """
HyPerCol "column" = { nx = 16; ny = 12; nbatch = 2; stopTime = 100; randomSeed = 12345678; };
NpyLayer "Input" = { nf = 1; };
SparseCodeLayer "Code" = {
    nxScale = 0.5; nyScale = 0.5; nf = 16; phase = 1; lambda = 0.3;
    inputLayerName = "Input"; dictionaryConnName = "Atoms";
};
HyPerConn "Atoms" = {
    preLayerName = "Code"; postLayerName = "Input"; channelCode = -1; nxp = 6; nyp = 6;
    weightInitType = "GaussianRandomWeight"; normalizeMethod = "normalizeL2";
    plasticityFlag = false;
};
ColumnEnergyProbe "Energy" = {};
L1NormLCAProbe "Cost" = { targetLayer = "Code"; energyProbe = "Energy"; };
"""


def noise(*shape):
    return np.random.default_rng(1).normal(size=shape).astype(np.float32)


def test_steps_give_the_programs_values_and_write_nothing(program, capfd):
    write_lca(program)
    before = sorted(program.folder.rglob("*"))
    with Column("lca.params", set={"V1.VThresh": 0.5, "V1.AShift": 0.5}, threads=2) as column:
        assert (column.step(25), column.run(), column.step(), column.time) == (25, 15, 0, 40)
        assert list(column)[:3] == ["column", "Input", "Error"]
        assert column["V1"].type == "HyPerLCALayer"
        code, potential = column["V1"].activity, column["V1"].potential
        weights, energy = column["Dictionary"].weights, column["Energy"].values
    assert sorted(program.folder.rglob("*")) == before
    assert capfd.readouterr() == ("", "")
    assert (code.shape, weights.shape) == ((2, 1, 12, 16, 19), (1, 19, 1, 6, 6, 3))
    program.succeed("-p lca.params --set V1.VThresh=0.5 --set V1.AShift=0.5")
    assert np.array_equal(
        pvp_files.read_layer(program.folder / "last/V1_A.pvp").ravel(), code.ravel()
    )
    assert np.array_equal(
        pvp_files.read_layer(program.folder / "last/V1_V.pvp").ravel(), potential.ravel()
    )
    last_line = (program.folder / "output/Energy_batchElement_1.txt").read_text().split()[-1]
    assert energy[1] == pytest.approx(float(last_line), abs=1e-8)


def test_output_on_request_and_a_look_at_a_checkpoint(program):
    write_lca(program)
    with Column(LCA, output="results") as column:
        column.step(7)
        column["Dictionary"].params["dWMax"] = 0.25
        column.checkpoint()
        code = column["V1"].activity
    assert "= 0.25;" in (program.folder / "last/pv.params").read_text()
    files = snapshot(program.folder)
    assert "results/V1.pvp" in files
    for resume in (True, "last"):
        with Column(LCA, resume=resume) as column:
            assert column.time == 7
            assert np.array_equal(column["V1"].activity, code)
            column.run()
            with pytest.raises(hypercol.Error, match="write nothing"):
                column.checkpoint()
    assert snapshot(program.folder) == files


def test_a_potential_that_is_set_decides_the_next_step(program):
    write_lca(program)
    with Column(LCA, set={"V1.timeConstantTau": 1e30}) as column:
        column["V1"].potential = potential = noise(2, 12, 16, 19)
        column.step()
        assert np.allclose(column["V1"].activity[:, 0], np.maximum(potential - 0.4, 0), atol=1e-6)


@pytest.mark.parametrize("dtype", ["f4", ">f8", "u1", "i8", "f2", "?", "g"])
def test_samples_of_any_type_and_order(dtype):
    samples = np.asfortranarray(abs(3 * noise(5, 12, 16)).astype(dtype))
    with Column(SOLVER, samples={"Input": samples}) as column:
        column.step(3)
        assert np.array_equal(column["Input"].activity.squeeze(), samples[[4, 0]].astype("f4"))


@pytest.mark.parametrize("side", [16, 1024])
def test_samples_are_not_copied_and_can_be_replaced(side):
    samples, others = np.split(noise(8, side, side), 2)
    text = SOLVER.partition("SparseCodeLayer")[0]
    with Column(
        text, samples={"Input": others}, set={"column.nx": side, "column.ny": side}
    ) as column:
        column.set_samples("Input", samples)
        column.step()
        assert np.array_equal(column["Input"].activity.squeeze(), samples[:2])
        samples[2:] = 7
        column.step()
        assert np.all(column["Input"].activity == 7)
        column.set_samples("Input", others.astype(np.float64))
        gc.collect()
        column.step()
        assert np.array_equal(column["Input"].activity.squeeze(), others[:2])
        with pytest.raises(hypercol.Error, match="must have the shape"):
            column.set_samples("Input", others[:3])


def test_a_changed_lambda_gives_the_code_of_a_column_opened_with_it():
    samples = {"Input": noise(2, 12, 16)}
    changed = Column(SOLVER, samples=samples)
    opened = Column(SOLVER, samples=samples, set={"Code.lambda": 0.7})
    changed.step()
    changed["Code"].params["lambda"] = 0.7
    assert changed["Code"].params["lambda"] == pytest.approx(0.7)
    assert changed.step() == opened.step() == 1
    assert np.array_equal(changed["Code"].activity, opened["Code"].activity)
    assert np.array_equal(changed["Energy"].values, opened["Energy"].values)
    assert np.all(opened["Code"].gap <= 0.05)
    assert np.all(opened["Code"].energy > opened["Energy"].values)


@pytest.mark.parametrize(
    "change",
    ["V1.VThresh", "V1.AShift", "V1.VWidth", "V1.AMax", "V1.timeConstantTau", "Dictionary.dWMax"],
)
def test_a_change_before_the_first_step_is_as_good_as_a_setting(program, change):
    write_lca(program)
    text = LCA.replace("AMin = 0;", "").replace('"UniformRandomV"', '"ConstantV"; valueV = 0.5')
    group, name = change.split(".")
    changed, opened = Column(text), Column(text, set={change: 30 if "Tau" in name else 0.3})
    changed[group].params[name] = opened[group].params[name]
    for column in changed, opened:
        column["V1"].activity = 0
        column.step(12)
    assert np.array_equal(changed["V1"].activity, opened["V1"].activity)
    assert np.array_equal(changed["Energy"].values, opened["Energy"].values)


def test_a_change_that_a_follower_refuses_is_undone(program):
    write_lca(program)
    follower = """DependentFirmThresholdCostLayer "Firm" = {
        nxScale = 0.5; nyScale = 0.5; nf = 19; phase = 3; originalLayerName = "V1"; };"""
    column = Column(LCA + follower, set={"V1.AShift": 0})
    column["V1"].params["VThresh"] = 0.25
    with pytest.raises(hypercol.Error, match="firm threshold"):
        column["V1"].params["AShift"] = 0.25
    assert (column["V1"].params["AShift"], column["Firm"].params["VThresh"]) == (0, 0.25)


def test_training_from_memory_is_training_from_files(program):
    network = regression(steps=6)
    for name, (shape, values) in network.arrays.items():
        np.save(name, np.reshape(values, shape).astype("f4"))
    program.write("net.params", network.text())
    arrays = {
        "samples": {name: np.load(f"{name}.npy") for name in ("input", "target")},
        "validation": {name: np.load(f"{name}Validation.npy") for name in ("input", "target")},
    }
    with Column("net.params", **arrays) as column:
        column.run()
        assert not os.path.exists("output")
        program.succeed("-p net.params")
        logged = np.genfromtxt("output/training.csv", delimiter=",", names=True)
        assert column["trainer"].loss == pytest.approx(logged["loss"][-1], rel=1e-8)
        for file in network.parameters():
            group, name = file.rsplit("_", 1)
            learned, exported = column[group].learned, np.load(f"output/weights/{file}.npy")
            assert np.array_equal(learned[name], exported)
            learned[name] = -exported
            assert np.array_equal(learned[name], -exported)


def test_a_trainer_that_keeps_its_best_weights_writes_nothing():
    network = regression(steps=6, keepBest=True)
    for name, (shape, values) in network.arrays.items():
        np.save(name, np.reshape(values, shape).astype("f4"))
    before = sorted(os.listdir())
    with Column(network.text()) as column:
        assert column.run() == 6
    assert sorted(os.listdir()) == before


def test_mistakes_are_exceptions():
    column = Column(SOLVER, samples={"Input": noise(2, 12, 16)})
    code = column["Code"]
    for error, words, mistake in [
        (KeyError, 'mean "Code"', lambda: column["Cde"]),
        (TypeError, "string", lambda: column[3]),
        (ValueError, "no potential", lambda: code.potential),
        (ValueError, "not a connection", lambda: code.weights),
        (ValueError, "no measure", lambda: code.values),
        (KeyError, "bias", lambda: column["Atoms"].bias),
        (AttributeError, "activty", lambda: setattr(code, "activty", 0)),
        (ValueError, "shape", lambda: setattr(code, "activity", noise(2, 8, 6, 16))),
        (TypeError, "real", lambda: setattr(code, "activity", 1j)),
        (ValueError, "These can: lambda", lambda: code.params.__setitem__("nf", 3)),
        (ValueError, "above 0", lambda: code.params.__setitem__("lambda", float("nan"))),
        (ValueError, 'mean "lambda"', lambda: code.params["lamda"]),
        (ValueError, "-1 steps", lambda: column.step(-1)),
        (TypeError, "integer", lambda: column.step(1.5)),
        (TypeError, "pickled", lambda: pickle.dumps(column)),
        (ValueError, "missing.params", lambda: Column("missing.params")),
        (ValueError, "is needed", lambda: Column(SOLVER, samples={"Input": noise(2, 16, 12)})),
        (ValueError, "length 0", lambda: Column(SOLVER, samples={"Input": noise(0, 12, 16)})),
        (ValueError, "quotes", lambda: Column(SOLVER, set={"Input.inputPath": 'a"; nf = "'})),
        (TypeError, "mpi4py", lambda: Column(SOLVER, comm=0)),
        (ValueError, "closed", lambda: (column.close(), column.close(), code.activity)),
    ]:
        with pytest.raises(error, match=words):
            mistake()


def test_the_librarys_warnings_are_pythons():
    column = Column(SOLVER, samples={"Input": noise(2, 12, 16)}, set={"Code.maxIterations": 1})
    with pytest.warns(hypercol.LibraryWarning, match="raise maxIterations"):
        column.step()


@pytest.mark.parametrize(("batch", "threads"), [(1, 1), (1, 2), (2, 2)])
def test_ctrl_c_ends_an_endless_solve(batch, threads, capfd):
    endless = {"Code.tolerance": 0, "Code.maxIterations": 2**31 - 1, "Code.lambda": 1e-4}
    samples = noise(2, 12, 16)
    samples[0] *= batch == 1  # the first thread then has nothing to do
    column = Column(
        SOLVER,
        samples={"Input": samples},
        set={**endless, "column.nbatch": batch},
        threads=threads,
        progress=True,
    )
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()  # which needs the GIL
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        column.step(50)
    assert time.monotonic() - start < 5
    assert column.time == 1
    assert np.isnan(column["Code"].gap[-1])
    column["Code"].params["lambda"] = column["Code"].params["tolerance"] = 0.3
    assert column.step(2) == 2
    assert "2/2 steps" in capfd.readouterr().err


def test_ranks_of_mpi4py_get_the_values_of_one(program, python):
    write_lca(program)
    python(
        """
        import hypercol, numpy as np
        from mpi4py import MPI
        shared = hypercol.Column("lca.params", comm=MPI.COMM_WORLD, flags=["-rows", "2"], threads=1)
        alone = hypercol.Column("lca.params", threads=1)
        for column in shared, alone:
            column["V1"].potential = np.random.default_rng(1).random(column["V1"].shape)
            column.step(5)
        assert np.array_equal(shared["V1"].potential, alone["V1"].potential)
        assert np.allclose(shared["Energy"].values, alone["Energy"].values)
        MPI.Finalize()
        try:
            shared.step()
        except hypercol.Error:
            shared.close()
        else:
            raise AssertionError
        """,
        ranks=2,
    )


def test_the_process_is_left_as_it_was(program, python):
    write_lca(program)
    python("""
        import ctypes, locale, os, sys, numpy, hypercol
        def state():
            lines = [line for line in open("/proc/self/status") if line.startswith("SigIgn")]
            caught = [line for line in open("/proc/self/status") if line.startswith("SigCgt")]
            usual = int(caught[0].split()[1], 16) & 0x7FFFFFFF  # the C library takes some others
            return lines, usual, locale.setlocale(locale.LC_ALL), sys.float_info.min / 2
        before = state()
        column = hypercol.Column("lca.params", threads=2)
        column.run()
        assert state() == before and before[-1] > 0
        started = ctypes.c_int()
        hypercol._library.load().MPI_Initialized(ctypes.byref(started))
        assert not started.value and "sklearn" not in sys.modules
        if os.fork() == 0:
            os._exit(hypercol.Column("lca.params", threads=2).run())
        assert os.waitstatus_to_exitcode(os.wait()[1]) == 40
    """)


def test_a_lean_column_learns_the_same_and_refuses_what_it_does_not_keep():
    params = """
    HyPerCol "column" = { nx = 4; ny = 4; nbatch = 2; stopTime = 2; randomSeed = 12345678; };
    NpyLayer "X" = { nf = 2; };
    ActivationLayer "A" = { nf = 2; phase = 1; activation = "relu"; writeStep = -1; };
    ActivationLayer "B" = { nf = 2; phase = 2; normalization = "batch"; writeStep = -1; };
    ActivationLayer "C" = { nf = 2; phase = 3; };
    BackpropTrainer "Trainer" = { outputLayerName = "C"; targetLayerName = "X"; };
    """ + "".join(
        f'Conv3DConn "{ends}" = {{ channelCode = 0; nzp = 1; }};'
        for ends in ["XToA", "AToB", "BToC"]
    )
    samples = {"X": noise(2, 4, 4, 2)}
    with (
        Column(params, samples=samples) as full,
        Column(params, samples=samples, lean=True) as lean,
    ):
        assert full.run() == lean.run()
        assert np.array_equal(full["A"].activity, lean["A"].activity)
        assert np.array_equal(full["B"].potential, lean["B"].potential)
        for layer, field in ("A", "potential"), ("B", "activity"):
            with pytest.raises(hypercol.Error, match=f"does not keep its {field}"):
                getattr(lean[layer], field)
            with pytest.raises(hypercol.Error, match="lean"):
                setattr(lean[layer], field, 0)


def test_a_child_that_is_forked_during_a_call_is_told_so(python):
    python("""
        import os, threading, time, numpy as np, hypercol
        x = np.random.default_rng(0).normal(size=(1, 64, 64))
        slow = hypercol.SparseCoder(8, 8, 1, 1e-3, tolerance=0, max_iterations=10**9, threads=1)
        start = time.process_time()
        threading.Thread(target=slow.fit, args=[x], daemon=True).start()
        while time.process_time() < start + 0.3:  # until it is deep in the solve
            time.sleep(0.02)
        if os.fork() == 0:
            try:
                hypercol.SparseCoder(dictionary=np.eye(2)).transform([[3, 0]])
            except hypercol.Error as error:
                os._exit("forked during a call" not in str(error))
            os._exit(1)
        os._exit(os.waitstatus_to_exitcode(os.wait()[1]))
    """)
