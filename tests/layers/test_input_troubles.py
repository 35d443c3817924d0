"""Data that is damaged, changed, mismatched or left out: the run survives, or says so."""

import gzip
import math

import numpy as np
import pytest

from support import pvp_files
from support.program import snapshot
from support.sample_files import byte_string, example, float_list, framed, npy

COLUMN = """HyPerCol "column" = {
    nx = 2; ny = 2; nbatch = 2; stopTime = 9; randomSeed = 12345678; outputPath = "output";
};
"""
# This layer has an earlier phase than the input, so a step that began would show in it.
MEMORY = """LeakyIntegrator "Memory" = { phase = 0; integrationTime = 3; };
IdentConn "InputToMemory" = { channelCode = 0; };
"""
COUNT, BAD = 10, 7
TWO_BLOCKS = "ParamsFile:a.params\nNumThreads:1\nBatchWidth:2\nCheckpointCellBatchDimension:1\n"


def values(index):
    return [index, 1, 2, 3]


def picture(index):
    return b"P5 2 2 255 " + bytes(values(index))


def frames(*contents):
    return pvp_files.layer((2, 2, 1), contents)


def record(content):
    return framed(example(x=float_list(content)))


def write_set(program, kind, count=COUNT, name="data", spoilt=False):
    """Returns the layer's settings. Sample i starts with i, and sample BAD may be spoilt."""
    samples = [values(index) for index in range(count)]
    if kind in ("NpyLayer", "PvpLayer"):
        if spoilt:
            samples[BAD][1] = math.nan
        program.write(name, npy(samples, (count, 2, 2)) if kind == "NpyLayer" else frames(*samples))
        return f'inputPath = "{name}";'
    for index, sample in enumerate(samples):
        encode = {"PvpListLayer": frames, "TFRecordLayer": record}.get(kind)
        content = encode(sample) if encode else picture(index)
        program.write(f"{name}{index}", content[:-2] if spoilt and index == BAD else content)
    program.write(f"{name}.txt", "".join(f"{name}{index}\n" for index in range(count)))
    more = 'featureKey = "x"; samplesPerFile = 1;' if kind == "TFRecordLayer" else ""
    return f'inputPath = "{name}.txt"; {more}'


def group(kind, settings, name="Input", period=1):
    return f'{kind} "{name}" = {{ phase = 1; displayPeriod = {period}; {settings} }};\n'


def shown(program):
    return pvp_files.read_layer(program.folder / "output/Input.pvp")[:, 0].tolist()


def warnings(log):
    return list(dict.fromkeys(line for line in log.splitlines() if line.startswith("warning")))


KINDS = ["ImageLayer", "PvpLayer", "PvpListLayer", "NpyLayer", "TFRecordLayer"]


@pytest.mark.parametrize(
    ("kind", "ranks"), [*((kind, 1) for kind in KINDS), ("ImageLayer", 2), ("TFRecordLayer", 2)]
)
def test_a_bad_sample_leaves_a_checkpoint_that_goes_on_to_the_byte(program, kind, ranks):
    settings = write_set(program, kind)
    if kind == "ImageLayer":
        settings += "jitterChangeInterval = 1; maxShiftX = 1;"
    program.write("a.params", COLUMN + MEMORY + group(kind, settings, period=2))
    program.write("blocks.ini", TWO_BLOCKS)
    run = "blocks.ini" if ranks > 1 else "-p a.params -t 1"
    program.succeed(f"{run} -o unbroken", ranks=ranks)
    write_set(program, kind, spoilt=True)
    name = f"data{BAD}" if ".txt" in settings else f" {BAD}: it holds NaN"
    program.refuse("check a.params", "Input", name)
    assert "t = 6" in program.refuse(run, "Input", name, ranks=ranks)
    write_set(program, kind)
    assert "Resuming at t = 6" in program.succeed(f"{run} -r", ranks=ranks)
    found, expected = (
        snapshot(program.folder / folder, ["*.pvp", "Input*"]) for folder in ("output", "unbroken")
    )
    program.assert_same_files(found, expected)


def test_check_counts_the_files_that_cannot_be_read(program):
    program.write("a.params", COLUMN + group("ImageLayer", write_set(program, "ImageLayer")))
    program.write("data4", "junk")
    program.write("data9", "junk")
    program.refuse("check a.params --all-samples", "data4", "the first of 2")


@pytest.mark.parametrize("code", ["|i1", "<i2", "<i4", "<f4"])
@pytest.mark.parametrize("place", [0, 10])
def test_a_value_without_a_log1p_is_refused(program, code, place):
    samples = np.ones((3, 11))
    samples[2, place] = -1
    program.write("x.npy", npy(samples, (3, 11), code))
    settings = 'inputPath = "x.npy"; broadcastFlag = true; nf = 11; transform = "log1p";'
    program.write("a.params", COLUMN + group("NpyLayer", settings))
    program.succeed("-p a.params -t 1 --set column.stopTime=1")
    program.refuse("-p a.params -t 1", "x.npy, sample 2", "above -1")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("count", [4, 20])
def test_a_resumed_run_says_that_the_number_of_samples_has_changed(program, kind, count):
    program.write("a.params", COLUMN + group(kind, write_set(program, kind)))
    program.succeed("-p a.params -t 1 --set column.stopTime=3")
    write_set(program, kind, count)
    first = warnings(program.succeed("-p a.params -t 1 -r --set column.stopTime=4"))[0]
    assert f"Input: inputPath has {count} " in first
    assert "but had 10 " in first
    # Six of ten were shown. Epochs keep that fraction, and batch methods the frame's number.
    start = count * 6 // 10 if kind in ("NpyLayer", "TFRecordLayer") else 6 % count
    scale = 255 if kind == "ImageLayer" else 1
    assert [round(value * scale) for value in shown(program)[-2:]] == [start, start + 1]
    assert warnings(program.succeed("-p a.params -t 1 -r")) == []


def test_a_resumed_run_notices_another_order_of_files_but_not_a_move(program):
    program.write("a.params", COLUMN + group("ImageLayer", write_set(program, "ImageLayer")))
    program.succeed("-p a.params -t 1 --set column.stopTime=2")
    write_set(program, "ImageLayer", name="moved/data")
    moved = "-p a.params -t 1 -r --set Input.inputPath=moved/data.txt"
    assert "other files" not in program.succeed(f"{moved} --set column.stopTime=3")
    program.write("moved/data.txt", "".join(f"moved/data{9 - i}\n" for i in range(COUNT)))
    assert "other files or another order" in program.succeed(moved)


RANDOM = 'batchMethod = "random";'


@pytest.mark.parametrize(
    ("samples", "labels", "count", "words"),
    [
        (("NpyLayer", "shuffle = true;"), ("NpyLayer", ""), COUNT, "sameSamplesAs"),
        (("NpyLayer", ""), ("TFRecordLayer", "shuffle = true;"), COUNT, "different orders"),
        (("ImageLayer", RANDOM), ("PvpLayer", ""), COUNT, "batchMethod"),
        (("ImageLayer", RANDOM), ("NpyLayer", "shuffle = true;"), COUNT, "shuffle neither"),
        (("ImageLayer", ""), ("PvpLayer", "start_frame_index = [1, 1];"), COUNT, "orders"),
        (("ImageLayer", 'batchMethod = "byList";'), ("NpyLayer", ""), COUNT, "orders"),
        (("NpyLayer", ""), ("NpyLayer", ""), 8, "Labels has 8 samples, but Input has 10"),
        (("ImageLayer", ""), ("PvpLayer", ""), 12, "Labels has 12 frames, but Input has 10"),
        (("NpyLayer", "shuffle = true;"), ("NpyLayer", 'sameSamplesAs = "Input";'), COUNT, None),
        (("NpyLayer", "shuffle = true;"), ("TFRecordLayer", "shuffle = true;"), COUNT, None),
        (("PvpListLayer", RANDOM), ("PvpLayer", RANDOM), COUNT, None),
        (("PvpLayer", ""), ("NpyLayer", ""), COUNT, None),
    ],
)
def test_inputs_that_fall_out_of_step_are_warned_of(program, samples, labels, count, words):
    first = group(samples[0], write_set(program, samples[0]) + samples[1])
    second = group(labels[0], write_set(program, labels[0], count, "labels") + labels[1], "Labels")
    program.write("a.params", COLUMN + first + second)
    for command in ("check a.params", "-p a.params -t 1"):
        said = warnings(program.succeed(command))
        assert [words in line for line in said] == ([True] if words else [])
    if not words:
        labels_shown = pvp_files.read_layer(program.folder / "output/Labels.pvp")[:, 0]
        assert labels_shown.tolist() == shown(program)


def test_a_folder_of_records_takes_the_usual_endings_and_names_the_rest(program):
    for index, name in enumerate(["a.tfrecord", "b.tfrecord.gz", "c.TFRecords", "d.tfrec"]):
        content = record(values(index))
        program.write(f"set/{name}", gzip.compress(content) if name.endswith("gz") else content)
    for name in ("a.tfrecord.gz", "e.tfrecord-00000-of-00001", "more/f.tfrecord", ".hidden"):
        program.write(f"set/{name}", record(values(99)))
    program.write(
        "a.params", COLUMN + group("TFRecordLayer", 'inputPath = "set"; featureKey = "x";')
    )
    (said,) = warnings(program.succeed("-p a.params -t 1"))
    assert "3 of the 7 names in set" in said
    assert "a.tfrecord.gz, e.tfrecord-00000-of-00001, more." in said
    assert shown(program)[2:8] == [0, 1, 2, 3, 0, 1]


def test_a_folder_of_pictures_names_what_it_leaves_out(program):
    for index, name in enumerate(["a.pgm", "b.PNM", "c.tiff"]):
        program.write(f"set/{name}", picture(index))
    program.write("a.params", COLUMN + group("ImageLayer", 'inputPath = "set";'))
    assert "left out: c.tiff" in program.succeed("-p a.params -t 1")
    lines = (program.folder / "output/timestamps/Input.txt").read_text().splitlines()
    assert [line.rpartition(",")[2] for line in lines[:3]] == [
        "set/a.pgm",
        "set/b.PNM",
        "set/a.pgm",
    ]


def test_joined_gzip_members_are_counted_however_small_they_are(program):
    def member(index, padding):
        features = {"x": float_list(values(index)), "padding": byte_string(padding)}
        return gzip.compress(framed(example(**features)))

    program.write("set/0.tfrecord", member(0, np.random.default_rng(1).bytes(2000)))
    program.write("set/1.tfrecord", b"".join(member(i, bytes(2000)) for i in (1, 2, 3)))
    program.write(
        "a.params", COLUMN + group("TFRecordLayer", 'inputPath = "set"; featureKey = "x";')
    )
    program.succeed("-p a.params -t 1")
    assert shown(program)[2:8] == [0, 1, 2, 3, 0, 1]
