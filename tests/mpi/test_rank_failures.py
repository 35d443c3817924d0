"""Whatever fails on one of four ranks in two I/O blocks, all end at once with one message.

The suite tries a sample of the places that can fail. SURVEY_STRIDE=1 tries them all.
"""

import os
import re

from support import menagerie
from support.checkpointing import FAULTY, TWO_BLOCKS_OF_TWO, CheckpointTest, Layout, output_files
from support.training import TrainingTest

STRIDE = int(os.environ.get("SURVEY_STRIDE", "37"))
SIDE_BY_SIDE = Layout((2, 2, 1), (1, 2, 1))
ROWS_AND_SLICES = Layout((1, 2, 2), (1, 2, 1))


class RankFailures(CheckpointTest, TrainingTest):
    def run_faulty(self, folder, flags, layout, **environment):
        config = self.write(layout.name, layout.config)
        return self.start(f"{config} {flags}", 4, FAULTY, folder, **environment)

    def check_run(self, run, sound):
        log = (run / "log").read_text()
        statuses = re.findall(r"(?m)^status: (\d+)$", log)
        context = f"place {run.name}: " + "\n".join(re.findall(r"(?m)^(?:fault|error).*", log))
        assert statuses == statuses[:1] * 4, context
        if statuses[0] == "0":
            # Such as closing an input, or reading ahead what is never shown.
            assert "error: " not in log, context
            assert output_files(run / "output") == sound, context
            return False
        (message,) = re.findall(r"(?m)^error: .*", log)
        cause = "out of memory" if "fault: allocate" in log else "Input/output error"
        assert cause in message, context
        return True

    def survey(self, flags, layout, rank):
        folder = self.place("survey")
        plan = {"FAULT_SURVEY": STRIDE, "FAULT_RANK": rank, "FAULT_FIRST": rank % STRIDE}
        plan = {name: str(value) for name, value in plan.items()}
        result = self.run_faulty(folder, f"{flags} -t 1", layout, **plan)
        assert result.returncode == 0, result.stdout
        log = (folder / "sound/log").read_text()
        assert log.count("status: 0") == 4, log
        sound, failures = output_files(folder / "sound/output"), 0
        for run in folder.glob("[0-9]*"):
            with self.subTest(rank=rank):
                failures += self.check_run(run, sound)
        assert failures > 50 // STRIDE

    def survey_resumed(self, params, layout, rank):
        origin = self.place("origin")
        flags = f"-p {params} -t 1 --set column.stopTime=1 --set column.lastCheckpointDir=last"
        assert self.run_faulty(origin, flags, layout).returncode == 0
        self.survey(f"-p {params} -c {origin}/last", layout, rank)

    def test_every_type_on_the_first_rank(self):
        self.survey(f"-p {menagerie.write_layers(self)}", TWO_BLOCKS_OF_TWO, 0)

    def test_every_type_on_a_rank_that_is_no_root(self):
        self.survey(f"-p {menagerie.write_layers(self)}", SIDE_BY_SIDE, 3)

    def test_every_type_resumed_on_the_second_root(self):
        self.survey_resumed(menagerie.write_layers(self), SIDE_BY_SIDE, 1)

    def test_training_on_the_first_rank(self):
        self.survey(f"-p {menagerie.write_training(self)}", ROWS_AND_SLICES, 0)

    def test_training_on_a_rank_that_is_no_root(self):
        self.survey(f"-p {menagerie.write_training(self)}", ROWS_AND_SLICES, 3)

    def test_training_resumed_on_the_second_root(self):
        self.survey_resumed(menagerie.write_training(self), ROWS_AND_SLICES, 2)

    def test_no_type_is_left_out(self):
        params = menagerie.write_layers(self), menagerie.write_training(self)
        used = set(re.findall(r'(?m)^(\w+) "', "".join(path.read_text() for path in params)))
        listed = re.findall(r"(?m)^(\w+) +(?:layer|connection|probe) ", self.succeed("describe"))
        assert len(listed) > 50
        assert set(listed) - used == set()

    def test_the_job_ends_when_one_block_misses_an_image(self):
        params = menagerie.write_layers(self)
        (self.folder / "dog3.pgm").unlink()
        flags = f"-p {params} -t 1 --set Image.batchMethod=byFile"
        self.assert_failed(self.run_faulty(self.folder, flags, TWO_BLOCKS_OF_TWO), "dog3.pgm")
        assert list(self.folder.glob("output/*/Image.pvp"))

    def test_an_mpi_without_threads_gets_none(self):
        flags = "-p net.params -t 2"
        result = self.run_faulty(self.folder, flags, SIDE_BY_SIDE, FAULT_NO_THREADS="1")
        assert result.returncode == 0, result.stdout
        assert "each rank has one thread" in result.stdout
        flags = f"-p {menagerie.write_layers(self)} -t 1"
        result = self.run_faulty(self.folder, flags, SIDE_BY_SIDE, FAULT_NO_THREADS="1")
        self.assert_failed(result, "input is read by a thread")
