"""Pictures as cameras and editors save them."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from support.program import dense_frames

PIXELS = np.random.default_rng(1).integers(0, 256, (16, 24, 3), dtype=np.uint8)


def encode(kind, **options):
    data = io.BytesIO()
    Image.fromarray(PIXELS).save(data, kind, **options)
    return data.getvalue()


def exif(orientation, order):
    start = {"<": b"II", ">": b"MM"}[order] + struct.pack(order + "HIH", 42, 8, 2)
    entries = [struct.pack(order + "HHIHH", tag, 3, 1, orientation, 0) for tag in (262, 274)]
    return start + b"".join(entries) + bytes(4)


def chunk(name, body, damage=0):
    crc = zlib.crc32(name + body) ^ damage
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", crc)


def png_with(extra, at=33):
    """By default the chunk follows the header; at -12 it follows the pixels."""
    return encode("PNG")[:at] + extra + encode("PNG")[at:]


def write_column(program, files, nx=24, ny=16):
    for number, data in enumerate(files):
        program.write(f"{number}.picture", data)
    program.write("list.TXT", "".join(f"{number}.picture\n" for number in range(len(files))))
    program.write(
        "a.params",
        f"""HyPerCol "c" = {{ nx = {nx}; ny = {ny}; nbatch = {len(files)}; stopTime = 0; }};
        ImageLayer "I" = {{ nf = 3; inputPath = "list.TXT"; }};""",
    )


def assert_shown(program, files, expected):
    write_column(program, files, *expected[0].size)
    log = program.succeed("-p a.params -t 1 -o out")
    shown = np.rint(255 * np.array(dense_frames(program.folder / "out/I.pvp")))
    # Two builds of libjpeg may round differently.
    np.testing.assert_allclose(shown, [np.ravel(picture) for picture in expected], atol=2)
    return log


@pytest.mark.parametrize("orientations", [(1,), (2, 3, 4), (5, 6, 7, 8)])
def test_photographs_are_turned_upright(program, orientations):
    blocks = [exif(orientation, order) for orientation in orientations for order in "<>"]
    files = [encode("JPEG", exif=b"Exif\0\0" + block) for block in blocks]
    files += [png_with(chunk(b"eXIf", block), at) for block in blocks for at in (33, -12)]
    upright = [ImageOps.exif_transpose(Image.open(io.BytesIO(data))) for data in files]
    log = assert_shown(program, files, upright)
    assert ("ignores the EXIF orientation" in log) == (orientations != (1,))


def test_flaws_that_cost_no_pixel_are_passed_over(program):
    baseline, progressive = encode("JPEG"), encode("JPEG", progressive=True)
    odd_scan = bytearray(baseline)
    scan = baseline.index(b"\xff\xda")
    odd_scan[scan + baseline[scan + 3]] = 0
    jpegs = [odd_scan, baseline[:-2], baseline + b"trailer", progressive[:-2]]
    jpegs += [encode("JPEG", exif=b"Exif\0\0" + block) for block in (exif(9, "<"), b"II*\0\xff")]
    pngs = [png_with(chunk(b"tEXt", b"a\0b", damage=1)), png_with(chunk(b"iCCP", b"junk"))]
    pngs += [png_with(chunk(b"iTXt", bytes(9_000_000))), encode("PNG")[:-12]]
    expected = [Image.open(io.BytesIO(baseline))] * len(jpegs)
    assert_shown(program, jpegs + pngs, expected + [Image.fromarray(PIXELS)] * len(pngs))


def test_lost_pixels_are_refused(program):
    progressive = encode("JPEG", progressive=True)
    files = [encode("JPEG")[:-20], progressive[: progressive.rindex(b"\xff\xda")]]
    files += [progressive[:-20], encode("PNG")[:-20]]
    files += [png_with(chunk(b"tRNS", bytes(6), 1)), png_with(chunk(b"eXIf", exif(3, "<"), 1))]
    for data in files:
        write_column(program, [data])
        program.refuse("-p a.params -t 1", "cannot read 0.picture: damaged")


def test_a_png_may_be_over_a_million_pixels_wide(program):
    row = np.zeros((1, 1, 1_000_002), bool)
    row[0, 0, 0] = True
    np.save(program.folder / "row.npy", row)
    program.succeed("convert row.npy row.pvp")
    program.succeed("convert row.pvp row.png")
    write_column(program, [(program.folder / "row-000000.png").read_bytes()], nx=2, ny=1)
    program.succeed("-p a.params -t 1 -o out --set I.offsetAnchor=tl")
    assert dense_frames(program.folder / "out/I.pvp") == [[1, 1, 1, 0, 0, 0]]
