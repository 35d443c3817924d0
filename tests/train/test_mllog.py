"""MLPerf logs, and the throughput that they add up to."""

import json
import os

from pytest import approx

from support.campaigns import MARK, events
from support.program import ProgramTest
from support.training import TrainingTest, logged, regression

START = 1_700_000_000


class Logs(TrainingTest):
    def test_holds_the_settings_and_the_course_of_the_run(self):
        schedule = {
            "warmupSteps": 3,
            "warmupFrom": 0.005,
            "decayEpochs": [1],
            "decayFactors": [0.5],
            "weightDecay": 0.002,
        }
        flags = """-t 1 --submission division=open --submission 'org=A "B":::MLLOG \\'"""
        folder = self.run_network(regression(6, targetError=1e-9, **schedule), flags=flags)
        found = events(folder / "output/mllog.txt")
        expected = {
            "submission_org": 'A "B":::MLLOG \\',
            "submission_division": "open",
            "cache_clear": False,
            "number_of_nodes": 1,
            "accelerators_per_node": 0,
            "global_batch_size": 2,
            "seed": 12345678,
            "train_samples": 6,
            "eval_samples": 5,
            "opt_name": "sgd",
            "opt_base_learning_rate": 0.01,
            "opt_learning_rate_warmup_epochs": 1,
            "opt_learning_rate_warmup_factor": 2,
            "opt_weight_decay": 0.001,
            "opt_learning_rate_decay_boundary_epochs": [1],
            "opt_learning_rate_decay_factor": [0.5],
        }
        assert {e["key"]: e["value"] for e in found if e["key"] in expected} == expected
        epoch = ["epoch_start", "epoch_stop", "eval_start", "eval_stop"]
        course = [event for event in found if event["event_type"] != "POINT_IN_TIME"]
        assert [event["key"] for event in course] == [
            "init_start",
            "init_stop",
            "run_start",
            *epoch,
            *epoch,
            "run_stop",
        ]
        assert [e["metadata"]["epoch_num"] for e in course[3:-1]] == [1] * 4 + [2] * 4
        errors = [event["value"] for event in found if event["key"] == "eval_error"]
        self.assert_close(errors, logged(folder, "mae", "validation.csv"), 1e-8)
        assert course[-1]["metadata"] == {"status": "aborted"}

    def test_a_warm_up_from_zero_counts_from_its_first_step(self):
        log = self.run_network(regression(1, warmupSteps=4), flags="--mllog") / "output/mllog.txt"
        assert events(log, "opt_learning_rate_warmup_factor")[0]["value"] == 4

    def test_any_text_makes_one_valid_event_for_its_key(self):
        latin_1 = os.fsdecode("Universität".encode("latin-1"))
        flags = f"--submission org=first --submission org={latin_1} --submission platform=größer"
        log = self.run_network(regression(1), flags=flags) / "output/mllog.txt"
        assert log.read_bytes().isascii()
        found = [event["value"] for event in events(log) if "submission" in event["key"]]
        assert found == ["Universit�t", "größer"]

    def test_staging_comes_before_initialisation(self):
        folder = self.run_network(regression(1), flags="--mllog --stage local")
        first = events(folder / "output/mllog.txt")[:3]
        assert [e["key"] for e in first] == ["staging_start", "staging_stop", "init_start"]
        assert first[2]["time_ms"] == approx(first[1]["time_ms"], abs=1)

    def test_a_log_that_begins_in_a_resumed_run_has_the_seed_and_its_source_line(self):
        self.run_network(regression(1))
        folder = self.run_network(regression(2), flags="-t 1 --mllog -r")
        (seed,) = events(folder / "output/mllog.txt", "seed")
        assert (seed["value"], list(seed["metadata"])) == (12345678, ["file", "lineno"])

    def test_a_resumed_run_goes_on_in_the_log_and_succeeds_at_its_target(self):
        self.run_network(regression(2, targetError=10), flags="-t 1 --mllog")
        folder = self.run_network(regression(9, targetError=10), flags="-t 1 --mllog -r")
        stops = events(folder / "output/mllog.txt", "run_stop")
        assert [stop["metadata"]["status"] for stop in stops] == ["aborted", "success"]
        assert "1 of 1 reached" in self.succeed("throughput output")


class Throughput(ProgramTest):
    def log(self, folder, start, stop=None, status="success", staging=None):
        moments = [("run_start", start, {})]
        if staging:
            moments[:0] = [("staging_start", -staging, {}), ("staging_stop", 0, {})]
        if stop:
            moments.append(("run_stop", stop, {"status": status}))
        lines = [
            MARK + json.dumps({"time_ms": round(1e3 * (START + at)), "key": key, "metadata": more})
            for key, at, more in moments
        ]
        return self.write(f"{folder}/mllog.txt", "\n".join(lines) + "\n")

    def test_637_of_648_in_495_66_minutes(self):
        for i in range(648):
            stop = 495.66 * 60 - (636 - i) * 10
            status = "success" if i < 637 else "aborted"
            self.log(f"job{i % 4}/instance_{i}", i % 5 / 10, stop, status, staging=30 + i % 7)
        said = self.succeed("throughput job0 job1 job2 job3 ./job0/instance_0")
        for line in (
            "637 of 648 reached their target",
            "495.66 minutes",
            "throughput    1.29 models a minute",
            "staging       36.000 s",
            "start skew    0.400 s",
        ):
            assert line in said

    def test_the_best_cut_off_leaves_out_a_straggler(self):
        for number, stop in enumerate((100, 110, 120, 600, None)):
            killed = self.log(f"runs/{number}", 0, stop)
        killed.write_text(killed.read_text() + MARK + '{"time_ms": 17')
        said = self.succeed("throughput runs")
        assert "4 of 5 reached" in said
        assert "throughput    0.40 models" in said
        assert "best cut-off  3 models in 2.00 minutes, 1.50 models a minute" in said

    def test_reads_a_log_with_latin_1_text(self):
        log = self.log("run", 0, 60)
        event = '{"time_ms": 0, "key": "submission_org", "value": "Universität"}\n'
        log.write_bytes((MARK + event).encode("latin-1") + log.read_bytes())
        said = self.succeed("throughput run")
        assert "throughput    1.00 models" in said
        assert "warning" not in said

    def test_wrong_calls(self):
        self.refuse("throughput .", "no mllog.txt")
        self.write("bad/mllog.txt", f'\n{MARK}{{"key": "run_start"}}\n')
        self.refuse("throughput bad", "bad/mllog.txt:2", "time_ms")
        assert self.start("throughput").returncode == 2
        self.refuse("-p x --submission colour=red", "takes org, platform")
