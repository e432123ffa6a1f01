local trial = require "trial"

-- At 1600 px/s², a jump of 560 px/s goes 98 px up, and at 200 px/s it goes 140 px along.
local JUMP = { jump = 560 }

-- Watches a body travel, and checks that it keeps to its own speed and jump. Returns the reason.
local function travel(body, target, options, seconds)
  local last = body.pos
  return trial.watch(body:travel_to(target, options), seconds or 20, function()
    trial.at_most(math.abs(body.x - last.x), body.speed * game.dt + 1e-6)
    trial.at_most(-body.vy * body.gravity / math.abs(body.gravity), options and options.jump or 0)
    last = body.pos
  end)
end

local function arrives(body, point, options)
  expect(travel(body, point, options)).to_be "done"
  expect(body.pos).to_be_near(point, 0.01)
  trial.ticks(10)
  expect(body.pos).to_be_near(point, 0.01)
  assert(body.ground, "it does not stand")
end

local LEVELS = {
  ["a gap"] = { { "###...###" }, { 16, 0 }, { 270, 0 } },
  ["ledges"] = { { "......#", "......#", "...####", "...####", "#######" }, { 16, 128 }, { 208, 0 } },
  ["one-way platforms"] = { { ".--.", "....", "--..", "....", "....", "####" }, { 100, 160 }, { 80, 0 } },
  ["slopes"] = { { "..../`....", ".../##`...", "####..####" }, { 16, 64 }, { 300, 64 } },
  ["half tiles"] = { { "..._#..", "._###_.", "#######" }, { 12, 64 }, { 144, 0 } },
  ["a gap under a low ceiling"] = {
    { "########", "........", "........", "###..###" },
    { 16, 96 },
    { 240, 96 },
  },
  ["the way round an overhang"] = {
    { "####...", ".......", ".......", ".......", ".....##", "#######" },
    { 16, 160 },
    { 16, 0 },
    700,
  },
  ["a shaft and back beneath"] = {
    { "###.###", "###.###", "#.....#", "#.....#", "#######" },
    { 16, 0 },
    { 48, 128 },
    700,
  },
  ["stepping stones"] = { { "#...#...#...#" }, { 16, 0 }, { 400, 0 } },
}

for name, level in pairs(LEVELS) do
  trial.at_each_rate("a body travels over " .. name .. ", there and back", function()
    local rows, from, to, jump = table.unpack(level)
    trial.level(rows)
    local hero = trial.runner(from[1], from[2])
    arrives(hero, to, { jump = jump or 560 })
    if name ~= "one-way platforms" then
      arrives(hero, from, { jump = jump or 560 })
    end
  end)
end

trial.at_each_rate("a run takes its distance over speed, and hands on what time is left", function()
  trial.block(0, 0, 500, 40)
  trial.runner(10, 0):travel_to({ 257, 0 }):wait()
  expect(trial.moment()).to_be_near(247 / 200, 1e-6)
end)

trial.at_each_rate("with no jump it runs and drops", function()
  trial.level { "##......", "####`...", "########" }
  local hero = trial.runner(16, 0)
  arrives(hero, { 230, 64 })
  arrives(hero, { 100, 32 })
  expect(travel(hero, { 16, 0 })).to_be "unreachable"
end)

trial.at_each_rate("a body with a step takes stairs with no jump", function()
  for i = 0, 4 do
    trial.block(i * 40, -i * 8, 300, 40)
  end
  arrives(trial.runner(10, 0):set_physics { step = 8 }, { 250, -32 })
end)

trial.at_each_rate("a jump reaches what arithmetic says, and no more", function()
  local hero = trial.runner(0, 0)
  trial.block(-50, 0, 50, 40)
  trial.block(50 + 157, 0, 300, 40)
  trial.block(300, -97, 350, 40)
  trial.block(350, -196, 400, 40)
  trial.block(-300, 0, -50 - 161, 40)
  expect(travel(hero, { -250, 0 }, JUMP)).to_be "unreachable"
  arrives(hero, { 320, -97 }, JUMP)
  expect(travel(hero, { 380, -196 }, JUMP)).to_be "unreachable"
  assert(hero.ground)
end)

test("a body does not plan through a hole that it does not fit", function()
  trial.level { "..#..", "..#..", "..#..", "..#..", ".....", "#####" }
  expect(travel(trial.runner(16, 160), { 140, 160 }, JUMP)).to_be "unreachable"
  arrives(trial.runner(16, 160, { hitbox = { 20, 30 } }), { 140, 160 }, JUMP)
end)

test("a point in the air or in a wall is unreachable, unless within reach", function()
  trial.block(0, 0, 500, 400)
  local hero = trial.runner(10, 0)
  expect(travel(hero, { 300, -200 }, JUMP)).to_be "unreachable"
  expect(travel(hero, { 300, 200 }, JUMP)).to_be "unreachable"
  expect(travel(hero, { 300, -120 }, { within = 130 })).to_be "done"
  expect(hero.x).to_be_near(250, 0.1)
end)

trial.at_each_rate("it plans again when it is knocked aside", function()
  trial.level { "......##", "......##", "########" }
  local hero = trial.runner(100, 64)
  local move = hero:travel_to({ 230, 0 }, JUMP)
  wait(0.1)
  hero.pos = { 20, 0 }
  wait(function()
    return hero.vy < 0
  end)
  wait(0.1)
  hero.pos = { 60, 0 }
  expect(trial.watch(move, 5)).to_be "done"
  expect(hero.pos).to_be_near({ 230, 0 }, 0.01)
end)

trial.at_each_rate("it plans again when the level changes", function()
  local level = trial.level { "................", "################" }
  local hero = trial.runner(16, 32)
  after(0.2, function()
    level:set(6, 2, ".")
    level:set(7, 2, ".")
    trial.block(350, -20, 380, 32)
  end)
  arrives(hero, { 490, 32 }, JUMP)
  after(0.2, function()
    trial.block(100, -500, 120, 32)
  end)
  expect(travel(hero, { 16, 32 }, JUMP)).to_be "unreachable"
end)

trial.at_each_rate("it follows a target that moves, and stops within reach", function()
  trial.level { "..........###", "......##..###", "#############" }
  local hero, dog = trial.runner(100, 64), trial.runner(16, 64, { size = 16, speed = 170 })
  hero:travel_to({ 400, 0 }, JUMP)
  expect(travel(dog, hero, { jump = 560, within = 30 })).to_be "done"
  expect(dog.pos).to_be_near({ 370, 0 }, 0.1)
end)

test("it stands beside a solid body, on a platform's top and at a stand point", function()
  trial.block(0, 0, 600, 40)
  local hero, guard = trial.runner(10, 0), trial.runner(200, 0, { solid = true })
  expect(travel(hero, guard, JUMP)).to_be "done"
  expect(hero.pos).to_be_near({ 180, 0 }, 0.02)
  expect(travel(hero, trial.block(300, -70, 400, -60, { solid = "top" }), JUMP)).to_be "done"
  expect(hero.pos).to_be_near({ 350, -70 }, 0.01)
  expect(travel(hero, spawn { pos = { 500, -50 }, stand = { 460, 0 } }, JUMP)).to_be "done"
  expect(hero.pos).to_be_near({ 460, 0 }, 0.01)
end)

trial.at_each_rate("a travel that is begun again in each tick still clears a gap", function()
  trial.level { "###....###" }
  local hero = trial.runner(16, 0)
  for _ = 1, 3 / game.dt do
    hero:travel_to({ 300, 0 }, JUMP)
    wait()
  end
  expect(hero.pos).to_be_near({ 300, 0 }, 0.01)
end)

trial.at_each_rate("a body that starts in the air lands first", function()
  trial.level { "###...###" }
  arrives(trial.runner(16, -200), { 270, 0 }, JUMP)
end)

test("a body that falls for ever gives up", function()
  trial.level { "###" }
  expect(travel(trial.runner(-100, 0), { 16, 0 }, JUMP)).to_be "unreachable"
end)

trial.at_each_rate("a body travels on the ceiling if its gravity points up", function()
  trial.level { "###...###", ".......##" }
  local hero = trial.runner(16, 72, { gravity = -1600 })
  arrives(hero, { 270, 104 }, JUMP)
end)

test("it passes what it ignores, and ends when its target is removed", function()
  trial.block(0, 0, 600, 40)
  trial.block(100, -900, 120, 0, { tags = "glass" })
  local hero, flag = trial.runner(10, 0, { ignores = "glass" }), spawn { pos = { 500, -16 } }
  after(1, function()
    flag:remove()
  end)
  expect(travel(hero, flag)).to_be "removed"
  trial.at_least(hero.x, 200)
end)

test("a skipped cutscene leaves a traveller where a watched one does", function()
  trial.level { "......##", "##...###" }
  local places = {}
  for i = 1, 2 do
    local hero = trial.runner(16, 32)
    local playing = play(function()
      hero:travel_to({ 230, 0 }, JUMP):wait()
    end)
    if i == 2 then
      playing:skip()
    end
    playing:wait()
    places[i] = hero.pos
  end
  expect(places[2]).to_be_near(places[1], 1e-9)
  expect(places[1]).to_be_near({ 230, 0 }, 0.01)
end)

test("travel_to needs gravity", function()
  expect(function()
    spawn({}):travel_to { 9, 9 }
  end).to_fail_with "gravity"
end)

-- A closed room of 24 by 12 tiles with ledges of every kind, and the places to stand on its level ones.
local function room()
  local cells, places = {}, {}
  for y = 1, 12 do
    cells[y] = {}
    for x = 1, 24 do
      cells[y][x] = (x == 1 or x == 24 or y == 1 or y == 12) and "#" or "."
    end
  end
  for _ = 1, 16 do
    local x, y, key = math.random(2, 21), math.random(4, 11), math.random(7)
    for along = 0, key > 5 and 0 or math.random(0, 2) do
      cells[y][x + along] = ("###-_/`"):sub(key, key)
    end
  end
  for y = 3, 12 do
    for x = 2, 23 do
      if cells[y][x]:find "[#-]" and cells[y - 1][x] == "." and cells[y - 2][x] == "." then
        places[#places + 1] = vec(x * 32 - 16, y * 32 - 32)
      end
    end
  end
  for y, row in ipairs(cells) do
    cells[y] = table.concat(row)
  end
  trial.level(cells)
  return places
end

for seed = 1, 12 do
  local rate = ({ 30, 60, 144 })[seed % 3 + 1]
  test(
    ("what is planned is what happens, with seed %d"):format(seed),
    { seed = seed, rate = rate },
    function()
      local places, arrivals = room(), 0
      for _ = 1, 10 do
        local from, to = places[math.random(#places)], places[math.random(#places)]
        local size = { math.random(8, 28), math.random(10, 50) }
        local hero = trial.runner(from.x, from.y, { size = size, speed = math.random(120, 320) })
        local reason = travel(hero, to, { jump = math.random(450, 750) }, 40)
        if reason == "done" then
          arrivals = arrivals + 1
          expect(hero.pos).to_be_near(to, 0.01)
        else
          -- A plan that was begun has never been given up.
          expect(reason).to_be "unreachable"
          expect(hero.pos).to_be_near(from, 0.01)
        end
        hero:remove()
      end
      trial.at_least(arrivals, 2)
    end
  )
end
