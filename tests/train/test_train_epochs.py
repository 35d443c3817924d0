"""Validation, schedules in epochs, the ends of a run, and using what was learned."""

from support.program import snapshot
from support.training import CHECKPOINTS, TrainingTest, exported, logged, regression, shown

VALIDATION = "validation.csv"


def inference(samples):
    """Shows the validation set of a `regression`, a sample a step."""
    network = regression(samples, validation=samples, batch=1)
    del network.groups["trainer"]
    network["input"]["shuffle"] = False
    for name in ("input", "target"):
        network[name]["inputPath"] = network[name].pop("validationPath")
    return network


def with_weights_of(network, folder):
    network.arrays.update(exported(folder))
    return network


class Validation(TrainingTest):
    def test_it_is_the_error_of_an_inference_run(self):
        for samples in (4, 5, 1):
            with self.subTest(samples=samples):
                trained = self.run_network(regression(6, validation=samples), "train")
                network = with_weights_of(inference(samples), trained)
                outputs = shown(self.run_network(network, "infer"), "output")
                targets = network.arrays["targetValidation"][1]
                errors = [abs(a - b) for a, b in zip(outputs, targets, strict=True)]
                self.assert_close(
                    [logged(trained, column, VALIDATION)[-1] for column in ("loss", "mae")],
                    [sum(error**power for error in errors) / len(errors) for power in (2, 1)],
                )

    def test_it_does_not_change_the_training(self):
        patterns = ("training.csv", "*.pvp", "*.npy")
        validated = self.run_network(regression(7, momentum=0.9), "with")
        plain = self.run_network(regression(7, validation=0, momentum=0.9), "without")
        self.assert_same_files(
            snapshot(validated / "output", patterns), snapshot(plain / "output", patterns)
        )
        assert not (plain / "output" / VALIDATION).exists()


class Epochs(TrainingTest):
    def test_an_epoch_that_ends_within_a_batch_ends_with_its_step(self):
        schedule = {"warmupEpochs": 1, "decayEpochs": [2, 3], "decayFactors": [0.5, 0.25]}
        network = regression(100, count=5, warmupFrom=0.004, maxEpochs=4, **schedule)
        folder = self.run_network(network)
        self.assert_close(
            logged(folder, "learningRate"),
            [0.006, 0.008, 0.01, 0.01, 0.01, 0.005, 0.005, 0.005, 0.0025, 0.0025],
        )
        assert logged(folder, "epoch", VALIDATION) == [1, 2, 3, 4]
        assert logged(folder, "step", VALIDATION) == [3, 5, 8, 10]
        assert "has reached maxEpochs = 4" in self.said

    def test_a_longer_display_period_lengthens_them(self):
        network = regression(100, validation=0, maxEpochs=1)
        network["input"]["displayPeriod"] = 2
        assert logged(self.run_network(network), "step") == [1, 2, 3, 4, 5, 6]

    def test_a_higher_limit_lets_a_run_go_on(self):
        network = regression(100, maxEpochs=1)
        self.run_network(network)
        network["trainer"]["maxEpochs"] = 2
        folder = self.run_network(network, flags="-t 1 -r")
        assert logged(folder, "step", VALIDATION) == [3, 6]

    def test_the_target_error_ends_the_run_for_good(self):
        network = regression(30, validation=6)
        network["column"].update(CHECKPOINTS, checkpointWriteStepInterval=100)
        for name in ("input", "target"):
            network[name]["validationPath"] = network[name]["inputPath"]
        errors = logged(self.run_network(network, "free"), "mae", VALIDATION)
        target = network["trainer"]["targetError"] = errors[4] * 1.00001
        epochs = 1 + next(i for i, error in enumerate(errors) if error <= target)
        assert epochs > 1

        folder = self.run_network(network, "aimed")
        assert f"after {epochs} epochs" in self.said
        assert logged(folder, "mae", VALIDATION) == errors[:epochs]
        assert len(logged(folder, "step")) == 3 * epochs
        patterns = ("*.csv", "*.pvp", "*.npy")
        before = snapshot(folder, patterns)
        self.run_network(network, "aimed", "-t 1 -r")
        assert "has met targetError" in self.said
        self.assert_same_files(snapshot(folder, patterns), before)


class Inference(TrainingTest):
    def test_exported_weights_at_the_rate_0_are_the_initial_ones(self):
        network = regression(2, learningRate=0)
        initial = {name: network.arrays[name] for name in network.parameters()}
        assert exported(self.run_network(network)) == initial

    def test_a_checkpoint_and_the_exported_weights_give_the_same_output(self):
        trained = self.run_network(regression(4), "train")
        expected = shown(self.run_network(with_weights_of(inference(5), trained), "npy"), "output")
        network = inference(5)
        assert shown(self.run_network(network, "untrained"), "output") != expected
        network["column"]["initializeFromCheckpointDir"] = "../train/last"
        for name in network.parameters():
            network[name.rpartition("_")[0]]["initializeFromCheckpointFlag"] = True
        assert shown(self.run_network(network, "checkpoint"), "output") == expected

    def test_a_trainer_with_nothing_to_learn_drops_nothing_out(self):
        network = inference(5)
        expected = shown(self.run_network(network, "plain"), "output")
        network.train()
        for name in network.parameters():
            network[name.rpartition("_")[0]]["plasticityFlag"] = False
        assert shown(self.run_network(network, "frozen"), "output") == expected
