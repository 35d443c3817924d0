"""hypercol plan: its counts against those of real runs, and its places on a torus."""

import math
import os
import re
import subprocess
from pathlib import Path

from pytest import approx

from support.program import HYPERCOL, LCA, write_lca
from support.training import TrainingTest, regression

COSMOFLOW = Path(__file__).parents[2] / "sandbox/bench/cosmoflow.params"
NOT_SHARED = """\
HyPerConn "Local" = {
    preLayerName = "Input"; postLayerName = "Recon"; channelCode = -1; nxp = 3; nyp = 3;
    sharedWeights = false; weightInitType = "UniformWeight"; normalizeMethod = "none";
    plasticityFlag = true; weightUpdatePeriod = 5; dWMax = 0.1; writeStep = -1;
};
"""
ONE_PATCH = """\
HyPerCol "column" = { nx = 12; ny = 4; nbatch = 2; stopTime = 8; };
HyPerLayer "A" = { nf = 5; phase = 0; };
HyPerLayer "B" = { nf = 1; phase = 1; };
HyPerConn "AToB" = {
    channelCode = 0; nxp = 3; nyp = 3; weightInitType = "UniformWeight"; normalizeMethod = "none";
    plasticityFlag = true; weightUpdatePeriod = 1; dWMax = 1; normalizeDw = false;
};
"""


class Counts(TrainingTest):
    def planned(self, params, ranks):
        said = self.succeed(f"plan {params} --ranks {ranks}")
        rows = [line.split() for line in said.splitlines() if re.fullmatch(r"[\d. ]+", line)]
        return {tuple(map(int, row[:3])): [float(cell) for cell in row[3:]] for row in rows}

    def compare(self, params, layout, by_slice):
        ranks = math.prod(layout)
        memory, halo, reduction, _, *files = self.planned(params, ranks)[layout]
        grid = "NumColumns = {}\nNumRows = {}\nBatchWidth = {}\n".format(*layout)
        self.write("run.ini", grid + "CheckpointCellBatchDimension = 1\n" * by_slice)
        last = self.folder / "last{}{}{}".format(*layout)
        flags = f"-p {params} -t 1 --set column.lastCheckpointDir={last.name}"
        said = self.succeed(f"run.ini {flags}", ranks=ranks)
        assert f"sent {halo:.0f} bytes of halos and put {reduction:.0f} into" in said
        assert min(halo, reduction) > 0
        assert sum(path.is_file() for path in last.rglob("*")) == files[by_slice]
        taken = float(re.search(r"and ([\d.]+) MB", said)[1])
        assert memory == approx(taken, abs=0.11)

    def test_an_lca_that_learns_every_tenth_step(self):
        write_lca(self, LCA.replace("nx = 32; ny = 24;", "nx = 192; ny = 96;") + NOT_SHARED)
        self.write("images.txt", "wide.ppm\n")
        self.write("wide.ppm", b"P6 192 96 255\n" + bytes(range(256)) * 216)
        self.compare("lca.params", (3, 1, 1), by_slice=False)
        self.compare("lca.params", (1, 2, 2), by_slice=True)

    def test_counts_what_can_be_worked_out_on_paper(self):
        self.write("one.params", ONE_PATCH)
        _, halo, reduction, *_ = self.planned("one.params", 3)[3, 1, 1]
        # The first rank sends an edge of A, for 2 elements. The ranks share one block of Hebb's
        # rule, so both others also get its 4 x 4 pixels of B, and its 5 x 6 of A with the border.
        assert halo == 4 * 2 * (4 * 5 + 2 * (4 * 4 + 5 * 6 * 5))
        # The second has weights 9 to 26 and the shard from 16 on. Then all 45 are gathered.
        assert reduction == 4 * (7 + 45)

    def predicted(self, flags):
        """The milliseconds of arithmetic, memory, bytes and latency; the messages; the rounds."""
        said = self.succeed(f"plan {flags}")
        figures = re.findall(r"[\d.]*\d", re.search(r"Of its (.*\n.*)", said)[1])
        total, arithmetic, memory, transfer, messages, rounds, latency = map(float, figures)
        assert total == approx(arithmetic + memory + transfer + latency, abs=0.003)
        return arithmetic, memory, transfer, latency, messages, rounds

    def test_each_figure_of_the_machine_scales_its_part_of_the_time(self):
        self.write("one.params", ONE_PATCH)
        flags = "one.params --ranks 2 --set column.nx=600 --set column.ny=600"
        *usual, messages, rounds = self.predicted(f"{flags} --bandwidth 1e-3")
        machine = "--gflops 10 --threads 2 --memory-speed 2 --bandwidth 5e-4 --latency 100"
        slow = self.predicted(f"{flags} {machine} --message-rate 0.1")
        assert min(usual) > 0
        assert slow[:3] == approx((4 * usual[0], 5 * usual[1], 2 * usual[2]), rel=0.01)
        assert slow[3] == approx(0.1 * rounds + 0.01 * messages)

    def test_cosmoflow_stops_gaining_from_ranks_where_its_last_layers_are_too_small(self):
        one, two, many = (self.predicted(f"{COSMOFLOW} --ranks {n}")[0] for n in (1, 2, 32))
        assert one / 2 <= two < one / 1.8
        assert 1.1 * one / 32 < many < one / 16

    def test_lists_only_the_likely_grids_of_very_many_ranks(self):
        column = 'HyPerCol "c" = { nx = 64; ny = 64; nz = 64; stopTime = 1; };'
        self.write("cube.params", column + 'HyPerLayer "A" = { nf = 1; phase = 0; };')
        flags = "plan cube.params --ranks 4096"
        few, every = self.succeed(flags), self.succeed(f"{flags} --all")
        assert "22 grids whose parts and halos are larger are left out" in few
        assert len(every.splitlines()) == len(few.splitlines()) + 21

    def test_a_network_that_trains(self):
        self.lay_out(regression(4, validation=0))
        self.compare("net.params", (1, 2, 2), by_slice=True)

    def test_recommends_the_batch_and_measures_more_memory_than_there_is(self):
        huge = LCA.replace("nx = 32; ny = 24;", "nx = 65536; ny = 65536;")
        self.write("huge.params", huge.replace("sparseLayer = true;", ""))
        said = self.succeed("plan huge.params --ranks 2")
        assert "Recommended: -columns 1 -rows 1 -batchwidth 2" in said
        assert "prediction" in said
        self.refuse("plan huge.params --ranks 2 --memory 64", "no layout fits", "GB a rank")


class Torus(TrainingTest):
    def rings(self, nodes):
        lines = (self.folder / "ranks.txt").read_text().splitlines()
        places = [tuple(map(int, line.strip("()").split(","))) for line in lines]
        assert len(set(places)) == len(places)
        return [places[first : first + nodes] for first in range(0, len(places), nodes)]

    def check_ring(self, ring, torus, box, longest=1):
        for axis, values in enumerate(zip(*ring, strict=True)):
            assert max(values) - min(values) + 1 == box[axis]
            assert min(values) >= 0 and max(values) < torus[axis]
        hops = [
            sum(min(abs(a - b), n - abs(a - b)) for a, b, n in zip(p, q, torus, strict=True))
            for p, q in zip(ring, ring[1:] + ring[:1], strict=True)
        ]
        assert max(hops) == longest

    def test_places_648_boxes_within_a_second(self):
        call = [HYPERCOL, "plan", "--torus", "48x36x48", "--box", "8x2x8"]
        before = os.times()
        subprocess.run(call, cwd=self.folder, stdout=subprocess.DEVNULL, check=True)
        # Its own time on a core, which a busy machine does not stretch.
        assert sum(os.times()[2:4]) - sum(before[2:4]) < 1
        rings = self.rings(128)
        assert len(rings) == 648
        for ring in rings:
            self.check_ring(ring, (48, 36, 48), (8, 2, 8))

    def test_other_boxes_have_rings_too_or_say_how_far_they_fall_short(self):
        shapes = {(3, 4, 3): 1, (2, 1, 3): 1, (1, 1, 7): 1, (5, 1, 1): 2, (3, 3, 1): 2}
        for box, longest in shapes.items():
            said = self.succeed("plan --torus 7x8x7 --box {}x{}x{}".format(*box))
            assert f"ring is {longest} link" in said
            for ring in self.rings(math.prod(box)):
                self.check_ring(ring, (7, 8, 7), box, longest)

    def test_writes_host_names_for_several_ranks_a_node(self):
        self.write("hosts", "\n".join("abcdefgh"))
        self.succeed("plan --torus 4x2 --box 2x2 --ranks 8 --hosts hosts --rank-file out")
        assert "".join((self.folder / "out").read_text().split()) == "bbffeeaaddhhggcc"
        self.refuse("plan --torus 4x4 --box 2x2 --hosts hosts", "names 8 hosts")

    def test_wrong_calls(self):
        torus = "--torus 4x4x4 --box"
        for call in (
            "",
            "a.params",
            "--box 2",
            "a.params --ranks 2 --gflops 0",
            "a.params --ranks 2 --latency -1",
            f"{torus} 5",
            f"{torus} 2x",
            f"{torus} 2 --ranks 3",
        ):
            result = self.start(f"plan {call}")
            assert (result.returncode, result.stdout.count("\n")) == (2, 1), result.stdout
