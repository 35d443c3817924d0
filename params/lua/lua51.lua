-- Lets scripts that were written for Lua 5.1 run on Lua 5.4.
--
-- Loading this file adds what 5.1 had and 5.4 lacks or refuses, which changes no script that works
-- on 5.4. It returns a function that also switches on what does differ: how numbers become text.

unpack, loadstring, string.gfind, package.loaders = table.unpack, load, string.gmatch, package.searchers
math.atan2, math.mod = math.atan, math.fmod

function math.pow(x, y) return x ^ y end
function math.log10(x) return math.log(x, 10) end
function math.ldexp(x, exponent) return x * 2.0 ^ exponent end
function math.cosh(x) return (math.exp(x) + math.exp(-x)) / 2 end
function math.sinh(x) return (math.exp(x) - math.exp(-x)) / 2 end
function math.tanh(x) return 1 - 2 / (math.exp(2 * x) + 1) end
function table.getn(list) return #list end

function table.maxn(list)
    local largest = 0
    for key in pairs(list) do
        largest = type(key) == "number" and math.max(largest, key) or largest
    end
    return largest
end

local function visitor(walk)
    return function(container, visit)
        for key, value in walk(container) do
            local result = visit(key, value)
            if result ~= nil then
                return result
            end
        end
    end
end

table.foreach, table.foreachi = visitor(pairs), visitor(ipairs)

-- A function's environment is its upvalue _ENV, which it lacks if it names no global. A number is
-- a level of the stack, counted from the caller of getfenv or setfenv.
local function findEnvironment(target)
    if type(target) ~= "function" then
        target = debug.getinfo((target or 1) + 2, "f").func
    end
    local index = 0
    repeat
        index = index + 1
        local name = debug.getupvalue(target, index)
        if name == "_ENV" then
            return target, index
        end
    until not name
    return target
end

function getfenv(target)
    local owner, index = findEnvironment(target)
    return target ~= 0 and index and select(2, debug.getupvalue(owner, index)) or _G
end

function setfenv(target, environment)
    local owner, index = findEnvironment(target)
    if index then
        debug.upvaluejoin(owner, index, function() return environment end, 1)
    end
    return owner
end

function package.seeall(members)
    setmetatable(members, { __index = _G })
end

function module(name, ...)
    local members = _G
    for part in name:gmatch("[^.]+") do
        rawset(members, part, rawget(members, part) or {})
        members = members[part]
    end
    members._NAME, members._M, package.loaded[name] = name, members, members
    for _, option in ipairs({ ... }) do
        option(members)
    end
    setfenv(2, members)
end

local function unchanged(value) return value end

local function withoutPoint(value)
    return math.type(value) == "float" and string.format("%.14g", value) or value
end

local asText, format = unchanged, string.format

-- %d cuts a fraction off.
function string.format(pattern, ...)
    local values, at = table.pack(...), 0
    for conversion in tostring(pattern):gmatch("%%[-+ #%d.]*(.)") do
        at = conversion == "%" and at or at + 1
        if conversion:find("[dioxXc]") and math.type(values[at]) == "float" then
            values[at] = math.modf(values[at])
        elseif conversion == "s" then
            values[at] = asText(values[at])
        end
    end
    local isValid, text = pcall(format, pattern, table.unpack(values, 1, values.n))
    return isValid and text or error(text, 2)
end

-- Lua has no hook for a number in `a .. b`, so the source gets `a ..JOIN.. b`. That groups from the
-- right: JOIN takes b, and what it returns takes a.
local function joiner(right)
    return setmetatable({}, { __concat = function(left) return withoutPoint(left) .. withoutPoint(right) end })
end

local JOIN = setmetatable({}, { __concat = function(_, right) return joiner(right) end })

-- Where the string, comment or run of dots that starts at `first` ends.
local function endOfToken(source, first)
    local level = source:match("^%-%-%[(=*)%[", first) or source:match("^%[(=*)%[", first)
    local quote = source:match("^[\"']", first)
    if level then
        return select(2, source:find("]" .. level .. "]", first, true)) or #source
    elseif not quote then
        return select(2, source:find("^%-%-[^\n]*", first)) or select(2, source:find("^%.+", first)) or first
    end
    local last = first + 1
    while last < #source and source:sub(last, last) ~= quote do
        last = last + (source:sub(last, last) == "\\" and 2 or 1)
    end
    return last
end

-- In 5.1 a backslash before any other character is dropped.
local function validEscape(character)
    return not character:find("[abfnrtv\\\"'\r\n%d]") and character or nil
end

local function rewrite(source)
    local parts, at = {}, 1
    while at <= #source do
        local first = source:find("[-[\"'.]", at) or #source
        local last = endOfToken(source, first)
        local token = source:sub(first, last)
        if token == ".." then
            token = "..('')._JOIN.." -- strings' methods are in reach in every environment
        elseif token:find("^[\"']") then
            token = token:gsub("\\(.)", validEscape)
        end
        parts[#parts + 1], at = source:sub(at, first - 1) .. token, last + 1
    end
    return table.concat(parts)
end

return function()
    local load54, tostring54, concat54, execute54 = load, tostring, table.concat, os.execute
    asText, string._JOIN = withoutPoint, JOIN

    function tostring(value) return tostring54(withoutPoint(value)) end
    function os.execute(command) return (select(3, execute54(command))) end

    function table.concat(list, separator, first, last)
        local texts = {}
        for i = first or 1, last or #list do
            texts[#texts + 1] = withoutPoint(list[i]) or false
        end
        return concat54(texts, separator)
    end

    function load(source, name, ...)
        return load54(type(source) == "string" and rewrite(source) or source, name, ...)
    end

    function loadfile(path)
        local file <close>, problem = io.open(path)
        if not file then
            return nil, problem
        end
        return load(file:read("a"):gsub("^#[^\n]*", ""), "@" .. path)
    end

    function dofile(path) return assert(loadfile(path))() end
    loadstring = load

    package.searchers[2] = function(name)
        local path, problem = package.searchpath(name, package.path)
        return path and assert(loadfile(path)) or problem, path
    end
end
