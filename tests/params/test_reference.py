"""docs/reference.md is what the parameter tables say."""

import re

from support.program import ROOT, ProgramTest


class Reference(ProgramTest):
    def test_the_page_is_up_to_date(self):
        page = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
        is_current = page == self.succeed("describe --all")
        assert is_current, "docs/reference.md is stale; run `make reference`"

    def test_every_type_has_all_its_parameters_there(self):
        sections = self.succeed("describe --all").split("\n## ")[1:]
        entries = dict(section.split("\n", 1) for section in sections)
        types = [line.split()[0] for line in self.succeed("describe").splitlines()]
        assert list(entries) == types
        for name in types:
            own = re.findall(r"^\| (`\w+`)", self.succeed(f"describe {name}"), re.M)
            assert [param for param in own if param not in entries[name]] == [], name
