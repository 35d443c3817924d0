"""What ResampleConn and a concatenation refuse. Their results are among the PyTorch cases."""

import pytest

from support.training import Network, lay_out


@pytest.mark.parametrize(
    ("kind", "settings", "post", "message"),
    [
        ("ResampleConn", {"method": "max", "window": 2}, (3, 1), "make 2 of the 4 pixels"),
        (
            "ResampleConn",
            {"method": "max", "window": 1, "padding": 1},
            (3, 1),
            "half of the window",
        ),
        ("ResampleConn", {"method": "linear", "window": 2}, (3, 2), "a window needs method"),
        ("ResampleConn", {"method": "average", "stride": 2}, (3, 2), "needs a window"),
        ("ResampleConn", {"method": "nearest"}, (4, 2), "the same nf"),
        ("ResampleConn", {"method": "average"}, (3, None), "takes a PoolingConn"),
        ("IdentConn", {"featureOffset": 2}, (4, 1), "leaves no room for the 3 features"),
    ],
)
def test_a_misfit_is_refused(program, kind, settings, post, message):
    network = Network()
    network.layer("pre", 3)
    network.layer("post", *post)
    network.connect(kind, "pre", "post", **settings)
    lay_out(program, network)
    program.refuse("-p net.params", message)
