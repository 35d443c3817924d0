-- What params scripts get from `require "PVModule"` if they have no such module of their own.
--
-- A network is a table of groups by name. A group is a table of settings, and its `groupType` is
-- the keyword. Groups and settings are written in the order of their names, the column first.
local pv = {}

infinity, INFINITY = math.huge, math.huge

local function fail(format, ...)
    error(string.format(format, ...), 0)
end

local function copy(value, enclosing)
    if type(value) ~= "table" then
        return value
    end
    if enclosing[value] then
        fail("deepCopy: a table contains itself")
    end
    enclosing[value] = true
    local twin = {}
    for key, item in pairs(value) do
        twin[key] = copy(item, enclosing)
    end
    enclosing[value] = nil
    return setmetatable(twin, getmetatable(value))
end

function pv.deepCopy(value)
    return copy(value, {})
end

-- Adds a copy of `group`. `changes` may replace settings that it has, but add none.
function pv.addGroup(network, name, group, changes)
    if type(network) ~= "table" or type(group) ~= "table" then
        fail("addGroup: the network and the group %s must both be tables", name)
    end
    if network[name] ~= nil then
        fail("addGroup: there is already a group %s", name)
    end
    local added = pv.deepCopy(group)
    for setting, value in pairs(changes or {}) do
        if added[setting] == nil then
            fail("addGroup: %s has no setting %s to replace", name, setting)
        end
        added[setting] = pv.deepCopy(value)
    end
    network[name] = added
end

function pv.addMultiGroups(network, groups)
    for name, group in pairs(groups) do
        pv.addGroup(network, name, group)
    end
end

local SWEEPS = { ParameterSweep = "paramSweep", BatchSweep = "batchSweep" }

for keyword, functionName in pairs(SWEEPS) do
    pv[functionName] = function(network, groupName, setting, values)
        local sweep = pv.deepCopy(values)
        sweep.groupType = keyword
        network[string.format('"%s":%s', groupName, setting)] = sweep
    end
end

local function mapped(list, change)
    local results = {}
    for index, item in ipairs(list) do
        results[index] = change(item)
    end
    return results
end

-- Lua's nil cannot stand in a table, so scripts write NULL as a function.
local function literal(value)
    local kind = type(value)
    if kind == "table" then
        return "[" .. table.concat(mapped(value, literal), ", ") .. "]"
    elseif kind == "string" and value:find('["%c]') then
        return '$"' .. value:gsub('["%c\\]', function(character)
            return string.format("\\x%02X", character:byte())
        end) .. '"'
    elseif kind == "string" then
        return '"' .. value .. '"'
    elseif kind == "function" then
        return "NULL"
    elseif kind == "number" and math.abs(value) == math.huge then
        return value > 0 and "infinity" or "-infinity"
    end
    return tostring(value)
end

local function sortedNames(named, what)
    local names = {}
    for name in pairs(named) do
        if type(name) ~= "string" then
            fail("%s has an entry without a name, at %s", what, name)
        end
        names[#names + 1] = name
    end
    table.sort(names)
    return names
end

local function groupText(name, group)
    local isSweep = SWEEPS[group.groupType]
    local lines = isSweep and mapped(group, literal) or {}
    for _, setting in ipairs(isSweep and {} or sortedNames(group, "the group " .. name)) do
        if setting ~= "groupType" then
            lines[#lines + 1] = setting .. " = " .. literal(group[setting])
        end
    end
    local body = table.concat(mapped(lines, function(line)
        return "    " .. line .. ";\n"
    end))
    return string.format("%s %s = {\n%s};\n\n", group.groupType, isSweep and name or literal(name), body)
end

function pv.createParamsFileString(network)
    local texts = {}
    for _, name in ipairs(sortedNames(network, "the network")) do
        local group = network[name]
        if type(group) ~= "table" or type(group.groupType) ~= "string" then
            fail("the group %s must be a table with a groupType", name)
        end
        table.insert(texts, group.groupType == "HyPerCol" and 1 or #texts + 1, groupText(name, group))
    end
    return "debugParsing = true;\n" .. table.concat(texts)
end

function pv.printConsole(network)
    io.write(pv.createParamsFileString(network))
end

return pv
