"""-instances: independent columns in one job."""

import re
import shutil

from support.program import LCA, ProgramTest, printed_settings, snapshot, write_lca

RESULTS = ("*.pvp", "*.bin", "Energy*")
SWEEP = 'ParameterSweep "V1":timeConstantTau = { 20; 25; 30; 35; 40; };\n'


class Instances(ProgramTest):
    def setUp(self):
        super().setUp()
        write_lca(self)

    def results(self, *folders):
        return {
            f"{number}/{name}": content
            for number, folder in enumerate(folders)
            for name, content in snapshot(self.folder / folder, RESULTS).items()
        }

    def instance(self, number):
        return self.results(f"output/instance_{number}", f"last/instance_{number}")

    def test_four_instances_equal_four_runs_and_a_broken_one_leaves_three(self):
        said = self.succeed("-p lca.params -t 1 -instances 4", ranks=8)
        self.assertIn("4 of 4 instances have finished", said)
        self.assertIn("[instance_3] 2 ranks", said)
        expected, seeds = [], []
        for number in range(4):
            printed = printed_settings(self.folder / f"output/instance_{number}/pv.params")
            seeds.append(printed["column.randomSeed"])
            folders = f"-o alone{number} --set column.lastCheckpointDir=end{number}"
            self.succeed(f"-p lca.params -t 1 -s {seeds[-1]} {folders}", ranks=2)
            expected.append(self.results(f"alone{number}", f"end{number}"))
            self.assert_same_files(self.instance(number), expected[-1])
        self.assertEqual((seeds[0], len(set(seeds))), ("31641439", 4))

        for folder in ("output", "last"):
            shutil.rmtree(self.folder / folder)
        obstacle = self.write("output/instance_2", "a file where its folder belongs")
        broken = self.start("-p lca.params -t 1 -instances 4", ranks=8)
        self.assertEqual(broken.returncode, 1, broken.stdout)
        self.assertIn("[instance_2] error: cannot create the folder", broken.stdout)
        self.assertIn("3 of 4 instances have finished; failed: instance_2", broken.stdout)
        for number in (0, 1, 3):
            self.assert_same_files(self.instance(number), expected[number])

        obstacle.unlink()
        times = {path: path.stat().st_mtime_ns for path in self.folder.glob("*/instance_*/**/*")}
        said = self.succeed("-p lca.params -t 1 -instances 4 -r", ranks=8)
        self.assertEqual(sorted(re.findall(r"(\d)\] Finished already", said)), ["0", "1", "3"])
        self.assertEqual({path: path.stat().st_mtime_ns for path in times}, times)
        self.assert_same_files(self.instance(2), expected[2])

    def test_resuming_goes_on_from_each_instance_s_checkpoint(self):
        flags = "-p lca.params -t 1 -instances 2"
        self.succeed(flags, ranks=2)
        expected = [self.instance(0), self.instance(1)]
        self.succeed(f"{flags} --set column.stopTime=15", ranks=2)
        self.succeed(f"{flags} -r -l log", ranks=2)
        for number in range(2):
            self.assert_same_files(self.instance(number), expected[number])
            self.assertIn(
                "Resuming at t = 15", (self.folder / f"log.instance_{number}").read_text()
            )
        self.assertIn("2 of 2 instances have finished", (self.folder / "log").read_text())

    def test_a_sweep_is_shared_out_and_gives_what_it_gives_in_turn(self):
        self.write("lca.params", LCA + SWEEP)
        self.succeed("-p lca.params -t 1 -o turn --set column.lastCheckpointDir=end")
        self.write("run.ini", "ParamsFile = lca.params\nNumInstances = 2\nNumThreads = 1\n")
        said = self.succeed("run.ini", ranks=2)
        shares = sorted(re.findall(r"instance_(\d)\] Run (\d)", said))
        self.assertEqual(["".join(share) for share in shares], ["01", "03", "05", "12", "14"])
        self.assert_same_files(self.results("output", "last"), self.results("turn", "end"))

    def test_broken_and_diverging_runs_of_a_sweep_stop_no_others(self):
        lists = '"missing.txt"; "images.txt"; "images.txt"; "images.txt"; "images.txt";'
        sweeps = (
            f'ParameterSweep "Input":inputPath = {{ {lists} }};\n'
            'ParameterSweep "V1":timeConstantTau = { 20; 20; 20; 20; 20; };\n'
            'ParameterSweep "V1":nf = { 19; 19; 19; -1; 19; };\n'
            'ParameterSweep "Dictionary":strength = { 1; 1e12; 1; 1; 1; };\n'
        )
        self.write("lca.params", LCA + sweeps)
        result = self.start("-p lca.params -t 1 -instances 2", ranks=2)
        self.assertEqual(result.returncode, 1, result.stdout)
        self.assertIn(
            "2 of 5 runs have finished; failed: paramsweep_0, paramsweep_3; blown up: paramsweep_1",
            result.stdout,
        )
        self.assertIn("2 of 3 reached their target", self.succeed("throughput output"))

    def test_a_sweep_in_turn_goes_on_after_a_run_that_diverges(self):
        self.write("lca.params", LCA + 'ParameterSweep "Dictionary":strength = { 1e12; 1; };')
        result = self.start("-p lca.params -t 1")
        self.assertEqual(result.returncode, 1, result.stdout)
        self.assertRegex(result.stdout, "(?s)has diverged.*Finished at t = 40.*1 of the sweep's 2")

    def test_a_mistake_that_all_share_is_told_once(self):
        self.refuse("-p lca.params -instances 2 --set V1.nf=0", "nf", ranks=2)
        self.refuse("-p lca.params -instances 2", "does not divide the number of ranks, 1")
        self.refuse("-p lca.params -instances 1 -c last", "each instance has its own")
