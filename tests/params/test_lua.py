"""Params that a Lua script makes."""

import shutil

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
COLUMN = """'HyPerCol "c" = { nx = 1; ny = 1; outputPath = "' .. path .. '"; };'"""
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
            assert "make deps" in answer
            self.skipTest("built without Lua")

    def test_the_built_in_module_makes_the_network(self):
        self.write("model.lua", NETWORK + PRINTS)
        assert "HyPerCol" not in self.succeed("-p model.lua -t 1")
        settings = printed_settings(self.folder / "output/pv.params")
        expected = {
            "A.AMax": "infinity",
            "A.triggerLayerName": "NULL",
            "D.VThresh": "0.25",
            "D.nf": "2",
            "AToB.delay": "[1]",
        }
        assert {name: settings[name] for name in expected} == expected
        assert float(settings["A.VThresh"]) < -3e38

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
        assert [printed_settings(path)["C.nf"] for path in printed] == ["3", "5"]

    def test_the_users_module_wins_and_sees_tables_in_a_fixed_order(self):
        self.write("mine/PVModule.lua", OWN_MODULE)
        self.write(
            "model.lua",
            'package.path = package.path .. ";mine/?.lua"\nprint("six", 6)\n'
            'paramsFileString = require("PVModule").text{f=1, b=1, e=1, a=1, d=1, c=1}',
        )
        assert "six\t6" in self.succeed("-p model.lua -n")
        settings = printed_settings(self.folder / "output/pv.params")
        assert "".join(name[0] for name in settings if name.endswith(".nf")) == "abcdef"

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

    def output_path_of(self, script, arguments=""):
        """Runs a script that sets `path`. Returns the outputPath that it has made, and the log."""
        self.write("model.LUA", script + "\nprint(" + COLUMN + ")")
        log = self.succeed(f"-p model.LUA -n {arguments}")
        [printed] = self.folder.glob("*/pv.params")
        shutil.rmtree(printed.parent)
        return printed.parent.name, log

    def test_arguments_reach_the_script(self):
        script = "path = #arg .. arg[1] .. arg[2] .. select(3, ...)"
        assert self.output_path_of(script, "-- 'a b' --help -o")[0] == "3a b--help-o"
        self.write("run.cfg", "ScriptArgument:x\nScriptArgument = y\nScriptArgument:z\n")
        self.succeed("run.cfg -p model.LUA -n", ranks=2)
        assert (self.folder / "3xyz").is_dir()
        assert "ready to run" in self.succeed("check model.LUA -- 1 2 3")
        self.refuse("-p 3xyz/pv.params -- 1", "takes no arguments")
        shutil.rmtree(self.folder / "3xyz")
        assert "names neither arg" in self.output_path_of("path = 'o'", "-- 1")[1]

    def test_the_functions_of_lua_5_1(self):
        self.write("old.lua", "module(..., package.seeall)\nfunction half(x) return x / 2 end")
        script = """
            require "old"
            local chunk = setfenv(loadstring("return secret"), { secret = 7 })
            assert(secret == nil and half == nil and getfenv(chunk).secret == 7 and getfenv() == _G)
            path = ("%d_%03d%%%d_%d_%d_%d"):format(
                old.half(5), math.pow(2, 5), chunk(), table.getn({ unpack({ 4, 5 }) }),
                math.mod(7, 4), -math.log10(200))"""
        assert self.output_path_of(script)[0] == "2_032%7_2_3_-2"

    def test_whole_floats_join_strings_as_the_scripts_lua_joins_them(self):
        self.write("names.lua", "return function(x) return 'm' .. x end")
        script = """
            path = "a..b" .. 64 / 2 .. require("names")(2 ^ 3) .. tostring(1.0) -- it's .. all
                .. [[..]] .. table.concat({ 1.5, 4 / 2 }, "_") .. ("_%s"):format(3.0)"""
        name, log = self.output_path_of(script)
        assert name == "a..b32.0m8.01.0..1.5_2.0_3.0"
        assert '32.0 as 32; if the script is for that Lua, make "-- Lua 5.1"' in log
        for first_line in ("-- Lua 5.1", "#!/usr/bin/env luajit"):
            name, log = self.output_path_of(first_line + script + r' .. "\-"')
            assert name == "a..b32m81..1.5_2_3-"
            assert "5.1" not in log
        assert "5.1" not in self.output_path_of("path = 'v1.0'")[1]

    def test_what_works_only_in_lua_5_1_needs_no_first_line(self):
        assert self.output_path_of(r'path = "a\-" .. 4 / 2')[0] == "a-2"
        assert self.output_path_of('path = tostring(os.execute("true") == 0)')[0] == "true"

    def test_params_that_the_script_writes_to_a_file(self):
        for ending in (
            "io.output('net.params'); " + PRINTS,
            "io.open('net.params', 'w'):write(pv.createParamsFileString(network)):close()",
            "io.stdout:write(pv.createParamsFileString(network))",
        ):
            with self.subTest(ending):
                self.write("model.lua", NETWORK + "io.open('notes', 'w'):write('x')\n" + ending)
                assert "ready to run" in self.succeed("check model.lua")
        self.write(
            "model.lua", NETWORK + f"for i = 1, 2 do io.output(i .. '.params'); {PRINTS} end"
        )
        self.refuse("check model.lua", "2 params files (1.params, 2.params)")

    def test_the_module_writes_any_string(self):
        self.write("model.lua", NETWORK + "network.column.outputPath = 'a\"b\\\\c'\n" + PRINTS)
        self.succeed("-p model.lua -n")
        assert (self.folder / 'a"b\\c/pv.params').exists()
