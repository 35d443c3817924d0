"""Files and flags as people save and type them give the clean result, or name the cause."""

import shutil
import subprocess

from support import menagerie
from support.checkpointing import FAULTY, CheckpointTest, output_files, state_files
from support.program import printed_settings
from support.training import TrainingTest

MODEL = """\
// Two pictures and their classes.
HyPerCol "column" = {
    nx = 2; ny = 2; nbatch = 2; stopTime = 1; dt = 0.5; randomSeed = 12345678;
    lastCheckpointDir = "";
};
ImageLayer "Image" = { nf = 1; phase = 1; inputPath = "mes données/liste d'été.txt";
    displayPeriod = 1; };
FilenameParsingLayer "Class" = { broadcastFlag = true; nf = 2; inputLayerName = "Image";
    classList = "classes.txt"; gtClassTrueValue = 0.25; };
"""
FILES = {
    "run.ini": "ParamsFile:modèle 1.params\nOutputPath = output\nNumThreads = 1\nDryRun:false\n",
    "modèle 1.params": MODEL,
    "model.lua": "-- Prints the params.\n"
    + "".join(f"print [[{line} ]]\n" for line in MODEL.splitlines()),
    "mes données/liste d'été.txt": "mes données/félin 1.pgm\nmes données/chien 2.pgm\n",
    "classes.txt": "félin\nchien\n",
}
HABITS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n\n"),
    "trailing spaces": lambda text: text.replace("\n", " \t \n"),
    "tabs": lambda text: "\t" + text.replace(" = ", "\t=\t").replace("\n", "\n\t"),
}


class SavedFiles(CheckpointTest):
    def setUp(self):
        super().setUp()
        self.write("mes données/félin 1.pgm", b"P5 2 2 255\nabcd")
        self.write("mes données/chien 2.pgm", b"P5 2 2 255\nefgh")
        self.expected = self.outcome(self.run_with("run.ini", FILES["run.ini"]))

    def run_with(self, name, content, flags=""):
        for path, text in {**FILES, name: content}.items():
            self.write(path, text)
        shutil.rmtree(self.folder / "output", ignore_errors=True)
        script = "-p model.lua" if name == "model.lua" else ""
        return self.start(f"run.ini {script} {flags}", program=FAULTY)

    def outcome(self, result):
        assert result.returncode == 0, result.stdout
        return output_files(self.folder / "output")

    def test_the_habits_of_editors_change_nothing(self):
        for name, text in FILES.items():
            for habit, save in HABITS.items():
                with self.subTest(name=name, habit=habit):
                    found = self.outcome(self.run_with(name, save(text)))
                    self.assert_same_files(found, self.expected)

    def test_keys_and_booleans_in_any_letter_case(self):
        config = "paramsfile:modèle 1.params\nOUTPUTPATH = output\ndryrun = FALSE\nrestart:False\n"
        self.assert_same_files(self.outcome(self.run_with("run.ini", config)), self.expected)

    def test_utf16_is_named(self):
        for name, text in FILES.items():
            for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
                with self.subTest(name=name, encoding=encoding):
                    self.assert_failed(self.run_with(name, text.encode(encoding)), name, "UTF-16")

    def test_slips_of_the_hand_are_named(self):
        for name, right, wrong, cause in (
            ("modèle 1.params", '"classes.txt"', "“classes.txt”", "straight double quotes"),
            ("modèle 1.params", '"classes.txt"', "„classes.txt“", "straight double quotes"),
            ("modèle 1.params", '"classes.txt"', "\u2018classes.txt\u2019", "straight double"),
            ("modèle 1.params", "0.25", "0,25", "fractions take a point"),
            ("modèle 1.params", "0.25", "\u22120.25", "plain hyphen"),
            ("modèle 1.params", "true", "True", "lower case"),
            ("model.lua", "print [[// Two", "print “x” [[", "model.lua:2"),
            ("model.lua", "print [[// Two", "print “x” [[", "curly quote"),
            ("run.ini", "output", "“output”", "straight"),
            ("run.ini", "DryRun:false", "MaxTime = 1,5h", '"1,5h"'),
        ):
            with self.subTest(wrong=wrong):
                self.assert_failed(self.run_with(name, FILES[name].replace(right, wrong)), cause)

    def test_what_is_dropped_unseen_gets_a_warning(self):
        for name, right, wrong, warning in (
            ("modèle 1.params", "gtClassT", "/* true */ gtClassT", "1.params:9: a"),
            ("modèle 1.params", "// Two", "/ nx = 3; Two", "1.params:1: a"),
            ("modèle 1.params", "// Two", "/* nx = 3; */ // ny = 3; Two", None),
            ("model.lua", "print [[// Two", "x = True; print [[//", "model.lua:2: True is nil"),
        ):
            with self.subTest(wrong=wrong):
                text = FILES[name].replace(right, wrong).replace("0.25; };", "0.25;\n};")
                result = self.run_with(name, text)
                assert result.returncode == 0, result.stdout
                assert ("warning" in result.stdout) == bool(warning), result.stdout
                assert (warning or "") in result.stdout

    def test_slips_in_flags_are_named(self):
        for flags, cause in (
            ("--rows 1", 'did you mean "-rows"'),
            ("\u2013rows 1", "plain hyphen"),
            ("--set column.dt=0,5", "0,5"),
            ("--set column.outputPath=“o”", "curly quote"),
        ):
            with self.subTest(flags=flags):
                self.assert_failed(self.run_with("run.ini", FILES["run.ini"], flags), cause)


COMMA_LOCALE = """\
LC_NUMERIC
decimal_point "<U002C>"
thousands_sep "<U002E>"
grouping 3;3
END LC_NUMERIC
"""


class DecimalComma(CheckpointTest, TrainingTest):
    def setUp(self):
        super().setUp()
        self.locale = {"LOCPATH": str(self.folder), "LC_ALL": "comma"}
        if not shutil.which("localedef"):
            self.skipTest("localedef is missing")
        source = self.write("comma.source", COMMA_LOCALE)
        build = ["localedef", "-c", "-i", source, self.folder / "comma"]
        subprocess.run(build, capture_output=True, check=False)
        shown = self.start("%.1f 1", program="printf", **self.locale).stdout
        if shown != "1,0":
            self.skipTest("localedef cannot make a locale here")

    def test_the_callers_locale_changes_no_number(self):
        def run(params, **environment):
            folder = self.place("run")
            flags = f"-p {params} -t 2 --set column.lastCheckpointDir=last"
            self.succeed(flags, program=FAULTY, folder=folder, **environment)
            files = output_files(folder / "output") | state_files(folder / "last")
            shutil.copy(folder / "output/pv.params.lua", self.folder)
            return files, printed_settings(folder / "output/pv.params")

        layers, training = menagerie.write_layers(self), menagerie.write_training(self)
        for params in (training, layers, self.folder / "pv.params.lua"):
            assert run(params) == run(params, FAULT_LOCALE="comma", **self.locale)
