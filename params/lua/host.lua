-- Runs a user's script. Returns its params text, and whatever else it has printed.
local path, source, moduleSource, lua51Source, mostBytes = ...
local arguments = { select(6, ...) }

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

local useLua51Numbers = load(lua51Source, "=hypercol")()
local firstLine = source:match("[^\n]*"):lower()
local _, complaint = load(source:gsub("^#[^\n]*", ""), "")
-- A script shows its age by its first line, or by what works only in Lua 5.1.
local isLua51 = firstLine:find("^[#-]") and (firstLine:find("lua ?5%.[12]") or firstLine:find("luajit"))
    or complaint and complaint:find("invalid escape sequence") or source:find("os%.execute%s*%b()%s*[=~]=%s*0")
if isLua51 then
    useLua51Numbers()
end

local printed, printedBytes = {}, 0

local function keep(text)
    printedBytes = printedBytes + #text
    if printedBytes > mostBytes then
        error(string.format("it prints too much: the limit is %d MB", mostBytes // 1000000), 0)
    end
    printed[#printed + 1] = text
end

local fileMethods = getmetatable(io.stdout).__index
local writeToFile, open, chooseOutput = fileMethods.write, io.open, io.output

function fileMethods.write(file, ...)
    local text = table.concat({ ... })
    if file ~= io.stdout then
        return writeToFile(file, text)
    end
    keep(text)
    return file
end

function io.write(...)
    return io.output():write(...)
end

-- A script may write its params to a file of its own choice.
local written = {}

function io.open(name, mode)
    local file, problem, number = open(name, mode)
    if file and mode and mode:find("[wa+]") then
        written[name] = file
    end
    return file, problem, number
end

function io.output(file)
    return chooseOutput(type(file) == "string" and assert(io.open(file, "w")) or file)
end

local function readWrittenParams()
    local names, params = {}, nil
    for name, file in pairs(written) do
        if io.type(file) == "file" then
            file:close()
        end
        local reader <close> = not name:find("^/dev/") and open(name) or nil
        local text = reader and reader:read(mostBytes + 1)
        if text and text:find('HyPerCol%s*"[%w_]+"%s*=') and not name:lower():find("%.lua$") then
            names[#names + 1], params = name, text
        end
    end
    return names, params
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

arg = { [0] = path, table.unpack(arguments) }
local script, mistake = load(source:gsub("^#[^\n]*", ""), "@" .. path, "t")
if not script then
    local isCurly = mistake:find("<\\226>", 1, true)
    error(isCurly and mistake .. "; that may be a curly quote or a long dash" or mistake, 0)
end
local finished, problem = xpcall(script, locate, table.unpack(arguments))
if problem == EXITED then
    refuse("the script has exited with a failure")
elseif not finished and problem ~= EXITED_WELL then
    error(problem, 0)
end

-- Returns the params, and what else is to be shown.
local function findParams()
    local output, params = table.concat(printed), rawget(_G, "paramsFileString")
    if type(params) == "string" then
        local first, last = output:find(params, 1, true)
        return params, first and output:sub(1, first - 1) .. output:sub(last + 1) or output
    elseif output:find('HyPerCol%s*"') then
        return output, ""
    end
    local files, text = readWrittenParams()
    if #files == 0 then
        refuse("the script neither sets paramsFileString nor prints or writes a HyPerCol group")
    elseif #files > 1 then
        refuse(string.format("the script has written %d params files (%s, %s%s); give one of them to -p",
            #files, files[1], files[2], #files > 2 and ", ..." or ""))
    end
    return text, string.format("%sThe params are those that %s has written to %s.\n", output, path, files[1])
end

-- Whether a name such as run32.0 is meant depends on the Lua that the script was written for.
local function warnOfWholeFloat(params)
    for text in params:gmatch('"([^"\n]*)"') do
        local number = text:match("%f[%d]%d+%.0%f[%D]")
        if number and not source:find(text, 1, true) and not table.concat(arguments, " "):find(number, 1, true) then
            warnings[#warnings + 1] = string.format(
                'warning: %s: in "%s", Lua 5.1 would have written a computed %s as %s; if the script ' ..
                'is for that Lua, make "-- Lua 5.1" its first line\n', path, text, number, number:sub(1, -3))
            return
        end
    end
end

local params, rest = findParams()
if not isLua51 then
    warnOfWholeFloat(params)
end
if #arguments > 0 and not source:find("%f[%w_]arg%f[^%w_]") and not source:find("...", 1, true) then
    warnings[#warnings + 1] = string.format("warning: %s has arguments, but names neither arg nor ...\n", path)
end
return params, table.concat(warnings) .. rest
