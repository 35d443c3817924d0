"""Volumes in PvpLayer, ImageLayer, merge and FileWeight."""

from support.program import snapshot
from support.pvp_files import read_weights
from support.sample_files import NF, NX, NY, NZ, SampleTest, dense_pvp, layer, npy, volume

FRAMES = [volume(index) for index in range(4)]


def pvp_layer(settings="", name="x"):
    return layer(name, "PvpLayer", f'nf = {NF}; inputPath = "x.pvp"; displayPeriod = 1; {settings}')


class VolumeTest(SampleTest):
    def setUp(self):
        super().setUp()
        self.write("x.pvp", dense_pvp(FRAMES, NX, NY * NZ, NF, NZ))

    def test_a_pvp_layer_shows_all_slices(self):
        self.succeed(self.model(pvp_layer()) + " -rows 2", ranks=2)
        assert self.frames("x") == FRAMES
        self.write("x.pvp", dense_pvp(FRAMES[::-1], NX, NY * NZ, NF))
        self.succeed(self.model(pvp_layer()))
        assert self.frames("x") == FRAMES[::-1]

    def test_what_is_for_flat_layers_is_refused(self):
        for name in "offsetX offsetY autoResizeFlag jitterChangeInterval useInputBCflag".split():
            self.refuse(self.model(pvp_layer(f"{name} = 1;")), name, "nz = 3")
        self.refuse(
            self.model(layer("x", "ImageLayer", 'inputPath = "x.png";')), "ImageLayer", "nz"
        )

    def test_a_volume_must_fit_exactly(self):
        for nx, rows, depth in ((NX * NZ, NY, 0), (NX, NY * NZ, NY)):
            self.write("x.pvp", dense_pvp(FRAMES, nx, rows, NF, depth))
            self.refuse(self.model(pvp_layer()), "x.pvp", "fit exactly")

    def test_merge_joins_the_blocks_within_each_slice(self):
        self.succeed(self.model(pvp_layer(), pvp_layer("sparseLayer = true;", "sparse")))
        self.write(
            "blocks.ini",
            "ParamsFile:model.params\nOutputPath:blocks\nNumThreads:1\nNumColumns:2\nNumRows:2\n"
            "CheckpointCellNumColumns:1\nCheckpointCellNumRows:1\n",
        )
        self.succeed("blocks.ini", ranks=4)
        self.succeed("merge blocks merged")
        merged, whole = (snapshot(self.folder / name, ["*.pvp"]) for name in ("merged", "output"))
        self.assert_same_files(merged, whole)

    def dictionary(self, post):
        connection = """HyPerConn "w" = {
            preLayerName = "x"; postLayerName = "post"; channelCode = 0; nxp = 3; nyp = 1; nzp = 3;
            weightInitType = "FileWeight"; initWeightsFile = "w.npy";
            plasticityFlag = false; normalizeMethod = "none";
        };"""
        return self.model(pvp_layer(), layer("post", "HyPerLayer", post), connection)

    def test_a_dictionary_comes_from_npy(self):
        values = list(range(NF * 9))
        self.write("w.npy", npy(values, (NF, 3, 1, 3, 1), ">f8", fortran=True))
        self.succeed(self.dictionary("nf = 1;"))
        first = read_weights(self.folder / "output/w.pvp")[0]
        assert first.values.ravel().tolist() == values
        self.refuse(self.dictionary("nf = 2;"), "w.npy", "(2, 3, 1, 3, 1)", "(2, 3, 1, 3, 2)")
        self.refuse(self.dictionary("nf = 1; nxScale = 0.5;"), "w.npy", "(4, 3, 1, 3, 1) is needed")
