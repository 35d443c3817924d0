"""Training gives the same results on any threads, ranks and blocks, and across a resume."""

from support.program import snapshot
from support.training import CHECKPOINTS, TrainingTest, exported, logged, regression

OPTIMIZERS = ({"momentum": 0.9, "weightDecay": 0.01}, {"optimizer": "adam"})
STEPS = 8  # an epoch is three


def checkpointed(**trainer):
    network = regression(STEPS, warmupEpochs=1, decayEpochs=[2], decayFactors=[0.5], **trainer)
    network["column"].update(CHECKPOINTS)
    return network


def results(folder):
    files = snapshot(folder / "output", ("*.csv", "*.pvp", "*.npy"))
    state = snapshot(folder / f"checkpoints/Checkpoint{STEPS}", ("*.pvp",))
    assert {"training.csv", "validation.csv", "hidden.pvp", "weights/input_block_W.npy"} < {*files}
    assert "input_block_W.pvp" in state
    return files | {f"state/{name}": data for name, data in state.items()}


class Identical(TrainingTest):
    def test_on_any_number_of_threads(self):
        for trainer in OPTIMIZERS:
            expected = results(self.run_network(checkpointed(**trainer), "1"))
            for threads in "23":
                folder = self.run_network(checkpointed(**trainer), threads, f"-t {threads}")
                self.assert_same_files(results(folder), expected)

    def test_across_a_resume_with_another_seed(self):
        for number, trainer in enumerate(OPTIMIZERS):
            network = checkpointed(**trainer)
            expected = results(self.run_network(network, f"whole{number}"))
            for stop in (3, 4):
                with self.subTest(trainer=trainer, stop=stop):
                    place = f"broken{number}{stop}"
                    network["column"]["stopTime"] = stop
                    self.run_network(network, place)
                    network["column"]["stopTime"] = STEPS
                    folder = self.run_network(network, place, "-t 2 -r -s 87654321")
                    self.assert_same_files(results(folder), expected)

    def test_after_going_back_to_an_earlier_checkpoint(self):
        expected = results(self.run_network(checkpointed()))
        for step in (0, 6):
            folder = self.run_network(checkpointed(), flags=f"-t 1 -c checkpoints/Checkpoint{step}")
            self.assert_same_files(results(folder), expected)

    def test_but_not_with_another_seed_from_the_start(self):
        first = logged(self.run_network(checkpointed()), "loss")
        second = logged(self.run_network(checkpointed(), flags="-t 1 -s 87654321"), "loss")
        assert all(a != b for a, b in zip(first, second, strict=True))


class OnRanks(TrainingTest):
    def setUp(self):
        super().setUp()
        self.network = checkpointed(momentum=0.9)
        self.serial = self.run_network(self.network, "serial")

    def assert_as_serial(self, folder):
        for name in ("training.csv", "validation.csv"):
            assert logged(folder, "loss", name) == logged(self.serial, "loss", name)
        assert exported(folder) == exported(self.serial)

    def test_on_other_layouts(self):
        for flags, ranks in (("-rows 2 -batchwidth 2", 4), ("-columns 3", 3)):
            with self.subTest(flags):
                self.assert_as_serial(
                    self.run_network(self.network, str(ranks), f"-t 1 {flags}", ranks)
                )

    def test_resumed_on_another_layout(self):
        self.run_network(self.network, "moved", "-t 1 -rows 2", 2)
        flags = "-t 1 -batchwidth 2 -c checkpoints/Checkpoint3"
        self.assert_as_serial(self.run_network(self.network, "moved", flags, 2))

    def test_with_blocks_and_across_their_resume(self):
        folder = self.lay_out(self.network, "blocks")
        config = (
            "ParamsFile: net.params\nNumThreads: 1\nNumRows: 2\nBatchWidth: 2\n"
            "CheckpointCellNumRows: 1\nCheckpointCellBatchDimension: 1\n"
        )
        for resume in ("", "CheckpointReadDirectory: checkpoints/Checkpoint3\n"):
            self.write("blocks/run.cfg", config + resume)
            self.succeed("run.cfg", ranks=4, folder=folder)
            assert len(list(folder.glob("output/block_*"))) == 4
            self.assert_as_serial(folder)
