"""The check that folders include only from those above them, and modules in no circle."""

import sys

from support.program import ROOT, ProgramTest


class IncludeOrderTest(ProgramTest):
    def test_only_includes_from_below_are_named(self):
        self.write("src/base/text.h", "")
        self.write("io/writer.h", '#include "base/text.h"\n#include <stdio.h>\n')
        check = f"'{ROOT}/tools/check_includes.py' ."
        self.succeed(check, program=sys.executable)

        self.write("src/base/text.c", '#include "text.h"\n#include "io/writer.h"\n')
        result = self.start(check, program=sys.executable)
        assert result.returncode == 1
        assert result.stdout == "src/base/text.c:2: src/base may not include from io\n"

    def test_a_circle_through_a_source_file_is_named(self):
        self.write("io/a.h", '#include "io/b.h"\n')
        self.write("io/a.c", '#include "io/a.h"\n#include "io/c.h"\n')
        self.write("io/b.h", '#include "io/c.h"\n')
        self.write("io/c.h", "")
        check = f"'{ROOT}/tools/check_includes.py' ."
        self.succeed(check, program=sys.executable)

        self.write("io/a.c", '#include "io/a.h"\n')
        self.write("io/c.c", '#include "io/c.h"\n#include "io/a.h"\n')
        result = self.start(check, program=sys.executable)
        assert result.returncode == 1
        assert result.stdout.endswith("in a circle: io/a -> io/b -> io/c -> io/a\n")
