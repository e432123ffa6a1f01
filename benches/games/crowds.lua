-- Walkers that avoid. `setting "workload"` picks where they start and where they go.

local setting = _G["setting"]
local RADIUS = 6
local count = setting "count"

---Each gives a walker's start and its goal.
---@type table<string, fun(number: integer): Vec, Vec>
local ways = {}

-- From all four sides of a square, in ranks, to the same place on the far side.
function ways.square(number)
  local side, place = number % 4, number // 4
  local start = vec(place % 50 * 20 - 490, -560 - place // 50 * 20)
  return start:rotated(side * math.pi / 2), vec(start.x, start.y + 1200):rotated(side * math.pi / 2)
end

function ways.ring(number)
  local start = vec(count * 2.5, 0):rotated(2 * math.pi * number / count)
  return start, -start
end

-- From both sides, through a door that is three walkers wide.
function ways.door(number)
  local start = vec((100 + number // 20 * 30) * (number % 2 * 2 - 1), (number // 2 % 10 - 4.5) * 24)
  return start, vec(-start.x, start.y)
end

if setting "workload" == "door" then
  for _, side in ipairs { -1, 1 } do
    spawn { y = side * (3 * RADIUS + 2000), size = { 16, 4000 }, solid = true }
  end
end

local walking = count
for number = 0, count - 1 do
  local start, goal = ways[setting "workload"](number)
  local walker = spawn { pos = start, radius = RADIUS, size = 8, shape = "circle", tags = "walker" }
  task(function()
    assert(walker:walk_to(goal, { avoid = true }):wait())
    walking = walking - 1
    if walking == 0 then
      game.quit()
    end
  end)
end
