"""MLPerf's own checkers, on the logs of a small network. `make test-mlperf` runs this."""

import sys

from mlperf_logging.package_checker.seed_checker import SeedChecker

from support.training import TrainingTest, noise, regression

RULES = "3.0.0"


class Checkers(TrainingTest):
    def train(self, place, flags="", ranks=1, **trainer):
        """The targets are small, so that the network soon meets CosmoFlow's goal."""
        network = regression(600, targetError=0.124, momentum=0.9, **trainer)
        for name in ("target", "targetValidation"):
            shape, values = network.arrays[name]
            network.arrays[name] = (shape, noise(name, len(values), 0.05))
        given = ("org='Ünï :::MLLOG x'", "platform=x", "status=onprem", "benchmark=cosmoflow")
        submission = " ".join(f"--submission {entry}" for entry in (*given, "division=closed"))
        folder = self.run_network(network, place, f"-t 1 {submission} {flags}", ranks)
        return sorted(folder.glob("output/**/mllog.txt"))

    def assert_compliant(self, log):
        checker = f"-m mlperf_logging.compliance_checker --usage hpc --ruleset {RULES} --werror"
        self.assertIn("SUCCESS", self.succeed(f"{checker} {log}", program=sys.executable))

    def test_each_kind_of_run_is_compliant(self):
        schedule = {"warmupFrom": 0.005, "decayEpochs": [1, 3], "decayFactors": [0.5, 0.25]}
        for (log,) in (
            self.train("plain"),
            self.train("scheduled", warmupEpochs=1, weightDecay=0.001, **schedule),
            self.train("from-zero", warmupSteps=4),
            self.train("open", "--submission division=open --stage local"),
        ):
            self.assert_compliant(log)

    def test_instances_have_seeds_of_their_own(self):
        logs = self.train("instances", "-instances 2", ranks=2)
        self.assertEqual(len(logs), 2)
        self.assertTrue(SeedChecker(RULES).check_seeds(logs))
        self.assertFalse(SeedChecker(RULES).check_seeds([logs[0], logs[0]]))
        for log in logs:
            self.assert_compliant(log)
