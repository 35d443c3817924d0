"""Which sample a step shows: periods, shuffling, layouts and resumed runs."""

from support.sample_files import NF, NX, NY, NZ, SampleTest, layer, npy, volume

COUNT = 7


def samples(settings):
    return layer("x", "NpyLayer", f'nf = {NF}; inputPath = "x.npy"; {settings}')


def labels(settings=""):
    common = 'broadcastFlag = true; inputPath = "y.npy"; sameSamplesAs = "x";'
    return layer("y", "NpyLayer", common + settings)


class OrderTest(SampleTest):
    def setUp(self):
        super().setUp()
        values = [value for index in range(COUNT) for value in volume(index)]
        self.write("x.npy", npy(values, (COUNT, NZ, NY, NX, NF), "<i2"))
        self.write("y.npy", npy(list(range(COUNT)), (COUNT, 1)))

    def shuffled(self, steps=COUNT):
        return self.model(labels(), samples("shuffle = true;"), steps=steps, batch=4)

    def test_the_period_counts_steps(self):
        group = 'NpyLayer "x" = { nf = 2; inputPath = "x.npy"; displayPeriod = 2; };'
        self.succeed(self.model(group, column=f"nx = {NX}; ny = {NY}; nz = {NZ}; dt = 0.5;"))
        assert self.indices("x") == [0, 1, 0, 1, 0, 1, 2, 3, 2, 3]

    def test_each_epoch_has_its_own_order_from_the_seed(self):
        self.succeed(self.shuffled())
        order = self.indices("x")
        epochs = {tuple(order[first : first + COUNT]) for first in range(0, len(order), COUNT)}
        assert [sorted(epoch) for epoch in epochs] == [list(range(COUNT))] * 4
        assert self.indices("y") == order
        self.succeed(self.shuffled() + " -s 87654321")
        assert self.indices("x") != order

    def test_the_layout_does_not_matter(self):
        self.succeed(self.shuffled() + " -o serial")
        self.succeed(self.shuffled() + " -o split -rows 2 -batchwidth 2", ranks=4)
        self.write(
            "blocks.ini",
            "ParamsFile:model.params\nOutputPath:blocks\nNumThreads:1\nNumColumns:2\nBatchWidth:2\n"
            "CheckpointCellNumColumns:1\nCheckpointCellBatchDimension:1\n",
        )
        self.succeed("blocks.ini", ranks=4)
        self.succeed("merge blocks merged")
        for folder in ("split", "merged"):
            for name in "xy":
                assert self.frames(name, folder) == self.frames(name, "serial")

    def test_blocks_of_rows_read_their_own_rows(self):
        self.succeed(self.shuffled() + " -o serial")
        self.write(
            "blocks.ini",
            "ParamsFile:model.params\nOutputPath:blocks\nNumThreads:1\nNumRows:2\n"
            "CheckpointCellNumRows:1\n",
        )
        self.succeed("blocks.ini", ranks=2)
        self.succeed("merge blocks merged")
        assert self.frames("x", "merged") == self.frames("x", "serial")

    def test_a_resumed_run_keeps_its_order_under_another_seed_and_layout(self):
        self.succeed(self.shuffled() + " -o whole")
        self.succeed(self.shuffled(steps=3))
        (self.folder / "last").rename(self.folder / "third")
        self.succeed(self.shuffled() + " -c third -s 87654321 -batchwidth 2", ranks=2)
        for name in "xy":
            assert self.frames(name) == self.frames(name, "whole")

    def test_a_follower_that_cannot_keep_pace_is_refused(self):
        self.refuse(self.model(samples(""), labels("displayPeriod = 2;")), "displayPeriod")
        self.refuse(self.model(samples(""), labels("shuffle = true;")), "shuffle")
        self.refuse(self.model(samples('sameSamplesAs = "y";'), labels()), "leads back")
        self.write("y.npy", npy([0, 1], (2, 1)))
        self.refuse(self.model(samples(""), labels()), "y.npy has 2 samples", "has 7")
