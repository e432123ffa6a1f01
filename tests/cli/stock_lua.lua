-- Prints what each piece of code gives. Of an error it prints only that there was one, since Retake words its own.

local cases = [==[
local function f() return 1 + f() end return xpcall(f, function(e) return ("%s"):format(tostring(e):match "stack overflow") end)
local function f() return tostring(1) .. f() end return xpcall(f, function(e) return tostring(e):match "stack overflow" end)
local function f() return 1 + f() end return select(2, xpcall(f, debug.traceback)):find "stack traceback" ~= nil
local function f(n) return n == 0 and 0 or tonumber(tostring(1)) + f(n - 1) end return f(150000)
return xpcall(function(...) return ... end, print, 1, nil, 3)
return xpcall(error, function(e) return e.code end, { code = 7 })
return (xpcall(error, error))
return pcall(error)
return coroutine.status(coroutine.running()), select(2, coroutine.running()), coroutine.isyieldable()
local main = coroutine.running() return coroutine.wrap(function() return coroutine.status(main), coroutine.status(coroutine.running()) end)()
return (coroutine.resume(coroutine.running()))
return coroutine.close(coroutine.running())
local co = coroutine.create(function(...) return coroutine.yield(...) end) return select("#", coroutine.resume(co, nil, nil)), coroutine.status(co), coroutine.resume(co, 4)
local co = coroutine.create(function() error "x" end) return (coroutine.resume(co)), coroutine.status(co), (coroutine.close(co))
local co = coroutine.wrap(function() pcall(function() coroutine.yield(1) end) return 2 end) return co(), co(), (pcall(co))
local log = "" local co = coroutine.create(function() local _ <close> = setmetatable({}, { __close = function() log = "closed" end }) coroutine.yield() end) coroutine.resume(co) return coroutine.close(co), log
return coroutine.yield()
return coroutine.wrap(1)
local two = setmetatable({}, { __lt = function(a, b) return (tonumber(a) or 2) < (tonumber(b) or 2) end }) local t = { 3, two, 1 } table.sort(t) return t[1], t[3]
local t = { "b", "a", "C" } table.sort(t) return table.concat(t)
local t = { 1, 2.5, -1 } table.sort(t, function(a, b) return a > b end) return table.concat(t, " ")
return table.sort { 1, "a" }
local real = { 2, 1 } table.sort(setmetatable({}, { __index = real, __newindex = real, __len = function() return 2 end })) return real[1]
return math.random "1", math.random("2", " 0x2 "), math.random(3.0, 3), math.type(math.random(0))
return math.random(1.5)
return math.random(2, 1)
return math.random "one"
math.randomseed "5" local a = math.random() math.randomseed(5) return a == math.random()
math.randomseed(1, 2) local a = math.random() math.randomseed(1, 3) return a == math.random()
return math.randomseed(7, 8)
return math.sin "0", math.exp "0", math.log("8", "2"), math.atan("0", "1"), math.floor "2.5", math.log(100, 10), math.log(81, 3)
return 2 ^ 10, 2 ^ -1, "2" ^ "3", (-8) ^ 2, 0 ^ 0, (-8) ^ 0.5 ~= (-8) ^ 0.5, 7 // 2, -7 % 3, 7.5 % 2, 1 // 0.0
return math.sin()
return package.config, type(package.path), package.loaded.string == string, package.loaded._G == _G, require "package" == package
return require("counted").name, require "counted" == package.loaded.counted, loads
package.loaded.counted = nil require "counted" return loads
package.loaded["made.up"] = 5 return (require "made.up")
package.preload.early = function(name) return name .. "!" end return (require "early"), package.loaded.early
return (require "silent")
return (pcall(require, "absent")), package.loaded.absent
local weak = setmetatable({ {}, "text", print }, { __mode = "v" }) collectgarbage() return weak[1], weak[2], weak[3] == print
local weak, key = setmetatable({}, { __mode = "k" }), {} weak[key], weak[{}] = { key }, 1 collectgarbage "collect" return next(weak) == key, next(weak, key)
local weak = setmetatable({ {} }, { __mode = "v" }) repeat until collectgarbage "step" collectgarbage() return weak[1]
collectgarbage() local before = collectgarbage "count" local big = ("x"):rep(1e6) local during = collectgarbage "count" big = nil collectgarbage() return during > before + 900, collectgarbage "count" < before + 100
return collectgarbage "stop", collectgarbage "isrunning", collectgarbage "restart", collectgarbage "isrunning", collectgarbage()
collectgarbage "incremental" return collectgarbage "generational", collectgarbage "incremental"
collectgarbage("setpause", 160) return collectgarbage("setpause", 200)
return collectgarbage "nonsense"
return tostring(nil), tostring(1e15), tostring(-0.0), tostring(1 // 1), tostring(setmetatable({}, { __tostring = function() return "own" end }))
return tostring(setmetatable({}, { __name = "Thing" })):match "^Thing: 0x%x+$" ~= nil, tostring(print):match "^function: " ~= nil
return tostring()
return ("%5.2f|%-5s|%q|%x|%%|%g"):format(1.005, true, "a\"b", 255, 1e20), ("%10s"):format(setmetatable({}, { __tostring = function() return "own" end }))
return ("%d"):format(1.5)
return ("ab"):rep(3, "-"), (""):rep(5), ("x"):rep("2"), ("x"):rep(-1)
return load "return 1 +", load("return x", "c", "t", { x = 4 })()
local parts = { "return ", "5" } return load(function() return table.remove(parts, 1) end)()
return next {}, next({ 7 }), next({ 7 }, 1), select("#", next {})
local t, n = { 1, 2, a = 3, b = 4 }, 0 for key, value in pairs(t) do t[key], n = nil, n + value end return n, next(t)
local n = 0 for _, value in pairs(setmetatable({}, { __pairs = function() return ipairs { 5, 6 } end })) do n = n + value end return n
for _ in pairs(nil) do end
return getmetatable(setmetatable({}, { __metatable = "mine" })), getmetatable "".__index == string
return setmetatable(setmetatable({}, { __metatable = 1 }), { __gc = print })
return os.time { year = 2001, month = 3, day = 1 } - os.time { year = "2001", month = 2, day = 1 }, math.type(os.time()), math.type(os.clock())
return utf8.len "é€", utf8.char(233), string.pack("<i2", 1):byte(), table.unpack({ 1, 2 }, 2), tonumber("z", 36), rawlen { 1 }, _VERSION
return debug.getinfo(1, "l").currentline, type(debug.traceback "x")
local t = { year = 2001, month = 14, day = -3, hour = 30 } os.time(t) return t.year, t.month, t.day, t.hour, t.yday, t.wday
return select(2, pcall(function() coroutine.wrap(function() error("x", 0) end)() end)):match ":%d+: x$" ~= nil
package.preload.early = function(...) return { ... } end return table.unpack((require "early"))
return (load("return 1", "text", "b")), load("return 1", "text", "bt")()
]==]

local function show(worked, ...)
  local words = {}
  for index = 1, worked and select("#", ...) or 0 do
    words[index] = ("%q"):format(tostring((select(index, ...)))):gsub("\n", "n")
  end
  return worked and table.concat(words, ", ") or "an error"
end

collectgarbage "incremental"
for code in cases:gmatch "[^\n]+" do
  print(code .. " --> " .. show(pcall(assert(load(code)))))
  -- Each gets a tick, and so a time limit, of its own.
  if wait then
    wait()
  end
end
print "the end"
