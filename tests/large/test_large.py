"""Sizes beyond 32 bits. These need about 20 GB of memory and 5 GB in TMPDIR: `make test-large`."""

import struct

import pytest

from support import program, pvp_files
from support.program import ProgramTest

program.TIMEOUT = 1800
pytestmark = pytest.mark.timeout(2 * program.TIMEOUT)


class LargeTest(ProgramTest):
    def test_a_pvp_file_above_4_gb(self):
        side, steps = 4096, 65
        head = f'HyPerCol "column" = {{ nx = {side}; ny = {side}; lastCheckpointDir = "";'
        self.write(
            "write.params",
            f"""{head} stopTime = {steps}; outputPath = "big"; }};
            ConstantLayer "One" = {{ valueV = 1; writeStep = -1; }};
            LeakyIntegrator "Count" = {{ phase = 1; InitVType = "ZeroV"; }};
            IdentConn "OneToCount" = {{ channelCode = 0; }};""",
        )
        self.succeed("-p write.params")
        frame = 8 + 4 * side**2
        self.assertGreater(steps * frame, 2**32)
        self.assertEqual((self.folder / "big/Count.pvp").stat().st_size, 80 + (steps + 1) * frame)
        self.write(
            "read.params",
            f"""{head} stopTime = 1; }};
            PvpLayer "A" = {{
                inputPath = "big/Count.pvp"; displayPeriod = 0; start_frame_index = [{steps}];
                batchMethod = "bySpecified"; skip_frame_index = [1]; initialWriteTime = 1;
            }};""",
        )
        self.succeed("-p read.params")
        shown = (self.folder / "output/A.pvp").read_bytes()[88:]
        self.assertTrue(shown == pvp_files.floats([steps]) * side**2)
        self.assertRegex(self.succeed("info big/Count.pvp"), rf"max\D*{steps}\b")

    def test_a_layer_of_more_than_2_to_the_31_values(self):
        nx, ny = 2**16, 2**15 + 16
        self.write(
            "a.params",
            f"""HyPerCol "c" = {{ nx = {nx}; ny = {ny}; stopTime = 1; lastCheckpointDir = ""; }};
            ConstantLayer "Small" = {{
                nxScale = 0.0625; nyScale = 0.0625; valueV = 1; writeStep = -1;
            }};
            HyPerLayer "Big" = {{ phase = 1; InitVType = "ZeroV"; writeStep = -1; }};
            HyPerLayer "Sums" = {{
                nxScale = 0.0625; nyScale = 0.0625; phase = 2; initialWriteTime = 1;
            }};
            HyPerConn "SmallToBig" = {{
                channelCode = 0; nxp = 16; nyp = 16; weightInitType = "UniformWeight";
                weightInit = 2; normalizeMethod = "none"; plasticityFlag = false; writeStep = -1;
            }};
            PoolingConn "BigToSums" = {{
                channelCode = 0; nxp = 1; nyp = 1; pvpatchAccumulateType = "sumpooling";
            }};
            L0NormProbe "Count" = {{ targetLayer = "Big"; probeOutputFile = "count.txt"; }};""",
        )
        self.succeed("-p a.params")
        sums = (self.folder / "output/Sums.pvp").read_bytes()[88:]
        self.assertTrue(sums == struct.pack("<f", 2 * 16 * 16) * (nx * ny // 256))
        line = (self.folder / "output/count_batchElement_0.txt").read_text().splitlines()[-1]
        self.assertAlmostEqual(float(line.split(",")[-1]) / (nx * ny), 1, places=5)
        self.assertIn(str(nx * ny), line)
