local trial = require "trial"

local WIDTH = 70

local function any_cell()
  return math.random(WIDTH), math.random(WIDTH)
end

local function rows_of(level)
  local rows = {}
  for y = 1, WIDTH do
    local row = {}
    for x = 1, WIDTH do
      row[x] = level:get(x, y) == "#" and "#" or "."
    end
    rows[y] = table.concat(row)
  end
  return rows
end

-- Rooms with doors, through which corners see far, or tiles strewn about.
local function any_level()
  local rows, room, share = {}, math.random(5, 18), math.random(0, 2) * 0.04
  for y = 1, WIDTH do
    local row = {}
    for x = 1, WIDTH do
      local is_wall = share < 0.05 and (x % room == 0 or y % room == 0) and x % room ~= 2 and y % room ~= 2
      row[x] = (is_wall or math.random() < share) and "#" or "."
    end
    rows[y] = table.concat(row)
  end
  return trial.walls(rows, { tags = "changing" })
end

trial.with_seeds(6, "routes on tiles that change are just those on a new layer of the same tiles", function()
  local level = any_level()
  local on_old, on_new = spawn { ignores = "fresh" }, spawn { ignores = "changing" }
  local trips = {}
  for i = 1, 8 do
    trips[i] = { level:cell(any_cell()), level:cell(any_cell()), ({ 0, 9, 15, 20 })[i % 4 + 1] }
  end
  for _ = 1, 6 do
    local fresh = trial.walls(rows_of(level), { tags = "fresh" })
    local on_the_way
    for _, trip in ipairs(trips) do
      on_old.pos, on_new.pos = trip[1], trip[1]
      local way, arrives = route(on_old, trip[2], { radius = trip[3] })
      local same, arrives_too = route(on_new, trip[2], { radius = trip[3] })
      expect({ way.length, way:at(0.37), arrives }).to_equal { same.length, same:at(0.37), arrives_too }
      on_the_way = math.random(3) == 1 and on_the_way or way:at(math.random())
    end
    fresh:remove()
    local x, y = level:cell_at(on_the_way)
    level:set(math.max(1, math.min(x, WIDTH)), math.max(1, math.min(y, WIDTH)), "#")
    for _ = 1, 12 do
      x, y = any_cell()
      level:set(x, y, level:get(x, y) == "#" and "." or "#")
    end
    wait()
  end
end)

test("a route among 2,500 solids touches none, and is hardly longer than the straight line", function()
  for i = 0, 2499 do
    spawn {
      pos = vec(i % 50, i // 50) * 100 + vec(math.random(40), math.random(40)),
      solid = true,
      tags = "crate",
    }
  end
  local from, to, probe = vec(-50, -50), vec(5000, 3500), spawn { size = 11 }
  local way, arrives = route(from, to, { radius = 8 })
  assert(arrives and way.length < 1.02 * from:distance(to))
  for distance = 0, way.length, 4 do
    probe.pos = way:at_distance(distance)
    expect(#probe:touching "crate").to_be(0)
  end
end)

test("a route round a solid of 1,000 points is as long as that round its circle", function()
  local points = {}
  for corner = 1, 1000 do
    points[corner] = vec(corner % 2 == 0 and 400 or 399.9, 0):rotated(2 * math.pi * corner / 1000)
  end
  spawn { shape = points, solid = true }
  local round = 2 * math.sqrt(816 ^ 2 - 408 ^ 2) + 408 * math.pi / 3
  expect(route({ -816, 0 }, { 816, 0 }, { radius = 8 }).length).to_be_near(round, 0.05)
end)
