"""What a user reads when something is wrong, on one rank and on several."""

from support.program import LCA, ProgramTest, write_lca

MISSPELT = LCA.replace("VThresh", "VTresh")
COMPLAINT = 'lca.params:12: V1: unknown parameter "VTresh"; did you mean "VThresh"?'


class MessagesTest(ProgramTest):
    def test_a_sound_run_is_quiet(self):
        write_lca(self)
        output = self.succeed("-p lca.params -t 1 --set column.progressInterval=1000")
        assert "warning" not in output
        assert len(output.splitlines()) < 15, output

    def test_an_unknown_parameter_is_a_warning_that_is_repeated_at_the_end(self):
        write_lca(self, MISSPELT)
        for ranks in (1, 4):
            lines = self.succeed("-p lca.params -t 1", ranks=ranks).splitlines()
            assert lines.count(f"warning: {COMPLAINT}") == 2, lines
            assert "Warnings from this run, once more:" in lines
            if ranks == 1:
                assert lines[-1] == f"warning: {COMPLAINT}"

    def test_error_on_unused_param_makes_it_an_error(self):
        write_lca(self, MISSPELT)
        self.refuse("-p lca.params --set column.errorOnUnusedParam=true", COMPLAINT)
        assert not (self.folder / "output/V1.pvp").exists()

    def test_energy_that_blows_up_is_reported(self):
        write_lca(self)
        output = self.succeed(
            "-p lca.params -t 1 --set V1.timeConstantTau=0.5 --set column.stopTime=45", ranks=2
        )
        assert output.count("Energy: the run has blown up at t = ") == 2, output
        assert "raise timeConstantTau" in output

    def test_weights_that_blow_up_are_reported(self):
        write_lca(self, LCA[: LCA.index("ColumnEnergyProbe")].replace("normalizeL2", "none"))
        output = self.refuse("-p lca.params -t 1 --set Dictionary.dWMax=1e20")
        assert output.count("the run has diverged at step 11") == 1, output
        assert "lower dWMax of Dictionary" in output

    def test_errors_print_once_on_four_ranks(self):
        write_lca(self)
        self.write("broken.params", LCA.replace("nf = 19;", "nf = 19"))
        self.write("file", "")
        for arguments, words in (
            ("-p lca.params --nonsense", "--nonsense"),
            ("-p missing.params", "missing.params"),
            ("-p broken.params", "broken.params:11: "),
            ("-p lca.params --set ErrorToV1.preLayerName=Eror", 'did you mean "Error"?'),
            ("-p lca.params --set Input.inputPath=none.txt", "none.txt"),
            ("-p lca.params -o file/output", "file"),
        ):
            with self.subTest(arguments):
                self.refuse(f"{arguments} -t 1", words, ranks=4)

    def test_an_image_that_is_missing_in_mid_run_ends_all_ranks(self):
        write_lca(self)
        (self.folder / "5.ppm").unlink()
        # With blocks, only the root of the second one meets the missing file.
        self.write("blocks.cfg", "BatchWidth:2\nCheckpointCellBatchDimension:1\n")
        for ranks, start, folder in (
            (1, "", "output"),
            (4, "-batchwidth 2", "output"),
            (4, "blocks.cfg", "output/block_col0row0elem1"),
        ):
            with self.subTest(ranks=ranks, start=start):
                self.refuse(f"{start} -p lca.params -t 1", "Input", "5.ppm", ranks=ranks)
                assert "3.ppm" in (self.folder / folder / "timestamps/Input.txt").read_text()
