"""TFRecordLayer: encodings, compression, data sets of many files, and damage."""

import gzip
import zlib

from support.sample_files import (
    NF,
    SampleTest,
    byte_string,
    example,
    float_list,
    framed,
    int64_list,
    layer,
    record,
    volume,
)

PACKERS = {"plain": bytes, "gzip": gzip.compress, "zlib": zlib.compress}


def records(*indices):
    return b"".join(map(record, indices))


def volumes(path, settings="", name="x"):
    common = f'nf = {NF}; featureKey = "x"; dataType = "int16";'
    return layer(name, "TFRecordLayer", f'{common} inputPath = "{path}"; {settings}')


def labels(key, nf=1, settings='sameSamplesAs = "x";'):
    common = f'broadcastFlag = true; nf = {nf}; featureKey = "{key}";'
    return layer(key, "TFRecordLayer", common + settings)


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at:][1:]


class ReadingTest(SampleTest):
    def test_lists_packed_or_not(self):
        values = [-3, 2**40, 300]
        features = {
            "floats": float_list(values),
            "looseFloats": float_list(values, packed=False),
            "integers": int64_list(values),
            "looseIntegers": int64_list(values, packed=False),
        }
        self.write("a.tfrecord", framed(example(**features)))
        groups = (labels(key, 3, 'inputPath = "a.tfrecord";') for key in features)
        self.succeed(self.model(*groups, steps=1, batch=1))
        for key in features:
            assert self.frames(key) == [values], key

    def test_a_folder_of_unlike_files(self):
        files = [
            gzip.compress(record(0)),
            gzip.compress(record(1)),
            gzip.compress(record(2)) + gzip.compress(record(3)),
            b"",
            gzip.compress(records(4, 5)),
            zlib.compress(record(6)),
            records(7, 8, 9),
        ]
        for number, content in enumerate(files):
            self.write(f"set/{number}.{'TFRECORD' if number == 1 else 'tfrecord'}", content)
        self.write("set/notes.txt", "no records")
        self.write("set/._0.tfrecord", "what macOS keeps beside a file")
        self.succeed(self.model(volumes("set"), steps=6))
        assert self.frames("x") == [volume(p % 10) for p in range(12)]

    def test_large_files_are_shuffled_alike_in_any_form(self):
        count, groups = 1300, []
        halves = [records(*range(701)), records(*range(701, count))]
        for form, packer in PACKERS.items():
            for number, half in enumerate(halves):
                self.write(f"{form}/{number}.tfrecord", packer(half))
            groups.append(volumes(form, "shuffle = true;", form))
        self.succeed(self.model(*groups, steps=26, batch=100))
        order = self.indices("plain")
        assert sorted(order[count:]) == list(range(count))
        for form in PACKERS:
            assert self.frames(form) == [volume(index) for index in order], form

    def test_labels_keep_to_their_samples_whichever_comes_first(self):
        self.write("a.tfrecord", records(*range(7)))
        for phase in (0, 2):
            source = volumes("a.tfrecord", "shuffle = true; displayPeriod = 2; phase = 1;")
            follower = labels("y", settings=f'sameSamplesAs = "x"; phase = {phase};')
            self.succeed(self.model(follower, source, steps=9, batch=3))
            assert self.indices("y") == self.indices("x")
            assert set(self.indices("y")) == set(range(7))

    def test_samples_per_file_opens_no_file_before_it_is_due(self):
        self.write("a.tfrecord", gzip.compress(records(0, 1)))
        self.write("set.txt", "a.tfrecord\nabsent.tfrecord\n")
        group = volumes("set.txt", "samplesPerFile = 2;")
        self.succeed(self.model(group, steps=1))
        assert self.indices("x") == [0, 1]
        self.refuse(self.model(group, steps=2), "absent.tfrecord")


class DamageTest(SampleTest):
    def test_damage_names_the_file_and_the_record(self):
        sound, second = records(0, 1), len(record(0))
        cases = [
            (flip(sound, second + 1), "record 1", "checksum of its length"),
            (flip(sound, second + 30), "record 1", "checksum of its data"),
            (gzip.compress(flip(sound, second + 30)), "record 1", "checksum of its data"),
            (sound[:-1], "record 1", "cut short"),
            (sound[: second + 5], "record 1", "cut short"),
            (gzip.compress(sound)[:-20], "record 1", "cut short"),
            (record(0) + framed(b"\x0a\x7f"), "record 1", "not a tf.train.Example"),
            (record(0) + framed(example(z=float_list([1]))), "record 1", '"x"', "has: z"),
            (framed(example(x=byte_string(b"ab"))), "record 0", '"x"', "2 bytes"),
            (framed(example(x=float_list([1, 2]))), "record 0", '"x"', "2 values"),
            (b"some other kind of file", "record 0", "no plain, gzip or zlib"),
            (b"", "no samples"),
        ]
        for content, *words in cases:
            with self.subTest(words):
                self.write("a.tfrecord", content)
                self.refuse(self.model(volumes("a.tfrecord")), "a.tfrecord", *words)

    def test_the_end_of_a_file_that_was_not_counted_is_checked(self):
        packed = gzip.compress(record(0))
        cases = [
            (packed[:-2], 1, "cut short"),
            (flip(packed, -6), 1, "damaged"),
            (packed + packed, 1, "more records than samplesPerFile"),
            (records(0, 1), 1, "more records than samplesPerFile"),
            (packed, 2, "fewer records than samplesPerFile"),
        ]
        for content, count, words in cases:
            with self.subTest(words):
                self.write("a.tfrecord", content)
                group = volumes("a.tfrecord", f"samplesPerFile = {count};")
                self.refuse(self.model(group), "a.tfrecord", words)

    def test_damage_stops_all_ranks_but_not_before_its_sample_is_due(self):
        self.write("a.tfrecord", records(0, 1, 2) + flip(record(3), 30))
        self.succeed(self.model(volumes("a.tfrecord"), steps=1))
        self.refuse(self.model(volumes("a.tfrecord")) + " -rows 2", "record 3", ranks=2)

    def test_a_byte_string_needs_its_type(self):
        self.write("a.tfrecord", record(0))
        self.refuse(self.model(labels("x", settings='inputPath = "a.tfrecord";')), "dataType")

    def test_a_missing_validation_set_is_refused_at_the_start(self):
        self.write("a.tfrecord", record(0))
        group = volumes("a.tfrecord", 'validationPath = "absent";')
        self.refuse(self.model(group), "validationPath", "absent")
