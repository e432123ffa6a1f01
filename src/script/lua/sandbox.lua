-- The parts of the sandbox that are simplest in Lua. What the host needs later goes into `bundled`.

---@type table<string, any>, string[]
local bundled, libraries = ...
local error, type, move, getmetatable = error, type, table.move, getmetatable

---@type table<string, any>
local globals = _G
globals.dofile, globals.loadfile, globals.warn = nil, nil, nil
globals.debug = { traceback = debug.traceback, getinfo = debug.getinfo }
globals.unpack = table.unpack
globals.math.atan2 = math.atan

bundled.loaded, bundled.preload = {}, {}
globals.package = {
  config = "/\n;\n?\n!\n-\n",
  path = "?.lua;?/init.lua",
  cpath = "",
  loaded = bundled.loaded,
  preload = bundled.preload,
}
for _, name in ipairs(libraries) do
  bundled[name], bundled.loaded[name] = globals[name], globals[name]
end
bundled.tostring, bundled.create = tostring, coroutine.create
bundled.paths = {}

---@param target table
---@param key any
---@return any
function bundled.get(target, key)
  return target[key]
end

---@param target table
---@param key any
---@param value any
function bundled.set(target, key, value)
  target[key] = value
end

---@type table<string, string|integer>
local tuning = { mode = "incremental", setpause = 200, setstepmul = 100 }

---Stores a collector setting and returns its previous value. The settings have no effect.
---@param option string
---@param number integer
---@return string|integer
function bundled.tune_collector(option, number)
  local name = tuning[option] and option or "mode"
  local before = tuning[name]
  tuning[name] = name == "mode" and option or number
  return before
end

---@param value any
---@return boolean
local function may_compare(value)
  return type(value) ~= "string" and getmetatable(value) ~= nil
end

---@param a any
---@param b any
---@return boolean
local function ascending(a, b)
  local kind = type(a)
  if kind == type(b) and (kind == "number" or kind == "string") or may_compare(a) or may_compare(b) then
    return a < b
  end
  error(("attempt to compare %s with %s"):format(kind, type(b)), 3)
end

---A merge sort. Lua's own sort picks pivots by the clock, which would show in the order of equal items.
---@param list any[]
---@param before? fun(a: any, b: any): boolean
function globals.table.sort(list, before)
  if type(list) ~= "table" then
    error("table.sort expects a table, got " .. type(list), 2)
  elseif before ~= nil and type(before) ~= "function" then
    error("table.sort expects a function to compare with, got " .. type(before), 2)
  end
  before = before or ascending
  local count, width = #list, 1
  if count > 1e8 then
    error("table.sort expects at most 100000000 items", 2)
  end
  local from, to = move(list, 1, count, 1, {}), {}
  while width < count do
    for first = 1, count, 2 * width do
      local left, right = first, first + width
      local left_end = right <= count and right - 1 or count
      local right_end = right + width <= count and right + width - 1 or count
      for index = first, right_end do
        if left > left_end or (right <= right_end and before(from[right], from[left])) then
          to[index], right = from[right], right + 1
        else
          to[index], left = from[left], left + 1
        end
      end
    end
    from, to, width = to, from, 2 * width
  end
  move(from, 1, count, 1, list)
end
