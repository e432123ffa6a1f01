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

trial.with_seeds(12, "routes on square tiles are as short as on the same tiles with shapes", function()
  local plain = any_level()
  local rows = rows_of(plain)
  local square = { solid = true, shape = { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 } } }
  local shaped = tiles { rows = rows, legend = { ["#"] = square }, tags = "shaped" }
  plain.pos, plain.scale = trial.point(-99, 99), math.random(2) == 1 and 1 or trial.number(0.5, 2)
  shaped.pos, shaped.scale = plain.pos, plain.scale
  local on_plain, on_shaped = spawn { ignores = "shaped" }, spawn { ignores = "changing" }
  trial.block(900, 900, 990, 1100)
  for i = 1, 60 do
    local from, to = trial.point(-200, 2400), plain:cell(any_cell())
    local options = { radius = ({ 0, 0, 9, 16, 20, 40, 70 })[i % 7 + 1] * plain.scale }
    on_plain.pos, on_shaped.pos = from, from
    local way, arrives = route(on_plain, to, options)
    local other, arrives_too = route(on_shaped, to, options)
    expect(arrives).to_be(arrives_too)
    expect(way:at(1):distance(to)).to_be_near(other:at(1):distance(to), 1e-3)
    if arrives then
      -- A route goes round each corner in a few straight lines, which add a little.
      expect(way.length).to_be_near(other.length, 1e-2 + options.radius * 0.03)
    end
  end
end)

trial.with_seeds(6, "earlier routes change no later one", function()
  local level = any_level()
  for _ = 1, 600 do
    local x, y = any_cell()
    level:set(x, y, "#")
  end
  local on_old, on_new = spawn { ignores = "fresh" }, spawn { ignores = "changing" }
  local rows = rows_of(level)
  for i = 1, 80 do
    local from, to = level:cell(any_cell()), level:cell(any_cell())
    local options = { radius = ({ 0, 9, 15, 20 })[i // 21 + 1] }
    on_old.pos, on_new.pos = from, from
    local way, arrives = route(on_old, to, options)
    local fresh = trial.walls(rows, { tags = "fresh" })
    local same, arrives_too = route(on_new, to, options)
    fresh:remove()
    expect({ way.length, way:at(0.37), arrives }).to_equal { same.length, same:at(0.37), arrives_too }
  end
end)

test("a route across 1,024 by 1,024 tiles is the shortest", function()
  local rows = {}
  for y = 1, 1024 do
    local row = {}
    for x = 1, 1024 do
      local is_dam = x == 512 and y > 40
      row[x] = (is_dam or math.random() < 0.02) and "#" or "."
    end
    rows[y] = table.concat(row)
  end
  local level = trial.walls(rows)
  level:set(400, 500, ".")
  level:set(620, 480, ".")
  local from, to = level:cell(400, 500), level:cell(620, 480)
  -- Each part of a shortest route is a shortest route, and those parts take only short searches.
  local way, in_parts = route(from, to), 0
  for part = 1, 8 do
    in_parts = in_parts + route(way:at((part - 1) / 8), way:at(part / 8)).length
  end
  expect(in_parts).to_be_near(way.length, 0.01)
  expect(route(to, from).length).to_be_near(way.length, 0.01)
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
