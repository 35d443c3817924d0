"""Sizes at which a cost that is not linear would show as a time-out."""

import struct

from support import pvp_files
from support.program import HYPERCOL, ProgramTest, dense_frames
from support.training import logged


def column(settings):
    return f'HyPerCol "column" = {{ nx = 1; ny = 1; randomSeed = 12345678; {settings} }};\n'


def stage(n):
    """Five groups, which pass a value on from layer n - 1 to layer n."""
    return f"""
        HyPerLayer "L{n}" = {{ phase = {n}; InitVType = "ZeroV"; writeStep = -1; unheardOf = 1; }};
        CloneVLayer "C{n}" = {{ phase = {n + 1}; originalLayerName = "L{n}"; writeStep = -1; }};
        HyPerConn "L{n - 1}ToL{n}" = {{
            channelCode = 0; nxp = 1; nyp = 1; weightInitType = "UniformWeight"; weightInit = 3;
            normalizeMethod = "normalizeSum"; plasticityFlag = false; writeStep = -1;
        }};
        ColumnEnergyProbe "E{n}" = {{ textOutputFlag = false; }};
        L1NormProbe "P{n}" = {{
            targetLayer = "L{n}"; energyProbe = "E{n}"; textOutputFlag = false;
        }};
    """


def write_chain(test, stages):
    first = 'ConstantLayer "L0" = { valueV = 7; writeStep = -1; };'
    stages = "".join(stage(n) for n in range(1, stages + 1))
    test.write("a.params", column('stopTime = 2; lastCheckpointDir = "";') + first + stages)


class ScaleTest(ProgramTest):
    def test_ten_thousand_groups(self):
        write_chain(self, 2000)
        log = self.succeed("-p a.params -t 1 --set L2000.writeStep=1")
        assert dense_frames(self.folder / "output" / "L2000.pvp") == [[0], [7], [7]]
        assert log.count('unknown parameter "unheardOf"') == 2 * 2000

    def test_a_trainer_of_ten_thousand_groups(self):
        stages = "".join(
            f"""ActivationLayer "L{n}" = {{ phase = {n}; writeStep = -1; }};
            Conv3DConn "L{n - 1}ToL{n}" = {{
                channelCode = 0; nxp = 1; nyp = 1; nzp = 1; useBias = false; writeStep = -1;
                weightInitType = "UniformWeight"; weightInit = 1;
            }};"""
            for n in range(1, 5000)
        )
        ends = """ConstantLayer "L0" = { valueV = 1; writeStep = -1; };
            ConstantLayer "Goal" = { valueV = 2; writeStep = -1; };
            BackpropTrainer "T" = {
                outputLayerName = "L4999"; targetLayerName = "Goal"; learningRate = 1e-5;
            };"""
        self.write("a.params", column('stopTime = 150; lastCheckpointDir = "";') + ends + stages)
        self.succeed("-p a.params -t 1")
        losses = logged(self.folder, "loss")
        assert losses[0] == 1
        assert losses[-1] < 0.0001

    def test_check_lists_thousands_of_mistakes(self):
        groups = "".join(
            f"""HyPerLayer "L{n}" = {{}};
            CloneVLayer "C{n}" = {{ originalLayerName = "Absent{n}"; }};
            HyPerConn "L{n}ToL{n}" = {{
                channelCode = 0; nxp = 2; weightInitType = "UniformWeight";
                normalizeMethod = "none"; plasticityFlag = false;
            }};"""
            for n in range(3300)
        )
        self.write("a.params", column("stopTime = 1;") + groups)
        result = self.start("check a.params")
        assert result.returncode == 1
        assert "6600 mistakes in all" in result.stdout

    def test_check_follows_a_mistake_along_a_chain_of_any_length(self):
        clones = "".join(
            f'CloneVLayer "C{n}" = {{ originalLayerName = "C{n + 1}"; }};\n' for n in range(12_000)
        )
        self.write("a.params", column("stopTime = 1;") + clones)
        self.refuse("check a.params", 'there is no layer "C12000"')

    def test_a_sweep_of_ten_thousand_values(self):
        values = "".join(f"{n};\n" for n in range(10_000))
        layer = 'ConstantLayer "A" = { writeStep = -1; };'
        sweep = f'ParameterSweep "A":valueV = {{ {values} }};'
        self.write("a.params", column('stopTime = 1; outputPath = "o";') + layer + sweep)
        assert "all 10000 runs" in self.succeed("check a.params")

    def test_a_chain_of_triggers(self):
        self.write("a.pgm", b"P5 1 1 255 \0")
        first = 'ImageLayer "L0" = { inputPath = "a.pgm"; displayPeriod = 7; writeStep = -1; };'
        chain = "".join(
            f"""HyPerLayer "L{n}" = {{
                triggerLayerName = "L{n - 1}"; triggerOffset = {int(n in (5, 900))}; writeStep = -1;
            }};"""
            for n in range(1, 9000)
        )
        probe = 'L2NormProbe "P" = { targetLayer = "L0"; triggerLayerName = "L8999"; };'
        settings = 'stopTime = 300; lastCheckpointDir = "";'
        self.write("a.params", column(settings) + first + chain + probe)
        self.succeed("-p a.params -t 1 --set P.probeOutputFile=p.txt")
        lines = (self.folder / "output/p_batchElement_0.txt").read_text().splitlines()
        assert [float(line.split(",")[0]) for line in lines] == [*range(6, 301, 7)]

    def test_a_graph_of_thousands_of_inputs_to_one_layer(self):
        inputs = "".join(
            f'ConstantLayer "I{n}" = {{}}; IdentConn "I{n}ToSum" = {{ channelCode = 0; }};'
            for n in range(5000)
        )
        self.write("a.params", column("stopTime = 1;") + inputs + 'HyPerLayer "Sum" = {};')
        self.succeed("check a.params --graph g.svg")
        assert (self.folder / "g.svg").read_text().count("ToSum") == 5000

    def test_more_input_files_than_the_soft_limit_on_open_ones(self):
        self.write("in.pvp", pvp_files.layer((1, 1, 1), [[5]]))
        layers = "".join(f'PvpLayer "A{n}" = {{ inputPath = "in.pvp"; }};' for n in range(300))
        self.write("a.params", column('stopTime = 1; lastCheckpointDir = "";') + layers)
        self.write("run.sh", f"ulimit -S -n 200; exec {HYPERCOL} -p a.params -t 1")
        self.succeed("run.sh", program="sh")
        assert dense_frames(self.folder / "output/A299.pvp")[-1] == [5]

    def show(self, layer, batch):
        """The first value of each element in the second step."""
        settings = f'stopTime = 2; nbatch = {batch}; lastCheckpointDir = "";'
        self.write("a.params", column(settings) + layer)
        self.succeed("-p a.params -t 1")
        return [frame[0] for frame in dense_frames(self.folder / "output" / "A.pvp")[-batch:]]

    def test_a_list_of_a_million_images(self):
        self.write("dark.pgm", b"P5 1 1 255 \0")
        self.write("light.pgm", b"P5 1 1 255 \xff")
        self.write("list.txt", "dark.pgm\n" * 999_999 + "light.pgm\n")
        layer = 'ImageLayer "A" = { inputPath = "list.txt"; displayPeriod = 1; %s };'
        starts = 'batchMethod = "bySpecified"; start_frame_index = [0, 999998];'
        assert self.show(layer % f"{starts} skip_frame_index = [1, 1];", 2) == [0, 1]
        assert self.show(layer % 'batchMethod = "random";', 2) == [0, 0]

    def test_a_sparse_file_of_a_million_frames(self):
        frames = b"".join(struct.pack("<diIf", n, 1, 0, n) for n in range(10**6))
        self.write("in.pvp", pvp_files.header(pvp_files.SPARSE, (1, 1, 1), 10**6) + frames)
        layer = """PvpLayer "A" = {
            inputPath = "in.pvp"; displayPeriod = 1; batchMethod = "bySpecified";
            start_frame_index = [0, 999998]; skip_frame_index = [1, 1];
        };"""
        assert self.show(layer, 2) == [1, 999999]
        assert "1000000" in self.succeed("info in.pvp").replace(",", "")
