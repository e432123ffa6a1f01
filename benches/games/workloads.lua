-- Each workload as an author would write it. The benchmark says which, and for how many entities.

---@type fun(name: string): any
local setting = _G["setting"]
local workload, count = setting "workload", setting "count"
local random = math.random

---@param side? number
---@return number[]
local function point(side)
  return { random() * (side or 1000), random() * (side or 1000) }
end

local stroller = behavior(function(self)
  self:move_by({ random() * 200 - 100, random() * 200 - 100 }):wait()
  wait(0.5)
end)

local drifter = behavior {
  start = function(self)
    self.dx, self.dy = random() * 100, random() * 100
  end,
  update = function(self, dt)
    self.x, self.y = (self.x + self.dx * dt) % 1000, (self.y + self.dy * dt) % 1000
  end,
}

local orbiter = behavior {
  update = function(self, dt)
    self.pos = self.pos + (self.pos - { 480, 270 }):rotated(2) * dt
  end,
}

-- One entity for each 64 × 64 px, however many there are.
local side = math.ceil(math.sqrt(count)) * 64

---@type table<string, function>
local each = {}

---@param fields? table
function each.waypoints(fields)
  local route = {}
  for stop = 1, 8 do
    route[stop] = point()
  end
  spawn(fields or { pos = point() }):follow(route, { loop = "repeat" })
end

function each.painted()
  each.waypoints { pos = point(), size = 8, color = "teal" }
end

local eases = { "linear" }
for family in ("sine quad cubic quart quint expo circ back elastic bounce"):gmatch "%a+" do
  for _, ends in ipairs { "in_", "out_", "in_out_" } do
    eases[#eases + 1] = ends .. family
  end
end

function each.tweens()
  spawn({ pos = point() }):move_to(point(), { duration = 11 + random() * 20, ease = eases[random(#eases)] })
end

function each.scripts()
  spawn { pos = point(), behavior = stroller }
end

function each.updates()
  spawn { pos = point(), behavior = drifter }
end

function each.vectors()
  spawn { pos = point(), behavior = orbiter }
end

---@return number[]
local function between_floors()
  return { random() * (side - 96) + 48, random(0, side // 128 - 1) * 128 + 48 }
end

function each.bodies()
  spawn { pos = between_floors(), size = 16, gravity = 900, vx = random(-20, 20) }
end

function each.guards()
  local guard = spawn { pos = between_floors(), size = 16, speed = 200 }
  guard.x = random() < 0.5 and 48 + random(60) or side - 48 - random(60)
  guard:flee { side / 2, guard.y + (random() - 0.5) * side }
end

function each.chasers()
  local home = vec(point(side))
  local chaser = spawn { pos = home, size = 16, met = 0 }
  chaser:chase(home, { directions = 8, every = 0.5, spread = { 60, 120 } })
  chaser:on("enter", function(self)
    self.met = self.met + 1
  end)
end

function each.sleepers()
  spawn { pos = point() }
  task(wait, 1e6)
end

if workload == "bodies" or workload == "guards" then
  local rows, columns = {}, side // 32
  for row = 1, columns do
    rows[row] = row % 4 == 0 and ("#"):rep(columns) or "#" .. ("."):rep(columns - 2) .. "#"
  end
  tiles { rows = rows, legend = { ["#"] = { solid = true } } }
end

if workload == "churn" then
  every(1 / count, function()
    local spark = spawn { pos = point(), behavior = stroller }
    wait(1)
    spark:remove()
  end)
else
  for _ = 1, count do
    each[workload]()
  end
end
