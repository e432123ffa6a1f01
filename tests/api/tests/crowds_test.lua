local trial = require "trial"

local AVOID = { avoid = true }

-- Sends each walker to its `goal`, and waits for them all. In each tick, none is faster than its speed, and none has come
-- nearer to another than `apart`, or into a wall. Returns how many ended for each reason.
local function send(walkers, options, seconds, apart)
  local walks, places, deadline = {}, {}, game.time + seconds
  for i, walker in ipairs(walkers) do
    walks[i], places[i], walker.tags = walker:walk_to(walker.goal, options), walker.pos, "walker"
  end
  local level = find "level"
  repeat
    wait()
    local reasons = {}
    for i, walker in ipairs(walkers) do
      trial.at_most(walker:distance(places[i]), walker.speed * game.dt + 1e-6)
      assert(#near(walker, apart, "walker") == 1, "two walkers are too near")
      assert(not level or not walker:overlaps(level), "a walker is in a wall")
      local reason = walks[i].reason or "running"
      places[i], reasons[reason] = walker.pos, (reasons[reason] or 0) + 1
    end
    if not reasons.running or game.time > deadline then
      return reasons
    end
  until false
end

local function avoider(pos, goal, radius)
  radius = radius or 6
  return spawn { pos = pos, goal = goal, radius = radius, size = radius * 1.4 }
end

local function solid(pos, goal, fields)
  fields = fields or { size = 14, radius = 10 }
  fields.pos, fields.goal, fields.solid = pos, goal, true
  return spawn(fields)
end

local function are_at_their_goals(walkers, within)
  for _, walker in ipairs(walkers) do
    expect(walker.pos).to_be_near(walker.goal, within or 1e-6)
  end
end

local function level(rows, tile)
  return trial.walls(rows, { name = "level", tile = tile })
end

-- Two rooms of 9 by 9 tiles, and between them a corridor that is one tile wide.
local function two_rooms(length, tile)
  local rows = { ("#"):rep(20 + length) }
  for y = 2, 10 do
    rows[y] = "#........." .. (y == 6 and "." or "#"):rep(length) .. ".........#"
  end
  rows[11] = rows[1]
  return level(rows, tile)
end

local SHAPES = {
  ["in the middle"] = { size = 16, radius = 12 },
  ["at the feet"] = { anchor = "feet", hitbox = { 16, 10 }, radius = 13 },
  ["at a corner"] = { anchor = "top_left", size = 10, radius = 15 },
}

for anchor, shape in pairs(SHAPES) do
  for name, length in pairs { door = 1, corridor = 8 } do
    for way, both in pairs { ["the same way"] = false, ["opposite ways"] = true } do
      local title = ("solid walkers anchored %s pass a %s, going %s"):format(anchor, name, way)
      trial.at_each_rate(title, function()
        local room, walkers = two_rooms(length, 36), {}
        for i = 0, 7 do
          local left, right =
            room:cell(3 + i // 4 * 3, 3 + i % 4 * 2), room:cell(length + 15 + i // 4 * 3, 3 + i % 4 * 2)
          local fields = { speed = 90 + i * 5 }
          for key, value in pairs(shape) do
            fields[key] = value
          end
          walkers[i + 1] = both and i % 2 == 1 and solid(right, left, fields) or solid(left, right, fields)
        end
        expect(send(walkers, nil, 60, 12)).to_equal { done = 8 }
        are_at_their_goals(walkers)
      end)
    end
  end
end

trial.at_each_rate("a solid walker backs out of a winding corridor for another", function()
  local maze = level({
    "###########",
    "#...#...###",
    "#.....#.###",
    "#...###...#",
    "#######...#",
    "#######...#",
    "###########",
  }, 32)
  local west, east = maze:cell(2, 2), maze:cell(10, 6)
  expect(send({ solid(west, east), solid(east, west) }, nil, 30, 16)).to_equal { done = 2 }
end)

trial.at_each_rate("a solid walker steps into a niche for another", function()
  local hall = level({ "#############", "#######.#####", "#...........#", "#############" }, 32)
  local west, east = hall:cell(2, 3), hall:cell(12, 3)
  expect(send({ solid(west, east), solid(east, west) }, nil, 30, 16)).to_equal { done = 2 }
end)

test("a walker waits for one who has stopped in the door, and is blocked only if it stays", function()
  for pause, reason in pairs { [2] = "done", [9] = "blocked" } do
    local room = two_rooms(1, 32)
    local first, second = solid(room:cell(10, 6)), solid(room:cell(6, 6))
    local errand = task(function()
      first:walk_to(room:cell(11, 6)):wait()
      wait(pause)
      first:walk_to(room:cell(18, 3)):wait()
    end)
    expect(trial.watch(second:walk_to(room:cell(18, 9)), 8)).to_be(reason)
    errand:cancel()
    for _, e in ipairs(all()) do
      e:remove()
    end
  end
end)

test("a walker waits out a long queue", function()
  local room, walkers = two_rooms(3, 32), {}
  for i = 0, 15 do
    local column, row = 2 + i // 4 * 2, 3 + i % 4 * 2
    walkers[i + 1] =
      solid(room:cell(column, row), room:cell(column + 14, row), { size = 14, radius = 10, speed = 40 })
  end
  expect(send(walkers, nil, 120, 14)).to_equal { done = 16 }
end)

trial.at_each_rate("one who avoids, with nobody near, walks as any walker does", function()
  level { "###" }
  local one, plain = avoider({ 48, -100 }), spawn { pos = { 48, -100 }, radius = 6 }
  avoider({ 900, 900 }):walk_to({ 1200, 900 }, AVOID)
  plain:walk_to { 40, 150 }
  expect(trial.watch(one:walk_to({ 40, 150 }, AVOID), 5, function()
    expect(one.pos).to_be(plain.pos)
  end)).to_be "done"
end)

trial.at_each_rate("two who avoid pass head-on with hardly a detour", function()
  local walkers = { avoider({ 0, 0 }, { 300, 0 }), avoider({ 300, 0 }, { 0, 0 }) }
  expect(send(walkers, AVOID, 3.2, 11.999)).to_equal { done = 2 }
  are_at_their_goals(walkers)
end)

test("one who avoids goes round one who has arrived, and leaves it standing", function()
  local standing = avoider({ 150, 0 })
  standing:walk_to(standing.pos, AVOID)
  expect(trial.watch(avoider({ 0, 0 }):walk_to({ 300, 0 }, AVOID), 3.3, function()
    expect(standing.pos).to_be(vec(150, 0))
    expect(#near(standing, 11.999)).to_be(1)
  end)).to_be "done"
end)

test("walkers that do not avoid are walked through", function()
  spawn({ x = 300, radius = 6 }):walk_to { 0, 0 }
  local one = avoider { 0, 0 }
  trial.watch(one:walk_to({ 300, 0 }, AVOID), 3.01, function()
    expect(one.y).to_be(0)
  end)
end)

for _, count in ipairs { 3, 4, 8, 24, 100 } do
  trial.at_each_rate(("a perfect ring of %d crosses to the other side"):format(count), function()
    local walkers, radius = {}, math.max(100, count * 3)
    for i = 1, count do
      local place = vec(radius, 0):rotated(2 * math.pi * i / count)
      walkers[i] = avoider(place, -place)
    end
    expect(send(walkers, AVOID, 3 * radius / 50, 11.999)).to_equal { done = count }
    wait(3)
    are_at_their_goals(walkers)
  end)
end

test("a block whose places are closer than a walker is wide turns itself round", function()
  local walkers = {}
  for i = 0, 99 do
    local place = vec(i % 10 - 4.5, i // 10 - 4.5) * 18
    walkers[i + 1] = avoider(place, -place)
  end
  expect(send(walkers, AVOID, 40, 11.999)).to_equal { done = 100 }
  wait(5)
  are_at_their_goals(walkers, 12)
end)

for _, case in ipairs { { 100, 3, 60 }, { 100, 3, 30 }, { 30, 1.2, 60 }, { 30, 2, 144 } } do
  local count, width, rate = table.unpack(case)
  test(
    ("%d who avoid pass a door %s wide from both sides, at %d Hz"):format(count, width, rate),
    { rate = rate },
    function()
      local tile, walkers = 12 * width, {}
      level({ "#", "#", "#", "#", "#", "#", "#", "#", ".", "#", "#", "#", "#", "#", "#", "#", "#" }, tile).pos = vec(
        -0.5,
        -8.5
      ) * tile
      walk_area(trial.box(-400, -8.5 * tile, 400, 8.5 * tile))
      for i = 0, count - 1 do
        local place = vec((100 + i // 20 * 30) * (i % 2 * 2 - 1), (i // 2 % 10 - 4.5) * 24)
        walkers[i + 1] = avoider(place, vec(-place.x, place.y))
      end
      expect(send(walkers, AVOID, 90, 11.999)).to_equal { done = count }
      wait(5)
      are_at_their_goals(walkers, 12)
    end
  )
end

for _, count in ipairs { 2, 10, 100 } do
  test(("%d with one target end as near as there is room"):format(count), function()
    local walkers = {}
    for i = 0, count - 1 do
      walkers[i + 1] = avoider(vec(200 + i // 10 * 20, i % 10 * 20), { 0, 0 })
    end
    expect(send(walkers, AVOID, 20, 11.999)).to_equal { done = count }
    -- That many discs fill half of a circle of this radius.
    are_at_their_goals(walkers, 6 * math.sqrt(2 * count) + 6)
    expect(#near({ 0, 0 }, 1e-6)).to_be(1)
  end)
end

test("many who walk to one entity gather round it", function()
  local well, walkers = spawn { solid = true }, {}
  for i = 1, 40 do
    walkers[i] = avoider(vec(200, 0):rotated(i * 0.1), well)
  end
  expect(send(walkers, AVOID, 20, 11.999)).to_equal { done = 40 }
  are_at_their_goals(walkers, 80)
end)

trial.with_seeds(6, "walkers of any size and speed arrive among any pillars", function()
  local rows, cells = {}, {}
  for y = 1, 12 do
    rows[y] = ""
    for x = 1, 12 do
      local is_wall = x % 11 == 1 or y % 11 == 1 or (x % 2 == 1 and y % 2 == 1 and math.random(3) > 1)
      rows[y] = rows[y] .. (is_wall and "#" or ".")
      if not is_wall and x % 2 == 0 and y % 2 == 0 then
        table.insert(cells, math.random(#cells + 1), { x, y })
      end
    end
  end
  local room, walkers = level(rows, 40), {}
  for i = 1, #cells do
    walkers[i] = avoider(
      room:cell(table.unpack(cells[i])),
      room:cell(table.unpack(cells[i % #cells + 1])),
      trial.number(4, 14)
    )
    walkers[i].speed, walkers[i].solid = trial.number(50, 250), math.random(3) == 1
  end
  expect(send(walkers, AVOID, 60, 7.999)).to_equal { done = #walkers }
end)

test("a walk that is begun again in each tick still avoids", function()
  local walkers = { avoider({ 0, 0 }, { 300, 0 }), avoider({ 300, 0 }, { 0, 0 }) }
  trial.ticks(220, function()
    trial.at_least(walkers[1]:distance(walkers[2]), 11.999)
    for _, walker in ipairs(walkers) do
      walker:walk_to(walker.goal, AVOID)
    end
  end)
  are_at_their_goals(walkers)
end)

test("walkers that start in one place come apart and arrive", function()
  local walks = {}
  for i = 1, 10 do
    walks[i] = avoider({ 0, 0 }):walk_to(vec(150, 0):rotated(i), AVOID)
  end
  for _, walk in ipairs(walks) do
    expect(trial.watch(walk, 6)).to_be "done"
  end
end)

test("a paused walker is gone round, and a removed one is not", function()
  local one, held, gone = avoider { 0, 0 }, avoider { 100, 0 }, avoider { 200, 0 }
  held:walk_to({ 100, 900 }, AVOID):pause()
  gone:walk_to(gone.pos, AVOID)
  gone:remove()
  expect(trial.watch(one:walk_to({ 300, 0 }, AVOID), 3.3, function()
    expect(held.pos).to_be(vec(100, 0))
    trial.at_least(one:distance(held), 11.999)
  end)).to_be "done"
end)

test("a crowd whose way is shut ends as one walker would", function()
  level { "###", "#.#", "###" }
  local walkers = {}
  for i = 1, 12 do
    walkers[i] = avoider({ -100, i * 14 }, { 48, 40 })
  end
  expect(send(walkers, AVOID, 12, 11.999)).to_equal { unreachable = 12 }
end)

-- A room of 20 by 12 tiles with walls here and there, and the middles of the tiles that are connected to one of them.
local function cluttered_room()
  local rows, free, open = {}, {}, {}
  for y = 1, 12 do
    rows[y] = ""
    for x = 1, 20 do
      local is_wall = x == 1 or x == 20 or y == 1 or y == 12 or math.random() < 0.24
      rows[y] = rows[y] .. (is_wall and "#" or ".")
      free[#free + 1] = not is_wall and vec(x * 32 - 16, y * 32 - 16) or nil
    end
  end
  trial.walls(rows)
  local hub = free[math.random(#free)]
  for _, place in ipairs(free) do
    open[#open + 1] = select(2, route(hub, place)) and place or nil
  end
  return open
end

-- Returns whether a route leads to the walker's goal around all the other walkers.
local function has_open_way(walker, walkers)
  local discs = {}
  for _, other in ipairs(walkers) do
    discs[#discs + 1] = other ~= walker
        and spawn { pos = other.pos, shape = "circle", size = 1.96 * other.radius, solid = true }
      or nil
  end
  local _, arrives = route(walker, walker.goal, { radius = walker.radius })
  for _, disc in ipairs(discs) do
    disc:remove()
  end
  return arrives
end

trial.with_seeds(60, "in any room, a walk fails only with no way open, and then all come to rest", function()
  local starts, walkers, walks = cluttered_room(), {}, {}
  local goals = table.move(starts, 1, #starts, 1, {})
  for i = 1, math.min(#starts // 4, math.random(2, 16)) do
    local walker = avoider(
      table.remove(starts, math.random(#starts)),
      table.remove(goals, math.random(#goals)),
      math.random(8, 15)
    )
    walkers[i], walker.speed = walker, math.random(60, 180)
    walks[i] = task(function()
      if walker:walk_to(walker.goal, AVOID):wait() then
        trial.at_most(walker:distance(walker.goal), 4 * walker.radius)
      else
        assert(not has_open_way(walker, walkers), "it gave up, though a way was open")
      end
    end)
  end
  wait(table.unpack(walks))
  wait(20)
  trial.ticks(30, function()
    for _, walker in ipairs(walkers) do
      expect(walker.velocity).to_be(vec(0, 0))
    end
  end)
end)

for _, columns in ipairs { 2, 5, 10 } do
  trial.at_each_rate(
    ("%d columns of idlers that fill a corridor let a walker through"):format(columns),
    function()
      walk_area(trial.box(0, 0, 960, 120))
      for i = 0, 5 * columns - 1 do
        local idler = avoider({ 400 + i // 5 * 23, 14 + i % 5 * 23 }, nil, 11)
        idler:walk_to(idler.pos, AVOID)
      end
      wait(0.5)
      expect(trial.watch(avoider({ 100, 60 }, nil, 11):walk_to({ 860, 60 }, AVOID), 2 * 7.6)).to_be "done"
    end
  )
end

test("a walker goes round by another corridor when one who stands cannot make room", function()
  local room = level({ "#########", "#.......#", "#.#####.#", "#.......#", "#########" }, 32)
  local idler = avoider(room:cell(2, 2), nil, 15)
  idler:walk_to(idler.pos, AVOID)
  local walker = avoider(room:cell(4, 2), nil, 15)
  expect(trial.watch(walker:walk_to(room:cell(2, 4), AVOID), 30)).to_be "done"
  wait(10)
  expect(idler.pos).to_be_near(room:cell(2, 2), 1e-6)
end)

local function side(facing)
  return math.abs(facing.x) >= math.abs(facing.y) and (facing.x < 0 and "left" or "right")
    or (facing.y < 0 and "up" or "down")
end

test("no sprite in a crowd turns twice within a third of a second, and few turn often", function()
  local walkers, turns = {}, 0
  for i = 1, 60 do
    local place = vec(150, 0):rotated(2 * math.pi * i / 60)
    walkers[i] = avoider(place, -place)
    walkers[i].walk = walkers[i]:walk_to(-place, AVOID)
  end
  trial.ticks(400, function()
    for _, walker in ipairs(walkers) do
      if walker.walk.running and side(walker.facing) ~= walker.side then
        trial.at_least(game.time - (walker.turned or -1), 0.33)
        walker.side, walker.turned, turns = side(walker.facing), game.time, turns + 1
      end
    end
  end)
  trial.at_most(turns, 4 * 60)
end)

for _, directions in ipairs { 4, 8 } do
  trial.at_each_rate(
    ("a chaser with %d directions walks in steps, and gets there"):format(directions),
    function()
      local guard, turns = spawn {}, 0
      local facing = guard.facing
      expect(
        trial.watch(
          guard:chase(
            spawn { pos = { 300, directions == 4 and 300 or 125 } },
            { directions = directions, within = 1 }
          ),
          6.1,
          function()
            turns, facing = turns + (guard.facing == facing and 0 or 1), guard.facing
          end
        )
      ).to_be "done"
      trial.at_most(turns, game.time / 0.2)
    end
  )
end

for _, radius in ipairs { 12.99, 13, 13.1 } do
  test(
    "a walker goes around a gap that an idler makes only just too narrow, at a radius of " .. radius,
    function()
      trial.walls {
        "########",
        "#......#",
        "#.###..#",
        "#.#....#",
        "#.#.##.#",
        "#......#",
        "########",
      }
      -- The idler is in the outer corner of a bend, 33.94 px from the inner one.
      local idler = avoider({ 104, 104 }, nil, 8)
      idler:walk_to(idler.pos, AVOID)
      local walker = avoider({ 144, 112 }, nil, radius)
      expect(trial.watch(walker:walk_to({ 112, 176 }, AVOID), 60)).to_be "done"
    end
  )
end
