"""hypercol.SparseCoder, and through it the C library's encoder."""

import io
import os
import pickle
import signal
import threading
import time
import warnings

import numpy as np
import pytest
from PIL import Image
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import hypercol
from hypercol import SparseCoder


def noise(*shape, seed=1):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def unit(atoms):
    norms = np.linalg.norm(atoms.reshape(len(atoms), -1), axis=1)
    return (atoms.T / norms).T


ATOMS = unit(noise(6, 4, 4, 2, seed=2))


@pytest.mark.parametrize(
    ("samples", "atoms", "settings", "flags"),
    [
        ((300, 10), (14, 10), {"signed": True}, "--signed"),
        ((3, 13, 10), (6, 5, 4), {"stride": 2}, "--stride 2"),
        ((3, 8, 9, 2), (6, 4, 4, 2), {"stride": (1, 2), "standardize": True, "local_mean": 2},
         "--stride 1,2 --standardize --local-mean 2"),
        ((2, 5, 6, 8, 1), (5, 4, 4, 4, 1), {"stride": 2}, "--stride 2"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("is_masked", [False, True])
def test_the_commands_bytes(program, samples, atoms, settings, flags, is_masked):
    x, atoms = 2 * noise(*samples) + 1, unit(noise(*atoms, seed=2))
    mask = noise(*samples, seed=3) > -1 if is_masked else None
    np.save("atoms.npy", atoms)
    if is_masked:
        x[~mask] = np.nan
        np.save("mask.npy", mask.astype("u1"))
        flags += " --mask mask.npy"
    np.save("x.npy", x)
    program.succeed(f"encode atoms.npy x.npy --lambda 0.4 -o a.npy --reconstruct r.npy {flags}")
    coder = SparseCoder(dictionary=atoms, alpha=0.4, **settings)
    codes, expected = coder.transform(np.asfortranarray(x, ">f8"), mask=mask), np.load("r.npy")
    assert np.array_equal(codes, np.load("a.npy"))
    assert np.array_equal(coder.reconstruct(x, mask), expected)
    assert np.array_equal(coder.inverse_transform(codes), expected)
    assert np.array_equal(coder.inverse_transform((codes * 1).copy()[::-1]), expected[::-1])
    assert np.array_equal(coder.inverse_transform(np.load("a.npy"), like=x, mask=mask), expected)
    sparse = coder.set_params(output="sparse", threads=1).transform(x, mask)
    assert np.array_equal(sparse.toarray(), codes.reshape(len(x), -1))
    assert np.array_equal(coder.inverse_transform(sparse), expected)


def test_pooling_shifts_and_score(program):
    x = noise(3, 12, 8, 2)
    np.save("atoms.npy", ATOMS)
    np.save("x.npy", x)
    flags = "--lambda 1 --stride 2 --pool max --grid 2 --shifts 3"
    program.succeed(f"encode atoms.npy x.npy -o a.npy --reconstruct r.npy {flags}")
    coder = SparseCoder(dictionary=ATOMS, stride=2)
    assert np.array_equal(coder.reconstruct(x, shifts=3), np.load("r.npy"))
    energy = np.sum((x - coder.reconstruct(x)) ** 2) / 2 + coder.transform(x).sum()
    assert coder.score(x) == pytest.approx(-energy / 3, rel=1e-5)
    pooled = coder.set_params(pool="max", grid=2).transform(x)
    assert np.array_equal(pooled, np.load("a.npy").reshape(3, -1))


@pytest.mark.parametrize(("patch", "stride"), [(None, 1), (4, 2), (4, 1), ((3, 3, 3), 2)])
def test_learning_finds_the_atoms_that_made_the_data(patch, stride):
    axes = 0 if patch is None else np.size(patch) if np.size(patch) > 1 else 2
    atoms = unit(noise(4, *np.broadcast_to(patch or 1, axes), 2 if axes else 16))
    shape = (64, *[6] * axes, 4) if axes else (1000, 4)
    codes = (noise(*shape) > (2.2 if axes else 0.8)) * np.float32(3)
    x = SparseCoder(dictionary=atoms, stride=stride).inverse_transform(codes)
    coder = SparseCoder(8, patch, stride, alpha=0.5, n_steps=60, random_state=0).fit(x)
    assert coder.components_.shape == (8, *atoms.shape[1:])
    assert np.allclose(coder.components_, unit(coder.components_), atol=1e-6)
    truth = SparseCoder(dictionary=atoms, stride=stride, alpha=0.5).score(x)
    assert coder.score(x) > 1.15 * truth


def test_partial_fit_in_pieces_across_pickles_and_threads():
    x = noise(20, 9, 8)
    whole = SparseCoder(6, 4, 2, alpha=0.5, batch_size=4, random_state=3, threads=1)
    pieces = clone(whole).set_params(threads=2)
    for piece in x[:4], x[4:16], x[16:]:
        pieces = pickle.loads(pickle.dumps(pieces.partial_fit(piece)))
    assert np.array_equal(whole.partial_fit(x).components_, pieces.components_)
    assert pieces.inverse_transform(pieces.transform(x)).shape == x.shape
    assert Image.open(io.BytesIO(pieces._repr_png_())).width > 400


def test_learning_ignores_what_the_mask_hides():
    x, known = noise(8, 8, 8, 2), noise(8, 8, 8, seed=5) > -0.5
    coder = SparseCoder(dict_init=ATOMS, stride=2, alpha=0.5, n_steps=3, random_state=0)
    first = coder.fit(x, mask=known).components_
    x[~known] = np.nan
    assert np.array_equal(coder.fit(x, mask=known).components_, first)
    assert 0 < abs(first - ATOMS).max() < 0.5


def test_scikit_learns_checks():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        check_estimator(SparseCoder(n_atoms=5, alpha=0.1, n_steps=3, threads=1))


def test_a_search_over_a_pipeline():
    digits = load_digits()
    coder = SparseCoder(16, 4, 2, output="sparse", n_steps=10, random_state=0, threads=1)
    grid = {"sparsecoder__alpha": [1000, 4]}
    with pytest.warns(hypercol.LibraryWarning, match="lower alpha"):
        search = GridSearchCV(make_pipeline(coder, RidgeClassifier(100)), grid, cv=2)
        search.fit(digits.images[:400], digits.target[:400])
    assert search.best_params_ == {"sparsecoder__alpha": 4}
    assert search.score(digits.images[400:600], digits.target[400:600]) > 0.8


def test_mistakes_are_exceptions_and_leave_the_coder_usable():
    x, coder = noise(3, 8, 8, 2), SparseCoder(dictionary=ATOMS, stride=2)
    codes, bad = coder.transform(x), x.copy()
    bad[2, 1] = np.inf

    def changed(**params):
        return clone(coder).set_params(**params)

    for words, mistake in [
        ("sample 2: .*not finite", lambda: coder.transform(bad)),
        ("expecting 2 features", lambda: coder.transform(x[..., 0])),
        ("must have the shape", lambda: coder.transform(x[0, 0])),
        ("0 sample", lambda: coder.transform(x[:0])),
        ("real numbers", lambda: coder.transform(x.astype(str))),
        ("sample 2: its mask", lambda: coder.transform(x, mask=bad)),
        ("the mask is", lambda: coder.transform(x, mask=x[:2])),
        ("out must be", lambda: coder.transform(x, out=codes[::-1])),
        ("do not fit", lambda: coder.inverse_transform(codes[..., 1:])),
        ("do not fit", lambda: coder.inverse_transform(codes.reshape(3, -1))),
        ("do not fit", lambda: coder.inverse_transform(1.0)),
        ("3 codes for 2", lambda: coder.inverse_transform(codes, like=x[:2])),
        ("room for 4", lambda: coder.reconstruct(x, shifts=5)),
        ("units", lambda: changed(standardize=True).inverse_transform(codes)),
        ("power of two", lambda: changed(stride=3).transform(x)),
        ("gaps", lambda: changed(stride=8).transform(x)),
        ("whole number", lambda: changed(stride=2.0).transform(x)),
        ("above 0", lambda: changed(alpha=-1).transform(x)),
        ("patch is 3", lambda: changed(patch=3).transform(x)),
        ("output must be", lambda: changed(output="csr").transform(x)),
        ("atom 0 is not finite", lambda: changed(dictionary=ATOMS * np.nan).transform(x)),
        ("no parameter", lambda: changed(lamda=1)),
        ("call fit", lambda: SparseCoder().transform(x)),
        ("give a patch", lambda: SparseCoder().fit(x)),
        ("sample 2", lambda: SparseCoder(patch=3).fit(bad)),
    ]:
        with pytest.raises((ValueError, TypeError), match=words):
            mistake()
    assert np.array_equal(coder.transform(x), codes)
    assert os.listdir() == []


@pytest.mark.parametrize("method", ["fit", "transform"])
def test_ctrl_c(method):
    x = noise(2, 16, 16)
    coder = SparseCoder(32, 4, 2, n_steps=1, random_state=0).fit(x)
    coder.set_params(alpha=1e-4, tolerance=0, max_iterations=2**31 - 1)
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        getattr(coder, method)(x)
    assert time.monotonic() - start < 5
    coder.set_params(alpha=1, tolerance=0.05)
    expected = SparseCoder(dictionary=coder.components_, stride=2).transform(x)
    assert np.array_equal(coder.transform(x), expected)


def test_a_mapped_array_beyond_the_memory_cap(python):
    python("""
        import resource, sys, numpy as np, hypercol
        x = np.lib.format.open_memmap("x.npy", "w+", np.float32, (20000, 1000))
        x[-1, 3] = 5
        codes = np.lib.format.open_memmap("codes.npy", "w+", np.float32, (20000, 8))
        used = next(int(line.split()[1]) for line in open("/proc/self/status") if "VmData" in line)
        resource.setrlimit(resource.RLIMIT_DATA, (used * 1024 + x.nbytes // 2,) * 2)
        hypercol.SparseCoder(dictionary=np.eye(8, 1000), threads=1).transform(x, out=codes)
        assert codes[-1, 3] == codes.sum() == 4
        assert not {"sklearn", "scipy", "torch"} & set(sys.modules)
    """)


def test_a_mask_says_only_what_is_known():
    x, known = noise(2, 8, 8), noise(2, 8, 8, seed=3) > -1
    coder = SparseCoder(dictionary=noise(5, 4, 4), stride=2, threads=1)
    expected = coder.transform(x, known)
    assert np.array_equal(coder.transform(x, known.astype("u1") * 255), expected)
    assert np.array_equal(coder.transform(np.ma.array(x, mask=~known)), expected)


def test_pickled_codes_remember_their_samples():
    coder = SparseCoder(dictionary=noise(5, 4, 4), stride=2, standardize=True, threads=1)
    codes = coder.transform(3 + noise(2, 7, 9))
    again = coder.inverse_transform(pickle.loads(pickle.dumps(codes)))
    assert np.array_equal(again, coder.inverse_transform(codes))


def test_a_dictionary_replaces_what_was_learned():
    x, atoms = noise(6, 4), noise(2, 4)
    coder = SparseCoder(3, alpha=0.1, n_steps=1, threads=1).fit(x)
    assert np.array_equal(coder.set_params(dictionary=atoms).fit(x).components_, atoms)
    assert list(coder.get_feature_names_out()) == ["sparsecoder0", "sparsecoder1"]


def test_a_warning_names_the_callers_line():
    with pytest.warns(hypercol.LibraryWarning, match="all codes are zero") as caught:
        SparseCoder(3, alpha=1e3, n_steps=1, threads=1).fit_transform(noise(6, 4))
    assert caught[0].filename == __file__
