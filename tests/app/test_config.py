"""Config files, in PetaVision's spelling and as INI. None of them may be misread in silence."""

from support.program import ProgramTest, printed_settings, write_lca


class ConfigTest(ProgramTest):
    def setUp(self):
        super().setUp()
        write_lca(self)

    def expect(self, text, output):
        """The config must lead to this output folder, and to the seed 12345678."""
        self.write("run.cfg", text)
        assert "warning" not in self.succeed("run.cfg -n")
        printed = self.folder / output / "pv.params"
        settings = printed_settings(printed)
        printed.unlink()
        assert settings["column.outputPath"] == output
        assert settings["column.randomSeed"] == "12345678"

    def expect_path(self, line, output):
        self.expect(f"ParamsFile:lca.params\n{line}\nRandomSeed = 12345678\n", output)

    def expect_refusal(self, line, *words):
        self.write("run.cfg", f"ParamsFile:lca.params\n{line}\n")
        self.refuse("run.cfg -n", "run.cfg:2: ", *words)

    def test_both_spellings_as_editors_save_them(self):
        for separator in (":", " : ", "=", "\t= "):
            pairs = [("ParamsFile", "lca.params"), ("RandomSeed", "12345678"), ("OutputPath", "o")]
            lines = [separator.join(pair) for pair in pairs]
            for start, end in (("", "\n"), ("\ufeff", "\r\n"), ("# old Mac\r", "\r")):
                with self.subTest(separator=separator, start=start):
                    self.expect(start + end.join(lines), "o")

    def test_sections_comments_and_letter_case(self):
        self.expect(
            "; a run\n[files] # what to read\nparamsfile = lca.params\n\nOUTPUTPATH = o\n"
            "[other]\n  RandomSeed = 12345678 ; fixed\n",
            "o",
        )

    def test_comment_marks_inside_a_name(self):
        for line, output in (
            ("OutputPath:run#1;a", "run#1;a"),
            ("OutputPath = run#2;b", "run#2;b"),
            ("OutputPath = run3 # the third", "run3"),
            ('OutputPath = "run #4; d" ; quoted', "run #4; d"),
            ("OutputPath = 'run 5'", "run 5"),
            (r'OutputPath = "run\6\\a\"', r"run\6\\a" + "\\"),
            (r"OutputPath = run\7", r"run\7"),
            ("OutputPath = a:b=c", "a:b=c"),
            ("OutputPath:a=b:c", "a=b:c"),
        ):
            with self.subTest(line):
                self.expect_path(line, output)

    def test_odd_names_are_kept_as_petavision_keeps_them_but_with_a_warning(self):
        for line, name, warning in (
            ("OutputPath:run # first", "run # first", "all of <run # first> is the name"),
            ('OutputPath:"run"', '"run"', 'all of <"run"> is the name'),
            ("OutputPath = run\u00a0", "run\u00a0", "a no-break space"),
        ):
            with self.subTest(line):
                self.write("run.cfg", f"ParamsFile:lca.params\n{line}\n")
                assert f"warning: run.cfg:2: {warning}" in self.succeed("run.cfg -n")
                assert (self.folder / name).is_dir()

    def test_doubtful_names_are_refused(self):
        self.expect_refusal("OutputPath = run #1", "double quotes")
        self.expect_refusal('OutputPath = "run', "no closing quote")
        self.expect_refusal('OutputPath = "run" 1', "after its closing quote")
        self.expect_refusal("OutputPath = run\\", "backslash")

    def test_long_lines(self):
        deep = "/".join(["d" * 100] * 12)
        self.expect_path(f"# {'x' * 5000}\nOutputPath:{deep}", deep)
        self.expect_path(f'OutputPath = "o" # {"x" * 5000}', "o")
        self.expect_refusal(f"OutputPath = {deep}", "OutputPath:value")

    def test_numbers_are_whole(self):
        for separator in (":", " = "):
            for value in ("4x", "1.5", "1,000", "0x2", "99999999999"):
                with self.subTest(separator=separator, value=value):
                    self.expect_refusal(f"NumRows{separator}{value}", f'"{value}"', "whole number")

    def test_mistakes_name_their_line(self):
        self.expect_refusal("NumRow = 2", 'did you mean "NumRows"?')
        self.expect_refusal("NumRows 2", "expected Key:value or Key = value")
        self.expect_refusal("Restart = maybe", "true or false")

    def test_utf16_is_refused(self):
        self.write("run.cfg", "ParamsFile:lca.params\n".encode("utf-16"))
        self.refuse("run.cfg", "UTF-16")

    def test_flags_win_over_the_file(self):
        self.write("run.cfg", "ParamsFile = lca.params\nOutputPath = file\n")
        self.succeed("run.cfg -n -o flag")
        assert (self.folder / "flag/pv.params").exists()
        assert not (self.folder / "file").exists()

    def test_the_layout_reaches_all_ranks(self):
        self.write("run.cfg", "ParamsFile = lca.params\n[grid]\nNumRows = 2\nBatchWidth = 2\n")
        assert "columns 1, rows 2, batch width 2" in self.succeed("run.cfg -t 1", ranks=4)
