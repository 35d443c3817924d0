"""Every registered type, flat and deep, has the same bytes on any threads, ranks and I/O blocks."""

import re

from support.all_types import FLAT_ONLY, input_files, params
from support.layouts import Layout, SameBytes, random_layouts
from support.program import ProgramTest

DEPTH = 3


def files(depth, flat_only=()):
    return {"all.params": params(depth, flat_only), **input_files(depth)}


class AllTypes(ProgramTest):
    def check(self, depth, flat_only):
        runs = SameBytes(self, files(depth, flat_only))
        runs.check(Layout(threads=3))
        runs.check_resume(Layout(threads=2))
        *layouts, last = random_layouts(depth, 3, depth, batch=2)
        for layout in layouts:
            runs.check(layout)
        runs.check_resume(last)

    def test_every_registered_type_has_an_entry(self):
        registered = set(re.findall(r"^\w+", self.succeed("describe"), re.M))
        text = params(1, FLAT_ONLY)
        used = set(re.findall(r'^(\w+) "', text, re.M))
        used |= set(
            re.findall(r'(?:InitVType|weightInitType|normalizeMethod|loss) = "(\w+)"', text)
        )
        assert used == registered

    def test_flat(self):
        self.check(1, FLAT_ONLY)

    def test_volume(self):
        self.check(DEPTH, ())

    def test_flat_types_refuse_a_volume_by_name(self):
        for kind in FLAT_ONLY:
            with self.subTest(kind):
                for name, content in files(DEPTH, [kind]).items():
                    self.write(f"{kind}/{name}", content)
                self.refuse("-p all.params -t 1", kind, "nz", folder=self.folder / kind)
