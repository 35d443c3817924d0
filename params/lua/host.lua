-- Runs a user's script. Returns its params text, and whatever else it has printed.
local path, source, moduleSource, mostBytes = ...

-- Searchers are tried in order, so a PVModule on the user's path wins.
table.insert(package.searchers, function(name)
    return name == "PVModule" and load(moduleSource, "=PVModule") or nil
end)

-- Lua walks a table in another order in each process, and the order of the groups decides their
-- seeds. Any order is valid Lua, so a fixed one makes a script's runs repeatable.
local RANKS = { number = 1, string = 2 }

local function comesBefore(a, b)
    local first, second = RANKS[type(a)] or 3, RANKS[type(b)] or 3
    return first < second or (first == second and first < 3 and a < b)
end

local unorderedPairs = pairs

function pairs(container)
    local walk, state, start = unorderedPairs(container)
    if walk ~= next or type(state) ~= "table" then
        return walk, state, start
    end
    local keys, at = {}, 0
    for key in next, state do
        keys[#keys + 1] = key
    end
    table.sort(keys, comesBefore)
    return function()
        repeat
            at = at + 1
        until keys[at] == nil or rawget(state, keys[at]) ~= nil
        return keys[at], rawget(state, keys[at])
    end, state, nil
end

local printed, printedBytes = {}, 0
local writeToFile = io.write

local function keep(text)
    printedBytes = printedBytes + #text
    if printedBytes > mostBytes then
        error(string.format("it prints too much: the limit is %d MB", mostBytes // 1000000), 0)
    end
    printed[#printed + 1] = text
end

function io.write(...)
    if io.output() ~= io.stdout then
        return writeToFile(...)
    end
    keep(table.concat({ ... }))
    return { write = function(_, ...) return io.write(...) end }
end

function print(...)
    local words = table.pack(...)
    for i = 1, words.n do
        words[i] = tostring(words[i])
    end
    keep(table.concat(words, "\t") .. "\n")
end

-- To Lua, True is a variable that nobody has set, so a setting of that value would vanish unseen.
local warnings, warned = {}, {}

setmetatable(_G, { __index = function(_, name)
    local word = type(name) == "string" and name:lower()
    if (word == "true" or word == "false") and not warned[name] then
        warned[name] = true
        warnings[#warnings + 1] = string.format(
            "warning: %s:%d: %s is nil in Lua, so that setting is left out; write %s\n",
            path, debug.getinfo(2, "l").currentline, name, word)
    end
end })

-- Scripts report mistakes by printing and exiting, which must not end this rank alone.
local EXITED, EXITED_WELL = {}, {}

function os.exit(status)
    error((status == nil or status == true or status == 0) and EXITED_WELL or EXITED)
end

-- An error inside a module says little without the script's own line.
local function locate(problem)
    if problem == EXITED or problem == EXITED_WELL then
        return problem
    end
    local message, level = tostring(problem), 2
    while debug.getinfo(level, "S") do
        local frame = debug.getinfo(level, "Sl")
        if frame.source == "@" .. path then
            local hasPlace = message:find(frame.short_src .. ":", 1, true) == 1
            return hasPlace and message or string.format("%s:%d: %s", path, frame.currentline, message)
        end
        level = level + 1
    end
    return path .. ": " .. message
end

local function refuse(reason)
    local last = printed[#printed]
    error(path .. ": " .. reason .. (last and "; it last printed: " .. last:match("[^\n]*") or ""), 0)
end

arg = { [0] = path }
local script, mistake = load(source:gsub("^#[^\n]*", ""), "@" .. path, "t")
if not script then
    local isCurly = mistake:find("<\\226>", 1, true)
    error(isCurly and mistake .. "; that may be a curly quote or a long dash" or mistake, 0)
end
local finished, problem = xpcall(script, locate)
if problem == EXITED then
    refuse("the script has exited with a failure")
elseif not finished and problem ~= EXITED_WELL then
    error(problem, 0)
end

local output, params = table.concat(printed), rawget(_G, "paramsFileString")
if type(params) == "string" then
    local first, last = output:find(params, 1, true)
    local rest = first and output:sub(1, first - 1) .. output:sub(last + 1) or output
    return params, table.concat(warnings) .. rest
elseif not output:find('HyPerCol%s*"') then
    refuse("the script neither sets paramsFileString nor prints a HyPerCol group")
end
return output, table.concat(warnings)
