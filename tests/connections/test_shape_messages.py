"""A message about shapes that do not fit names the axis at fault, even in a flat shape."""

import pytest

COLUMN = """HyPerCol "column" = { nx = 8; ny = 8; nz = 4; stopTime = 1; };
HyPerLayer "Deep" = { nf = 3; };
HyPerLayer "Flat" = { nzScale = 0.25; nf = 3; phase = 1; };
"""
CLONE = """HyPerLayer "Other" = { nf = 3; phase = 1; };
HyPerConn "DeepToOther" = { channelCode = 0; nxp = 1; nyp = 1; plasticityFlag = false;
    weightInitType = "UniformWeight"; normalizeMethod = "none"; };
CloneConn "DeepToFlat" = { channelCode = 0; originalConnName = "DeepToOther"; };"""


@pytest.mark.parametrize(
    "groups",
    [
        'IdentConn "DeepToFlat" = { channelCode = 0; };',
        'CloneVLayer "Copy" = { nf = 3; originalLayerName = "Flat"; };',
        'L2NormProbe "Norm" = { targetLayer = "Deep"; maskLayerName = "Flat"; };',
        CLONE,
    ],
    ids=["identity", "original", "mask", "clone"],
)
def test_a_flat_shape_beside_a_volume_shows_its_depth(program, groups):
    program.write("a.params", COLUMN + groups)
    program.refuse("-p a.params", "8 x 8 x 3 (nz = 1)", "8 x 8 x 4 x 3 (nz = 4)")


@pytest.mark.parametrize(
    ("depth", "scales", "fault"),
    [
        (4, "nxScale = 0.5; nyScale = 0.5;", "but B has nz = 4"),
        (4, "nxScale = 0.5; nzScale = 0.5;", "but B has ny = 8"),
        (4, "nxScale = 0.25; nyScale = 0.5; nzScale = 0.5;", "but B has nx = 2"),
    ],
)
def test_a_convolution_names_the_axis_that_its_pool_does_not_fit(program, depth, scales, fault):
    program.write(
        "a.params",
        f"""HyPerCol "column" = {{ nx = 8; ny = 8; nz = {depth}; stopTime = 1; }};
        ActivationLayer "A" = {{ nf = 3; }};
        ActivationLayer "B" = {{ {scales} nf = 3; phase = 1; }};
        Conv3DConn "AToB" = {{ channelCode = 0; nzp = 1; maxPoolSize = 2; }};""",
    )
    program.refuse("-p a.params", fault)
