"""Params that a Lua script makes."""

from support.program import ProgramTest, printed_settings, snapshot

NETWORK = """\
local pv = require "PVModule"
NULL = function() end
local network = {
    column = { groupType = "HyPerCol", nx = 4, ny = 4, stopTime = 2, randomSeed = 31641439,
               outputPath = "output", lastCheckpointDir = "last" },
}
pv.addGroup(network, "A", { groupType = "ANNLayer", nf = 2, InitVType = "UniformRandomV",
                            VThresh = -infinity, AMax = INFINITY, triggerLayerName = NULL })
for _, name in ipairs({ "B", "C", "D" }) do
    pv.addGroup(network, name, network.A, { VThresh = 0.25 })
end
pv.addMultiGroups(network, { AToB = { groupType = "IdentConn", channelCode = 0, delay = { 1 } } })
"""
PRINTS = "pv.printConsole(network)\n"

# Writes the groups in whatever order `pairs` gives.
OWN_MODULE = """\
return { text = function(names)
    local text = 'HyPerCol "column" = { nx = 2; ny = 2; stopTime = 1; outputPath = "output"; };'
    for name in pairs(names) do text = text .. 'HyPerLayer "' .. name .. '" = {};' end
    return text
end }
"""


class LuaTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("empty.lua", "")
        answer = self.start("-p empty.lua").stdout
        if "has no Lua" in answer:
            self.assertIn("make deps", answer)
            self.skipTest("built without Lua")

    def test_the_built_in_module_makes_the_network(self):
        self.write("model.lua", NETWORK + PRINTS)
        self.assertNotIn("HyPerCol", self.succeed("-p model.lua -t 1"))
        settings = printed_settings(self.folder / "output/pv.params")
        expected = {
            "A.AMax": "infinity",
            "A.triggerLayerName": "NULL",
            "D.VThresh": "0.25",
            "D.nf": "2",
            "AToB.delay": "[1]",
        }
        self.assertEqual({name: settings[name] for name in expected}, expected)
        self.assertLess(float(settings["A.VThresh"]), -3e38)

    def test_the_printed_script_repeats_the_run_on_two_ranks(self):
        self.write("model.lua", NETWORK + "paramsFileString = pv.createParamsFileString(network)")
        self.succeed("-p model.lua -t 1")
        self.succeed("-p output/pv.params.lua -t 1 -o again", ranks=2)
        first, again = (snapshot(self.folder / name, ["*.pvp"]) for name in ("output", "again"))
        self.assert_same_files(again, first)

    def test_a_sweep_makes_a_run_for_each_value(self):
        self.write("model.lua", NETWORK + 'pv.paramSweep(network, "C", "nf", {3, 5})\n' + PRINTS)
        self.succeed("-p model.lua -n")
        printed = sorted((self.folder / "output").glob("paramsweep_*/pv.params"))
        self.assertEqual([printed_settings(path)["C.nf"] for path in printed], ["3", "5"])

    def test_the_users_module_wins_and_sees_tables_in_a_fixed_order(self):
        self.write("mine/PVModule.lua", OWN_MODULE)
        self.write(
            "model.lua",
            'package.path = package.path .. ";mine/?.lua"\nprint("six", 6)\n'
            'paramsFileString = require("PVModule").text{f=1, b=1, e=1, a=1, d=1, c=1}',
        )
        self.assertIn("six\t6", self.succeed("-p model.lua -n"))
        settings = printed_settings(self.folder / "output/pv.params")
        self.assertEqual("".join(name[0] for name in settings if name.endswith(".nf")), "abcdef")

    def test_mistakes_name_the_script_and_the_line(self):
        for ending, *words in (
            ("x = = 1", "model.lua:13:"),
            ("error({})", "model.lua:13:"),
            ("require 'absent'", "model.lua:13:", "absent"),
            ("pv.addGroup(network, 'A', {})", "model.lua:13:", "already a group A"),
            ("pv.addGroup(network, 'E', network.A, {nF = 1})", "model.lua:13:", "no setting nF"),
            ("network.A.loop = network.A; pv.deepCopy(network)", "contains itself"),
            ("network.E = {}; " + PRINTS, "model.lua:13:", "E", "groupType"),
            ("print('no luck'); os.exit()", "model.lua", "paramsFileString", "no luck"),
            ("while true do print(('x'):rep(1e6)) end", "model.lua:13:", "100 MB"),
            (PRINTS + "os.exit(3)", "model.lua", "exited with a failure"),
            ("network.A.nf = 0; " + PRINTS, "output of model.lua:", "A: nf is 0"),
        ):
            with self.subTest(ending):
                self.write("model.lua", NETWORK + ending)
                self.refuse("-p model.lua -n", *words)
