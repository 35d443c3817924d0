"""Params files that were written for earlier PetaVisions."""

from support.program import LCA, ProgramTest, printed_settings, snapshot, write_lca

OLD_SPELLINGS = [
    ("stopTime = 40;", "numSteps = 40; startTime = 0; dtAdaptFlag = false;"),
    ('ImageLayer "Input"', 'Movie "Input"'),
    ("inputPath", "imageListPath"),
    ("AMin = 0; AShift", "VMin = 0; VShift"),
    ("sparseLayer", "writeSparseActivity"),
    ("nxp = 6;", "nxp = 8; nxpShrunken = 6;"),
    ("CloneConn", "CloneKernelConn"),
    ("triggerOffset = 1;", "triggerOffset = 1; triggerFlag = true; shrinkPatches = false;"),
    ('targetLayer = "V1"', 'targetName = "V1"'),
]

OLD_NETWORK = """\
HyPerCol "column" = {
    nx = 8; ny = 8; numSteps = 2; outputPath = "output"; errorOnUnusedParam = true;
    defaultInitializeFromCheckpointFlag = true;
};
Movie "Film" = { phase = 1; imageListPath = "film.pvp"; readPvpFile = true; };
Image "Still" = { imagePath = "still.png"; displayPeriod = 5; useImageBCflag = true; };
FilenameParsingGroundTruthLayer "Class" = { movieLayerName = "Film"; };
PtwiseLinearTransferLayer "Bent" = { verticesV = [0, 1]; verticesA = [0, 2]; };
LIF "Spikes" = { writeSparseActivity = true; marginWidth = 2; };
CloneVLayer "Twin" = { originalLayerName = "Bent"; triggerFlag = false; };
KernelConn "FilmToBent" = {
    channelCode = 0; nxp = 3; nyp = 3; plasticityFlag = false; stochasticReleaseFlag = true;
    weightInitType = "UniformWeight"; normalizeMethod = "normalizeSum";
    normalizeTotalToPost = true; normalize_arbors_individually = true; useMask = false;
};
CloneKernelConn "StillToSpikes" = { channelCode = 0; originalConnName = "FilmToBent"; };
ColumnEnergyProbe "Energy" = { targetName = "column"; };
L1NormProbe "Sum" = { targetName = "Bent"; energyProbe = "Energy"; };
StatsProbe "Stats" = { targetName = "Spikes"; triggerFlag = false; };
QuotientColProbe "Ratio" = { numerator = "Sum"; denominator = "Energy"; };
"""
TRANSLATED = {
    "Film.displayPeriod": "1",
    "Still.displayPeriod": "0",
    "Still.useInputBCflag": "true",
    "Class.inputLayerName": "Film",
    "Spikes.sparseLayer": "true",
    "Twin.initializeFromCheckpointFlag": "true",
    "FilmToBent.sharedWeights": "true",
    "FilmToBent.pvpatchAccumulateType": "stochastic",
    "FilmToBent.normalizeFromPostPerspective": "true",
    "FilmToBent.normalizeArborsIndividually": "true",
    "Stats.targetLayer": "Spikes",
    "Ratio.numerator": "Sum",
}


class OldFilesTest(ProgramTest):
    def results(self, params, name):
        write_lca(self, params)
        output = self.succeed(f"-p lca.params -t 1 -o {name} --set column.errorOnUnusedParam=true")
        return output, snapshot(self.folder / name, ["*.pvp", "Energy*.txt"])

    def test_old_names_give_the_same_run_and_say_what_they_became(self):
        old = LCA
        for now, then in OLD_SPELLINGS:
            assert now in old
            old = old.replace(now, then)
        output, found = self.results(old, "old")
        self.assert_same_files(found, self.results(LCA, "new")[1])
        assert "lca.params:2: column: numSteps is obsolete, and is taken as stopTime" in output
        assert "Input: Movie is now called ImageLayer" in output
        assert "triggerFlag, shrinkPatches in column, Dictionary (obsolete)" in output

    def test_old_names_of_followers_probes_and_connections(self):
        self.write("old.params", OLD_NETWORK)
        output = self.succeed("-p old.params -n")
        settings = printed_settings(self.folder / "output/pv.params")
        assert {name: settings[name] for name in TRANSLATED} == TRANSLATED
        assert "Still: displayPeriod is always 0 for the keyword Image" in output
        assert "useMask, targetName in Spikes, Twin, FilmToBent and 2 more (obsolete)" in output

    def test_steps_become_time(self):
        output, _ = self.results(LCA.replace("stopTime = 40;", "numSteps = 6; dt = 0.5;"), "old")
        assert "Finished at t = 3: 6 steps" in output

    def test_what_cannot_be_translated_is_refused_with_advice(self):
        for now, then, advice in (
            ("stopTime = 40;", "stopTime = 40; startTime = 5;", "time always starts at 0"),
            (
                "stopTime = 40;",
                'stopTime = 40; dtAdaptFlag = true; dtAdaptController = "Energy";',
                "AdaptiveTimeScaleProbe",
            ),
            ("timeConstantTau = 3;", "momentumTau = -3;", "only if the momentum decays"),
            ('HyPerLayer "Error"', 'ANNNormalizedErrorLayer "Error"', "has been removed"),
            ("ColumnEnergyProbe", 'BatchSweep "V1":nf = { 1; }; ColumnEnergyProbe', "removed"),
            ("nf = 19;", "nf = 19; triggerFlag = true;", "triggerLayerName is required"),
        ):
            with self.subTest(then):
                write_lca(self, LCA.replace(now, then))
                self.refuse("-p lca.params", "lca.params:", advice)
