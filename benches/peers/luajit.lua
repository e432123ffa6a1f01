-- The four workloads as a LÖVE programmer would write them, on LÖVE's own VM.
-- usage: luajit luajit.lua WORKLOAD COUNT TICKS    (prints microseconds per tick)
local workload, count, ticks = arg[1], tonumber(arg[2]), tonumber(arg[3])
local random, sqrt, DT = math.random, math.sqrt, 1 / 60

---@return { x: number, y: number }
local function point()
  return { x = random() * 1000, y = random() * 1000 }
end

---Moves `e` up to `budget` pixels toward `to`.
---@param e { x: number, y: number }
---@param to { x: number, y: number }
---@param budget number
---@return number? left What is left of it on arrival.
local function advance(e, to, budget)
  local dx, dy = to.x - e.x, to.y - e.y
  local distance = sqrt(dx * dx + dy * dy)
  if distance <= budget then
    e.x, e.y = to.x, to.y
    return budget - distance
  end
  e.x, e.y = e.x + dx / distance * budget, e.y + dy / distance * budget
end

---@type table<string, fun(e: table): function>
local make = {}

function make.waypoints(e)
  local route, next_stop = {}, 1
  for i = 1, 8 do
    route[i] = point()
  end
  return function()
    local left = advance(e, route[next_stop], 100 * DT)
    while left do
      next_stop = next_stop % 8 + 1
      left = advance(e, route[next_stop], left)
    end
  end
end

-- Each family's `in_` curve. `wide` is for the halves of an `in_out_` curve.
---@type (fun(t: number, wide?: boolean): number)[]
-- stylua: ignore
local families = {
  function(t) return 1 - math.cos(t * math.pi / 2) end,
  function(t) return t * t end,
  function(t) return t * t * t end,
  function(t) return t * t * t * t end,
  function(t) return t * t * t * t * t end,
  function(t) return 2 ^ (10 * (t - 1)) end,
  function(t) return 1 - sqrt(1 - t * t) end,
  function(t, wide) return t * t * (t + (wide and 2.5949 or 1.70158) * (t - 1)) end,
  function(t, wide) return 2 ^ (10 * (t - 1)) * math.cos(2 * math.pi * (t - 1) / (wide and 0.45 or 0.3)) end,
  function(t)
    local x = (1 - t) * 2.75
    if x < 1 then return 1 - x * x end
    if x < 2 then return 0.25 - (x - 1.5) ^ 2 end
    if x < 2.5 then return 0.0625 - (x - 2.25) ^ 2 end
    return 0.015625 - (x - 2.625) ^ 2
  end,
}

local eases = {
  function(t)
    return t
  end,
}
for _, rise in ipairs(families) do
  eases[#eases + 1] = rise
  eases[#eases + 1] = function(t)
    return 1 - rise(1 - t)
  end
  eases[#eases + 1] = function(t)
    return t < 0.5 and rise(2 * t, true) / 2 or 1 - rise(2 - 2 * t, true) / 2
  end
end

function make.tweens(e)
  local x, y, to, t = e.x, e.y, point(), 0
  local ease, duration = eases[random(#eases)], 11 + random() * 20
  return function()
    t = t + DT / duration
    local k = ease(t)
    e.x, e.y = x + (to.x - x) * k, y + (to.y - y) * k
  end
end

function make.scripts(e)
  return coroutine.wrap(function()
    while true do
      local to = { x = e.x + random() * 200 - 100, y = e.y + random() * 200 - 100 }
      while not advance(e, to, 100 * DT) do
        coroutine.yield()
      end
      for _ = 1, 30 do
        coroutine.yield()
      end
    end
  end)
end

function make.updates(e)
  local vx, vy = random() * 100, random() * 100
  return function()
    e.x, e.y = (e.x + vx * DT) % 1000, (e.y + vy * DT) % 1000
  end
end

local steps = {}
for i = 1, count do
  steps[i] = make[workload](point())
end
local start = os.clock()
for _ = 1, ticks do
  for i = 1, count do
    steps[i]()
  end
end
print(("%.1f"):format((os.clock() - start) / ticks * 1e6))
