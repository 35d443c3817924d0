"""NpyLayer: data types, byte and axis orders, transforms, and files that are refused."""

import math

from support.sample_files import CODES, NF, NX, NY, NZ, SIZE, SampleTest, layer, npy, volume
from support.training import as_floats

SHAPE = (NZ, NY, NX, NF)


def npy_layer(name, settings=""):
    return layer(name, "NpyLayer", f'nf = {NF}; inputPath = "{name}.npy"; {settings}')


def extremes(code):
    if code[0] == "f":
        return [-0.5, 65504, 2**-24, -65504]
    bits = 8 * int(code[1])
    return [0, 2**bits - 1, 1, 2] if code[0] == "u" else [-(2 ** (bits - 1)), -1, 1, 2]


class NpyLayerTest(SampleTest):
    def test_every_type_in_both_byte_and_axis_orders(self):
        expected = {}
        for number, code in enumerate(CODES):
            values = extremes(code) + [i % 101 for i in range(3 * SIZE - 4)]
            for order, fortran in (("<", False), (">", False), ("<", True), (">", True)):
                name = f"{code}_{ord(order)}_{fortran}"
                content = npy(values, (3, *SHAPE), order + code, fortran, number % 3 + 1)
                self.write(f"{name}.npy", content)
                expected[name] = [as_floats(values[i * SIZE :][:SIZE]) for i in (0, 1, 2, 0)]
        self.succeed(self.model(*map(npy_layer, expected)))
        for name, frames in expected.items():
            self.assertEqual(self.frames(name), frames, name)

    def test_an_infinity_of_every_type_ends_the_run_before_it_is_shown(self):
        values = [-math.inf] + [1] * (SIZE - 1)
        for code in ("<f2", ">f2", "<f4", ">f4", "<f8", ">f8"):
            self.write("x.npy", npy([0] * SIZE + values, (2, *SHAPE), code))
            self.refuse(self.model(npy_layer("x"), batch=1), "x.npy, sample 1", "infinity")
            self.assertEqual(self.frames("x")[-1], [0] * SIZE, code)

    def test_fortran_order_with_many_samples(self):
        self.write("x.npy", npy(list(range(2400)), (1200, NF), fortran=True))
        self.succeed(self.model(npy_layer("x", "broadcastFlag = true;")))
        self.assertEqual(self.frames("x"), [[0, 1], [2, 3], [4, 5], [6, 7]])

    def test_transforms_of_every_type(self):
        values = [i * 5 % 127 for i in range(SIZE)]
        expected = {
            "log1p": [math.log1p(value) for value in values],
            "divideByMean": [value * SIZE / sum(values) for value in values],
        }
        cases = {f"{code}_{how}": (code, how) for code in CODES for how in expected}
        for name, (code, _) in cases.items():
            self.write(f"{name}.npy", npy(values, (1, *SHAPE), "<" + code))
        self.succeed(
            self.model(*(npy_layer(n, f'transform = "{c[1]}";') for n, c in cases.items()))
        )
        for name, (_, how) in cases.items():
            for found, wanted in zip(self.frames(name)[-1], expected[how], strict=True):
                self.assertAlmostEqual(found, wanted, delta=1e-6, msg=name)

    def test_a_sample_of_zeros_is_not_divided(self):
        self.write("x.npy", npy([0] * SIZE, (1, *SHAPE)))
        self.succeed(self.model(npy_layer("x", 'transform = "divideByMean";'), steps=1, batch=1))
        self.assertEqual(self.frames("x"), [[0] * SIZE])

    def test_unsound_files_are_named(self):
        sound = npy(volume(0), (1, *SHAPE))
        cases = {
            "(1, 3, 4, 2, 2), but (N, 3, 2, 4, 2)": npy(volume(0), (1, NZ, NX, NY, NF)),
            "cut short": sound[:-1],
            "not a .npy file": b"hello",
            "version 4": sound[:6] + b"\x04" + sound[7:],
            "'<c8'": sound.replace(b"<f4", b"<c8"),
            "damaged header": sound.replace(b"shape", b"shade"),
            "no samples": npy([], (0, *SHAPE)),
        }
        for words, content in cases.items():
            with self.subTest(words):
                self.write("x.npy", content)
                self.refuse(self.model(npy_layer("x")), "x.npy", words)
