"""What the conformance cases cannot show of probes, since PetaVision gets it wrong or crashes."""

from support.program import ProgramTest, snapshot
from support.pvp_files import layer

COLUMN = """\
HyPerCol "column" = {
    nx = 4; ny = 1; stopTime = 6; outputPath = "output"; lastCheckpointDir = "last";
};
PvpLayer "Input" = { phase = 0; inputPath = "input.pvp"; displayPeriod = 1; };
"""
ZEROS = [0, 0, 0, 0]
INFINITY_LESS_ITSELF = """
HyPerLayer "Huge" = { phase = 1; InitVType = "ZeroV"; };
HyPerLayer "Nan" = { phase = 2; InitVType = "ZeroV"; };
RescaleConn "InputToHuge" = { channelCode = 0; scale = 1e10; };
IdentConn "HugeToNan" = { channelCode = 0; };
IdentConn "Less" = { preLayerName = "Huge"; postLayerName = "Nan"; channelCode = 1; };
"""


class ProbeTest(ProgramTest):
    def prepare(self, frames, groups):
        self.write("input.pvp", layer((4, 1, 1), frames))
        self.write("case.params", COLUMN + groups)

    def lines(self, name):
        return (self.folder / f"output/{name}_batchElement_0").read_text().splitlines()

    def check(self, frames, settings="", groups=""):
        self.prepare(
            frames,
            groups + 'RequireAllZeroActivityProbe "Check" = '
            f'{{ targetLayer = "Input"; probeOutputFile = "check"; {settings} }};',
        )

    def test_extremes_come_from_all_ranks_and_a_constant_has_no_deviation(self):
        self.prepare(
            [[-3, -2, -7, -4], [0.1] * 4],
            'StatsProbe "Stats" = { targetLayer = "Input"; probeOutputFile = "deep/stats"; };',
        )
        self.succeed("-p case.params -t 1 -columns 2", ranks=2)
        _, first, second, *_ = self.lines("deep/stats")
        assert (
            first
            == "t==   1.0 b==0 N==4 Total==-16.000000 Min==-7.000000 Avg==-4.000000 Max==-2.000000 "
            "sigma==1.870829 nnz==4"
        )
        assert "sigma==0.000000" in second
        self.succeed("-p case.params -t 1 -c last --set column.stopTime=7")
        assert len(self.lines("deep/stats")) == 8

    def test_a_failed_check_stops_the_run_with_its_line_written(self):
        self.check([ZEROS, ZEROS, [0, 0, 0, 1e30]], groups=INFINITY_LESS_ITSELF)
        self.refuse(
            "-p case.params -t 1 --set Check.targetLayer=Nan",
            "Check",
            "t = 3",
            "batch element 0",
            "NaN",
        )
        assert len(self.lines("check")) == 4

    def test_a_patient_check_runs_on_and_fails_even_after_a_resume(self):
        for settings, saves in (
            ("immediateExitOnFailure = false;", False),
            ("exitOnFailure = 0;", True),
        ):
            with self.subTest(settings):
                self.check([ZEROS, [0, -1, 2, 0]] + 6 * [ZEROS], settings)
                result = self.start("-p case.params -t 1")
                assert result.returncode == 1, result.stdout
                assert "2 beyond it, minimum -1, maximum 2" in result.stdout
                assert len(self.lines("check")) == 7
                assert (self.folder / "last/timeinfo.bin").exists() == saves
        self.refuse("-p case.params -t 1 -c last --set column.stopTime=7", "Check", "failed 1 time")

    def test_a_quotient_may_precede_its_operands_and_steer_a_time_scale(self):
        self.prepare(
            [[8 - i, 1, 1, 1] for i in range(6)],
            """
            QuotientProbe "Ratio" = {
                numerator = "Energy"; denominator = "Count"; probeOutputFile = "ratio";
            };
            LogTimeScaleProbe "Scale" = { targetName = "Ratio"; probeOutputFile = "scale"; };
            ColumnEnergyProbe "Energy" = { textOutputFlag = false; };
            L1NormProbe "Sum" = {
                targetLayer = "Input"; energyProbe = "Energy"; maskLayerName = "Late";
            };
            L0NormProbe "Count" = { targetLayer = "Input"; };
            PvpLayer "Late" = { phase = 1; inputPath = "mask.pvp"; displayPeriod = 1; };
            """,
        )
        self.write("mask.pvp", layer((4, 1, 1), [[1, 1, 1, 1], [1, 0, 0, 1], [1, 0, 0, 0]]))
        self.succeed("-p case.params -t 1")
        assert self.lines("ratio")[:2] == ["Probe_name,time,index,Ratio", '"Ratio",1,0,2.75']
        unbroken = snapshot(self.folder / "output", ["*batchElement*"])
        self.succeed("-p case.params -t 1 --set column.stopTime=3")
        self.succeed("-p case.params -t 1 -c last")
        self.assert_same_files(snapshot(self.folder / "output", ["*batchElement*"]), unbroken)

    def test_lca_costs_start_a_negative_width_before_the_threshold(self):
        self.prepare(
            [[1, 0, 0, 2]],
            """
            ANNLayer "Code" = { phase = 1; VThresh = 0.75; VWidth = -0.25; AMin = 0; };
            IdentConn "InputToCode" = { channelCode = 0; };
            L1NormLCAProbe "Cost" = { targetLayer = "Code"; energyProbe = "Energy"; };
            ColumnEnergyProbe "Energy" = { probeOutputFile = "energy"; };
            """,
        )
        self.succeed("-p case.params -t 1")
        assert self.lines("energy")[1] == "  1.000000, 0, 1.500000000"

    def test_mistakes_are_refused_by_name(self):
        stats = 'StatsProbe "Stats" = { targetLayer = "Input"; };'
        for groups, *words in (
            ('QuotientProbe "Q" = { numerator = "Q"; denominator = "Q"; };', "Q", "loop"),
            (
                stats + 'QuotientProbe "Q" = { numerator = "Q"; denominator = "Stats"; };',
                "no value",
            ),
            (stats + 'KneeTimeScaleProbe "K" = { targetName = "Stats"; };', "K", "no value"),
            (stats.replace("};", 'buffer = "v"; };'), "Stats", "PvpLayer", "has none"),
        ):
            with self.subTest(groups):
                self.prepare([ZEROS], groups)
                self.refuse("-p case.params -n", *words)
