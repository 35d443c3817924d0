"""Progress is one updating line on a terminal, and plain lines anywhere else."""

import contextlib
import os
import pty
import re
import subprocess

from support.program import TIMEOUT, ProgramTest, command

PARAMS = """
HyPerCol "column" = { nx = 4; ny = 4; stopTime = 5; };
HyPerLayer "Layer" = { writeStep = -1; };
"""
ERASE_TO_END = "\x1b[K"


class ProgressTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("run.params", PARAMS)

    def on_a_terminal(self, ranks):
        screen, device = pty.openpty()
        self.addCleanup(os.close, screen)
        shown = b""
        with subprocess.Popen(
            command("-p run.params -t 1", ranks),
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=device,
            stderr=device,
        ) as process:
            os.close(device)
            with contextlib.suppress(OSError):  # how a closed terminal ends on Linux
                while chunk := os.read(screen, 4096):
                    shown += chunk
            assert process.wait(TIMEOUT) == 0, shown
        return shown.decode()

    def test_a_terminal_gets_a_line_that_is_replaced(self):
        assert re.search(r"\rt = 1 of 5, [^\n]*left\x1b\[K", self.on_a_terminal(1))

    def test_a_pipe_gets_plain_lines_with_and_without_mpiexec(self):
        for ranks in (1, 2):
            output = self.succeed("-p run.params -t 1", ranks=ranks)
            assert re.search(r"(?m)^t = 1 of 5, [\d.]+ steps/s, .* left$", output)
            assert ERASE_TO_END not in output
