"""What the recorded cases of layers cannot show, since PetaVision gets it wrong."""

import math
import re

from pytest import approx

from support.program import ProgramTest, dense_frames, snapshot

COLUMN = """HyPerCol "column" = {
    nx = 8; ny = 8; nbatch = 2; stopTime = 6; randomSeed = 1234567890;
    outputPath = "output"; lastCheckpointDir = "last";
};
ConstantLayer "In" = { nf = 2; InitVType = "UniformRandomV"; };
"""


def ident(pre, post, channel=0):
    return f'IdentConn "{pre}To{post}" = {{ channelCode = {channel}; }};\n'


def box(pre, post, channel=0, more=""):
    """Sums 3 x 3 pixels, and so gives the pre layer a border."""
    return f"""HyPerConn "{pre}To{post}" = {{
        channelCode = {channel}; nxp = 3; nyp = 3; plasticityFlag = false; writeStep = -1;
        weightInitType = "UniformWeight"; weightInit = 1; normalizeMethod = "none"; {more}
    }};\n"""


RANDOM_TYPES = {
    "Eye": 'Retina "Eye" = { nf = 2; backgroundRate = 300; absRefractoryPeriod = 1; };',
    "Drop": 'DropoutLayer "Drop" = { nf = 2; probability = 40; };',
    "Hiss": 'GaussianNoiseLayer "Hiss" = { nf = 2; };',
    "Cell": 'LIF "Cell" = { nf = 2; noiseAmpE = 5; noiseFreqE = 600; };',
    "Turn": """RotateLayer "Turn" = {
        nf = 2; angleMin = 0; angleMax = 90; angleUnits = "degrees"; };""",
}


class LayerTypes(ProgramTest):
    def run_groups(self, groups, flags="", **options):
        self.write("case.params", COLUMN + groups)
        return self.succeed(f"-p case.params -t 1 {flags}", **options)

    def frames(self, name):
        return dense_frames(self.folder / "output" / f"{name}.pvp")

    def test_generators_of_layers_with_borders_resume_on_another_layout(self):
        groups = "".join(
            f'{group}\nHyPerLayer "Sum{name}" = {{ phase = 0; }};\n'
            + ident("In", name)
            + box(name, f"Sum{name}")
            for name, group in RANDOM_TYPES.items()
        )
        entries = ("*_A.pvp", "*_rand_state.*", "*_SinceLastSpike.pvp")
        self.run_groups(groups)
        expected = snapshot(self.folder / "last", entries)
        for stop, ranks, flags in (
            (2, 4, "-rows 2 -columns 2"),
            (4, 2, "-rows 1 -columns 1 -batchwidth 2 -c last"),
            (6, 2, "-rows 1 -columns 2 -c last"),
        ):
            self.write("case.params", COLUMN.replace("= 6;", f"= {stop};") + groups)
            self.succeed(f"-p case.params -t 1 {flags}", ranks=ranks)
        self.assert_same_files(snapshot(self.folder / "last", entries), expected)

    def test_arma_is_accurate_for_tiny_conductances(self):
        self.run_groups(
            """ConstantLayer "Weak" = { valueV = 0.000001; };
            LIF "Cell" = { valueV = -60; };
            CloneVLayer "V" = { originalLayerName = "Cell"; };"""
            + ident("Weak", "Cell")
        )
        for step, frame in enumerate(self.frames("V")[::2]):
            assert frame[0] == approx(-70 + 10 * math.exp(-step / 20), abs=1e-4)

    def test_gap_strength_counts_all_arbors_and_the_border(self):
        self.run_groups(
            """LIFGap "Cell" = { nf = 2; };
            GapLayer "Gap" = { nf = 2; originalLayerName = "Cell"; };"""
            + box("Gap", "Cell", 3, "numAxonalArbors = 2; delay = [0, 2];")
            + ident("In", "Cell", 3)
            + ident("Cell", "Cell", 1)
        )
        for frame in dense_frames(self.folder / "last" / "Cell_gapStrength.pvp"):
            assert set(frame) == {2 * 3 * 3 * 2 + 1}

    def test_stochastic_gap_junctions_are_noted(self):
        chancy = box("In", "Cell", 3, 'pvpatchAccumulateType = "stochastic";')
        for keyword, is_noted in (("LIFGap", True), ("HyPerLayer", False)):
            log = self.run_groups(keyword + ' "Cell" = { nf = 2; };' + chancy)
            assert ("stochastic gap junctions" in log) == is_noted

    def test_a_scaled_layer_computes_its_border(self):
        self.run_groups(
            """ConstantLayer "One" = { valueV = 1; };
            ScaleXLayer "Wide" = { scaleFactorMin = 2; scaleFactorMax = 2; };
            HyPerLayer "Sum" = { phase = 1; };"""
            + ident("One", "Wide")
            + box("Wide", "Sum")
        )
        assert list(self.frames("Sum")[-1]) == [6] * 8 + [9] * 48 + [6] * 8

    def test_gaussian_bins_lie_between_their_bounds(self):
        log = self.run_groups(
            """ConstantLayer "One" = { valueV = 11.5; };
            BinningLayer "Bins" = {
                nf = 2; originalLayerName = "One"; binMin = 10; binMax = 12; binSigma = 1; };"""
        )
        assert self.frames("Bins")[-1][0] == approx(math.exp(-0.5), abs=5e-7)
        assert self.frames("Bins")[-1][1] == 1
        assert "leaves binMin out" in log

    def test_a_border_value_is_noted_only_where_there_is_a_border(self):
        groups = 'HyPerLayer "A" = { valueBC = 1; }; HyPerLayer "B" = { phase = 0; };'
        assert "valueBC" not in self.run_groups(groups + ident("A", "B"))
        assert "leaves the border at 0" in self.run_groups(groups + box("A", "B"))

    def test_a_sparse_layer_at_rest_goes_on_delivering_with_a_delay(self):
        groups = """ConstantLayer "Still" = { sparseLayer = true; valueV = 2; };
        HyPerLayer "Late" = { phase = 1; InitVType = "ZeroV"; };
        IdentConn "StillToLate" = { channelCode = 0; delay = 2; };"""
        assert "an older step's active neurons" in self.run_groups(groups)
        assert [frame[0] for frame in self.frames("Late")[::2]] == [0, 0, 2, 2, 2, 2, 2]
        assert "note: " not in self.run_groups(groups.replace("delay = 2;", ""))

    def test_a_constant_layer_waits_for_its_first_write(self):
        log = self.run_groups('ConstantLayer "Still" = { initialWriteTime = 5; };')
        assert len(self.frames("Still")) == 4
        assert "ignores the initialWriteTime" in log

    def test_a_time_scale_stays_finite_when_its_target_is_not(self):
        log = self.run_groups(
            """ConstantLayer "Zero" = { valueV = 0; };
            L1NormProbe "Size" = { targetLayer = "Zero"; textOutputFlag = false; };
            QuotientProbe "Ratio" = { numerator = "Size"; denominator = "Size"; };
            AdaptiveTimeScaleProbe "Pace" = { targetName = "Ratio"; };"""
        )
        assert "timeScaleTrue =" in log
        assert not re.search(r"timeScale = +-?nan", log)
        assert "makes the time scale NaN" in log

    def test_a_probe_before_its_layer_takes_the_start_of_the_ramp(self):
        log = self.run_groups(
            """L0NormLCAProbe "Count" = { targetLayer = "Ramp"; probeOutputFile = "count.txt"; };
            ANNLayer "Ramp" = { valueV = 0.5; VThresh = 1; VWidth = -0.75; AMin = 0; };"""
        )
        first = (self.folder / "output/count_batchElement_0.txt").read_text().splitlines()[0]
        assert float(first.split(",")[-1]) == 64
        assert "overlooks a negative VWidth" in log

    def test_sigma_wins_over_the_old_name_for_the_width(self):
        self.run_groups(
            """ConstantLayer "Flat" = {
                InitVType = "GaussianRandomV"; meanV = 3; maxV = 2; sigmaV = 0; };"""
        )
        assert set(self.frames("Flat")[0]) == {3}

    def test_refusals(self):
        clone = 'CloneVLayer "{}" = {{ nf = 2; originalLayerName = "{}"; {} }};'.format
        reset = """triggerLayerName = "B"; triggerBehavior = "resetStateOnTrigger";
            triggerResetLayerName = NULL;"""
        cost = """ANNLayer "B" = {{ VThresh = 1; AMin = {}; }};
            DependentFirmThresholdCostLayer "A" = {{ originalLayerName = "B"; {} }};""".format
        for groups, *words in (
            (clone("A", "B", "") + clone("B", "A", ""), "loop"),
            (clone("A", "A", ""), "itself"),
            (clone("A", "B", "") + 'Retina "B" = { nf = 2; };', "with a V"),
            (clone("A", "In", reset) + 'HyPerLayer "B" = { nf = 2; };', "no V of its own"),
            (cost(1, ""), "AMin = 0"),
            (cost(0, "VWidth = 2;"), "VWidth is 2"),
            ('MaskLayer "A" = { maskMethod = "maskFeatures"; featureIdxs = [1]; };', "0 to 0"),
            ('MaskLayer "A" = { maskMethod = "layer"; maskLayerName = "In"; };', "8 x 8 x 2"),
            ('BinningLayer "A" = { originalLayerName = "In"; };', "8 x 8 x 1"),
            ('ISTALayer "A" = { verticesV = [0]; verticesA = [0]; };', "VThresh"),
            ('HyPerLayer "A" = { InitVType = "DiscreteUniformRandomV"; maxV = -1; };', "minV"),
            ('HyPerLayer "A" = { InitVType = "InitVFromFile"; Vfilename = "v.png"; };', ".pvp"),
        ):
            with self.subTest(words[0]):
                self.write("case.params", COLUMN + groups)
                self.refuse("-p case.params -n", "A: ", *words)


def test_ista_without_a_threshold_does_not_shrink(program):
    layer = 'ISTALayer "Code" = { nf = 2; phase = 1; InitVType = "ZeroV"; timeConstantTau = 2; };'
    program.write("ista.params", COLUMN + layer + ident("In", "Code"))
    assert "ISTALayer without a threshold" in program.succeed("-p ista.params")
    drive = dense_frames(program.folder / "last/In_A.pvp")[0]
    assert dense_frames(program.folder / "last/Code_V.pvp")[0] == approx([3 * x for x in drive])
