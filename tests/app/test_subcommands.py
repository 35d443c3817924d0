"""What holds for every subcommand that --help lists."""

import re

from support.program import ProgramTest


class SubcommandTest(ProgramTest):
    def subcommands(self):
        listed = self.succeed("--help").partition("\nCommands")[2]
        names = re.findall(r"^  (\w+) ", listed, re.M)
        assert {"new", "check", "describe", "plan", "throughput"} <= set(names)
        return names

    def test_help_has_an_example(self):
        for name in self.subcommands():
            with self.subTest(name):
                text = self.succeed(f"{name} --help")
                assert text.startswith(f"usage: hypercol {name} "), text
                assert re.search(rf"\nExamples?: .*hypercol {name} ", text)

    def test_a_wrong_call_gets_one_line_and_status_2(self):
        calls = ["chekc lca.params", "--no-such-flag", ""]
        for name in self.subcommands():
            calls += [f"{name} --no-such-flag", f"{name} x --no-such-flag"]
            calls += [f"{name} a b" if name == "describe" else name]
        for call in calls:
            with self.subTest(call):
                result = self.start(call)
                assert result.returncode == 2, result.stdout
                assert re.search(r"\Aerror: .+\n\Z", result.stdout)
        assert list(self.folder.iterdir()) == []

    def test_a_misspelt_subcommand_gets_a_hint(self):
        self.refuse("chekc lca.params", 'did you mean "check"')
