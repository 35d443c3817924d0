"""Results do not depend on the number of threads."""

from support.program import ProgramTest, snapshot, write_lca


class ThreadsTest(ProgramTest):
    def learn(self, kernels, threads, flags, ranks):
        result = self.start(
            f"-p lca.params -t {threads} -o t{threads}/output {flags} "
            f"--set 'column.lastCheckpointDir=\"t{threads}/last\"'",
            ranks=ranks,
            HYPERCOL_KERNELS=kernels,
        )
        if kernels != "portable" and "this CPU runs only" in result.stdout:
            self.skipTest(f"this CPU lacks {kernels}")
        assert result.returncode == 0, result.stdout
        assert f"of {threads} thread" in result.stdout
        assert f"{kernels} kernels" in result.stdout
        return snapshot(self.folder / f"t{threads}", ["*.pvp", "Energy*.txt"])

    def check(self, kernels, flags="", ranks=1):
        write_lca(self)
        alone = self.learn(kernels, 1, flags, ranks)
        weights = alone["output/Dictionary.pvp"]
        frame = len(weights) // 5
        assert weights[frame - 64 : frame] != weights[-64:], "nothing was learnt"
        for threads in (2, 3):
            self.assert_same_files(self.learn(kernels, threads, flags, ranks), alone)

    def test_portable(self):
        self.check("portable")

    def test_avx2(self):
        self.check("avx2")

    def test_avx512(self):
        self.check("avx512")

    def test_large_layers(self):
        self.check(
            "portable",
            "--set column.nx=96 --set column.ny=80 --set V1.nf=40 --set V1.timeConstantTau=50 "
            "--set Input.autoResizeFlag=true",
        )

    def test_on_two_ranks(self):
        self.check("portable", "-rows 2", ranks=2)

    def test_unknown_kernels_are_refused(self):
        write_lca(self)
        self.refuse("-p lca.params", '"fast"', "portable", HYPERCOL_KERNELS="fast")
