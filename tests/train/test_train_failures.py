"""Training that diverges, and networks that cannot be trained."""

import math

from support.program import snapshot
from support.training import CHECKPOINTS, Network, TrainingTest, logged, regression, window

SERIAL, SLICES = ("-t 1", 1), ("-t 1 -batchwidth 2", 2)


def make_overflow(network, array):
    """The array's last sample is finite, but sums of it are not."""
    values = network.arrays[array][1]
    size = len(values) // network.arrays[array][0][0]
    values[-size:] = [3e38] * size


def poisoned(steps):
    """The sample of step 3's second batch element overflows."""
    network = regression(steps)
    network["input"]["shuffle"] = False
    make_overflow(network, "input")
    return network


class FailureTest(TrainingTest):
    def assert_refused(self, network, *words, layout=SERIAL, flags=""):
        self.lay_out(network)
        self.refuse(f"-p net.params {layout[0]} {flags}", *words, ranks=layout[1])


class Divergence(FailureTest):
    def test_the_last_good_checkpoint_is_not_deleted(self):
        network = poisoned(6)
        network["column"].update(CHECKPOINTS, checkpointWriteStepInterval=1)
        network["column"]["deleteOlderCheckpoints"] = True
        self.assert_refused(network, "diverged at step 3", "the loss is", layout=SLICES)
        kept = [path.name for path in self.folder.glob("checkpoints/Checkpoint*")]
        self.assertEqual(kept, ["Checkpoint2"])
        self.assertEqual([*map(math.isnan, logged(self.folder, "loss"))], [False, False, True])
        self.assertFalse((self.folder / "output/weights").exists())

        network.arrays = regression(6).arrays
        losses = logged(self.run_network(network, flags="-t 1 -r"), "loss")
        self.assert_close(losses, logged(self.run_network(network, "sound"), "loss"))

    def test_the_last_checkpoint_is_not_replaced(self):
        good = snapshot(self.run_network(poisoned(2)) / "last")
        self.assert_refused(poisoned(3), "diverged at step 3", flags="-r")
        self.assert_same_files(snapshot(self.folder / "last"), good)

    def test_a_loss_that_runs_away_replaces_neither_checkpoint_nor_exported_weights(self):
        network = Network(steps=2)
        network.samples("input", 1)
        network.samples("target", 2, None)
        network.layer("output", 2, None)
        network.dense("input", "output")
        network.train()
        self.lay_out(network)
        self.succeed("-p net.params -t 1")
        folders = [self.folder / "last", self.folder / "output/weights"]
        sound = [*map(snapshot, folders)]
        said = self.succeed(
            "-p net.params -t 1 -r --set column.stopTime=4 --set trainer.learningRate=1e7"
        )
        assert "trainer: the run has blown up at t = 4: the loss is" in said
        assert all(sound)
        assert [*map(snapshot, folders)] == sound

    def test_weights_that_overflow_in_the_last_step(self):
        self.assert_refused(regression(1, learningRate=1e30), "step 1", "the weights are")
        self.assertEqual(snapshot(self.folder, ("*_W.pvp",)), {})

    def test_a_nan_in_the_input(self):
        """ReLUs and maxima can hide it from the loss."""
        network = regression(3)
        network["input"]["shuffle"] = False
        network["block"]["activation"] = "relu"
        network.arrays["input"][1][-1] = math.nan
        self.assert_refused(network, "input.npy, sample 5", "NaN", "t = 2")

    def test_an_overflow_in_the_validation_set(self):
        network = regression(6)
        make_overflow(network, "inputValidation")
        self.assert_refused(network, "step 3", "the validation loss is")


def changed(name, kind=None, **settings):
    network = regression(3)
    network.add(kind or network.groups[name][0], name, **network[name] | settings)
    return network


class Refusals(FailureTest):
    def test_a_layer_without_a_gradient(self):
        self.assert_refused(changed("skip", "ANNLayer"), "skip", "no gradient", layout=SLICES)

    def test_a_connection_without_a_gradient(self):
        network = changed("block_skip", "HyPerConn", weightInitType="UniformWeight", **window(1))
        network["block_skip"].update(normalizeMethod="none", plasticityFlag=False)
        self.assert_refused(network, "block_skip", "HyPerConn", "no gradient")

    def test_phases_that_do_not_rise(self):
        self.assert_refused(changed("output", phase=1), "phases must rise", layout=SLICES)

    def test_wrong_sizes(self):
        self.assert_refused(changed("input_block", stride=2), "4 times smaller", layout=SLICES)
        self.assert_refused(changed("input_block", paddingY=0), "padding of 0", "along y")
        self.assert_refused(changed("output", nf=4), "the output output is", "the target")

    def test_a_boundary_that_is_not_zero(self):
        self.assert_refused(changed("block", mirrorBCflag=True), "pads with zeros", layout=SLICES)
        self.assert_refused(changed("block", valueBC=1), "pads with zeros")

    def test_a_period_that_the_stride_does_not_divide(self):
        network = Network((4, 4, 5))
        network.samples("input", 2, periodicBCflag=True)
        network.layer("output", 2, (2, 2, 3))
        network.conv("input", "output", stride=2)
        self.assert_refused(network, "input is periodic", "along x", "5 pixels against 3")

    def test_a_transposed_convolution_that_does_not_fit(self):
        network = Network((4, 4, 4))
        network.samples("input", 2, 2)
        network.layer("output", 2)
        network.transposed("input", "output", stride=2, nxp=1)
        self.assert_refused(network, "stride along x is 2", "at most")
        network["input_output"].update(nxp=3, strideY=1)
        self.assert_refused(network, "along y", "4 pixels of output", "input has ny = 2")

    def test_delays_and_triggers(self):
        self.assert_refused(changed("block_skip", delay=1), "delay must be 0")
        self.assert_refused(changed("skip", triggerLayerName="input"), "triggerLayerName")

    def test_a_target_without_validation_samples(self):
        network = regression(3)
        del network["target"]["validationPath"]
        self.assert_refused(network, "5 validation samples", "target has 0", layout=SLICES)

    def test_settings_that_contradict_each_other(self):
        self.assert_refused(regression(3, validation=0, targetError=0.1), "needs a validationPath")
        self.assert_refused(regression(3, warmupSteps=1, warmupEpochs=1), "not both")
        self.assert_refused(regression(3, decayEpochs=[1, 2], decayFactors=[1]), "has 2 values")

    def test_two_trainers_with_one_log(self):
        for own, shared in (("logFile", "validation.csv"), ("validationLogFile", "training.csv")):
            network = regression(3)
            network.layer("other", 3, None)
            network.dense("input", "other")
            layers = {"outputLayerName": "other", "targetLayerName": "target"}
            network.add("BackpropTrainer", "second", **layers, **{own: "own.csv"})
            self.assert_refused(network, shared, "second")
