"""What a resumed run needs from before its checkpoint: first weights, and its own output."""

import shutil

from support.checkpointing import SERIAL, TWO_BLOCKS, CheckpointTest, column, every, results
from support.program import snapshot
from support.training import TrainingTest, regression

LEAN = every(2, suppressNonplasticCheckpoints="true")
FIXED = """
HyPerCol "column" = {
    nx = 4; ny = 4; stopTime = 6; randomSeed = 12345678; outputPath = "output";
};
PvpLayer "Input" = { nf = 1; inputPath = "input.pvp"; displayPeriod = 1; writeStep = -1; };
LeakyIntegrator "Sum" = { nf = 2; phase = 1; };
HyPerConn "Fixed" = {
    preLayerName = "Input"; postLayerName = "Sum"; channelCode = 0; nxp = 3; nyp = 3;
    weightInitType = "UniformRandomWeight"; wMinInit = -1; wMaxInit = 1;
    normalizeMethod = "normalizeL2"; plasticityFlag = false;
};
HyPerConn "Patches" = { #include "Fixed"; sharedWeights = false; };
CopyConn "Copy" = {
    preLayerName = "Input"; postLayerName = "Sum"; channelCode = 0; originalConnName = "Fixed";
    normalizeMethod = "normalizeMax";
};
HyPerConn "Head" = {
    #include "Fixed"; @plasticityFlag = true; weightUpdatePeriod = 1; dWMax = 0.01;
    normalizeOnWeightUpdate = false;
};
HyPerConn "Member" = {
    #include "Fixed"; @normalizeMethod = "normalizeGroup"; normalizeGroupName = "Head";
};
L2NormProbe "Norm" = { targetLayer = "Sum"; probeOutputFile = "norm.txt"; };
"""


class Origins(CheckpointTest):
    params = FIXED

    def assert_resumes(self, flags, origin=None, layout=SERIAL):
        whole, broken = self.place("whole", origin), self.place("broken", origin)
        self.finish(whole, flags, layout)
        self.finish(broken, flags + column(stopTime=4), layout)
        log = self.finish(broken, flags + " -r", layout)
        self.assert_same_files(results(broken), results(whole))
        return log

    def earlier_run(self, flags):
        folder = self.place("earlier")
        self.finish(folder, flags + column(stopTime=2) + " -s 87654321")
        return folder

    def test_weights_that_are_left_out_are_normalised_again(self):
        for layout in (SERIAL, TWO_BLOCKS):
            assert "resumes with raw weights" in self.assert_resumes(LEAN, layout=layout)
            assert list(self.folder.glob("broken/checkpoints/**/Fixed_W.pvp")) == []

    def test_weights_that_are_left_out_may_come_from_the_initial_checkpoint(self):
        flags = " --set Fixed.initializeFromCheckpointFlag=true"
        flags += column(initializeFromCheckpointDir="output/Last")
        self.assert_resumes(LEAN + flags, self.earlier_run(""))

    def test_first_values_may_come_from_a_checkpoint_that_is_set_aside(self):
        for flags, earlier, place in (
            ("", "", "./output//Last"),
            (every(2), every(1), "checkpoints/Checkpoint1"),
            (LEAN, every(1), "output/../checkpoints/Checkpoint1"),
        ):
            with self.subTest(place=place):
                origin = self.earlier_run(earlier)
                files = f" --set Fixed.initWeightsFile={place}/Fixed_W.pvp"
                files += f" --set Sum.InitVType=InitVFromFile --set Sum.Vfilename={place}/Sum_V.pvp"
                self.assert_resumes(flags + files, origin)

    def test_initial_weights_elsewhere_must_still_exist(self):
        folder = self.earlier_run("")
        flags = "--set Fixed.initWeightsFile=output/Last.old/Fixed_W.pvp -r"
        self.assert_failed(self.attempt(folder, flags), "initWeightsFile", "Last.old")

    def test_an_input_among_the_checkpoints_is_warned_of(self):
        folder = self.earlier_run("")
        shutil.copy(self.folder / "input.pvp", folder / "output/Last")
        log = self.finish(folder, "--set Input.inputPath=output/Last/input.pvp")
        assert "inputPath lies among this run's checkpoints" in log

    def test_a_text_file_that_was_replaced_is_not_cut(self):
        folder = self.earlier_run("")
        shutil.copytree(folder / "output/Last", folder / "start")
        (probe,) = folder.glob("output/norm*.txt")
        probe.write_text("someone else's lines\n" * 99)
        before = snapshot(folder)
        self.assert_failed(self.attempt(folder, "-c start"), probe.name, "not the file")
        self.assert_same_files(snapshot(folder), before)

    def test_a_text_file_that_was_begun_afresh_can_be_begun_again(self):
        folder = self.earlier_run("")
        shutil.copytree(folder / "output/Last", folder / "start")
        next(folder.glob("output/norm*.txt")).unlink()
        assert "is begun afresh" in self.finish(folder, "-c start")
        expected = results(folder)
        self.finish(folder, "-c start")
        self.assert_same_files(results(folder), expected)

    def test_the_output_of_another_run_is_not_continued(self):
        folder = self.earlier_run("")
        self.finish(folder, "")
        result = self.attempt(folder, "-c output/Last.earlier-run-1")
        self.assert_failed(result, "is not the file that this checkpoint continues")


class TrainedOrigins(TrainingTest):
    def test_weights_and_biases_may_lie_in_a_checkpoint_that_is_set_aside(self):
        network = regression(steps=2)
        folder = self.run_network(network)
        for param in ("initWeightsFile", "initBiasFile"):
            name = network["hidden_output"][param]
            shutil.copy(folder / name, folder / "last")
            network["hidden_output"][param] = f"last/{name}"
        self.run_network(network)
        self.run_network(network, flags="-t 1 -r --set column.stopTime=3")
        assert "Finished at t = 3" in self.said
