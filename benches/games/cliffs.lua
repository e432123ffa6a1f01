-- Ordinary scenes that are hard on routes. `setting "workload"` picks one, and its work starts in the second tick.

local setting = _G["setting"]
local count = setting "count"

---A square of rooms, each eight tiles wide, with a door in the middle of each wall.
---@param width integer Tiles along a side.
---@return Tiles
local function rooms(width)
  local inner, wall, door = ".......#", "###.####", "........"
  local rows = {}
  for y = 1, width do
    local row = (y % 8 == 0 and wall or y % 8 == 4 and door or inner):rep(width // 8)
    rows[y] = (y == 1 or y == width) and ("#"):rep(width) or "#" .. row:sub(2, -2) .. "#"
  end
  return tiles { rows = rows, legend = { ["#"] = { solid = true } } }
end

---Walks for ever, with a pause after each walk.
---@param walker Entity
---@param target fun(): Point
local function roam(walker, target)
  task(function()
    while true do
      walker:walk_to(target()):wait()
      wait(0.25)
    end
  end)
end

---@param level Tiles
---@return fun(): Vec
local function any_of_64_rooms(level)
  return function()
    return level:cell(math.random(8) * 8 - 4, math.random(8) * 8 - 4)
  end
end

local workloads = {}

function workloads.crates()
  local width = math.ceil(math.sqrt(count))
  for place = 0, count - 1 do
    spawn {
      pos = vec(place % width, place // width) * 100 + vec(math.random(40), math.random(40)),
      solid = true,
    }
  end
  wait()
  assert(select(2, route({ -30, -30 }, { width * 100, width * 70 }, { radius = 8 })))
end

function workloads.big_map()
  local level = rooms(count)
  wait()
  assert(select(2, route(level:cell(4, 4), level:cell(count - 4, count - 4), { radius = 8 })))
end

function workloads.polygon()
  local points = {}
  for corner = 1, count do
    points[corner] = vec(corner % 2 == 0 and 400 or 399.9, 0):rotated(2 * math.pi * corner / count)
  end
  spawn { shape = points, solid = true }
  wait()
  spawn({ pos = { -410, 0 }, radius = 8, speed = 300 }):walk_to { 410, 0 }
end

---Ten walkers in a corner of the map.
---@return Tiles
function workloads.strollers()
  local level = rooms(count)
  local room = any_of_64_rooms(level)
  for _ = 1, 10 do
    roam(spawn { pos = room(), radius = 8 }, room)
  end
  return level
end

-- The same, and a door that opens or shuts in each second.
function workloads.tile_door()
  local level = workloads.strollers()
  every(1, function()
    level:set(8, 4, level:get(8, 4) == "#" and "." or "#")
  end)
end

-- Walkers that follow a hero, each of its own size.
function workloads.radii()
  local room = any_of_64_rooms(rooms(64))
  local hero = spawn { pos = room(), radius = 8, speed = 200 }
  roam(hero, room)
  for _ = 1, count do
    roam(spawn { pos = room(), radius = 6 + 6 * math.random() }, function()
      return hero
    end)
  end
end

-- Solid walkers that all want to get to one hero.
function workloads.solids()
  local hero = spawn { pos = { 290, 290 } }
  for place = 0, count - 1 do
    roam(spawn { pos = vec(place % 10, place // 10) * 60, size = 16, radius = 10, solid = true }, function()
      return hero
    end)
  end
end

workloads[setting "workload"]()
