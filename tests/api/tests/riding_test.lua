-- Moves on a ground that moves, and journeys by moving platforms.
local trial = require "trial"

local function swing(x, y, seconds, options)
  options = options or { loop = "pingpong" }
  return path.line({ { 0, 0 }, { x, y } }):over(seconds, options)
end

-- Each makes a platform whose top is at y = 0 from x = -200 to 200, and sets it going at this velocity.
local DRIVES = {
  ["a move"] = function(velocity)
    local ground = trial.block(-200, 0, 200, 12)
    ground:move_by(velocity * 100, { duration = 100 })
    return ground
  end,
  ["a motion"] = function(velocity)
    return trial.block(-200, 0, 200, 12, { motion = swing(velocity.x * 100, velocity.y * 100, 200) })
  end,
  ["a velocity"] = function(velocity)
    return trial.block(-200, 0, 200, 12, { vx = velocity.x, vy = velocity.y })
  end,
}

for drive, make in pairs(DRIVES) do
  for way, velocity in pairs { up = vec(0, -90), down = vec(0, 90), across = vec(-150, 20) } do
    test(("moves count from a ground that %s takes %s"):format(drive, way), function()
      local ground = make(velocity)
      local hero, friend = trial.runner(-100, 0), trial.runner(150, 0)
      wait(0.5)
      local function is_along(distance, start)
        wait()
        expect(hero.ground).to_be(ground)
        expect(hero.pos - friend.pos).to_be_near(start + vec(distance, 0), 1e-4)
      end
      local start = hero.pos - friend.pos
      assert(hero:move_by({ 100, 0 }):wait())
      is_along(100, start)
      assert(hero:move_by({ -30, 0 }, { duration = 0.4, ease = "in_out_sine" }):wait())
      is_along(70, start)
      assert(hero:push({ -50, 0 }, { duration = 0.3 }):wait())
      is_along(20, start)
      hero:move_by({ 10, -40 }):wait()
      hero:move_by({ 10, 40 }):wait()
      is_along(40, start)
      assert(hero:walk_to(friend):wait())
      is_along(230, start)
    end)
  end

  test(("a move to a point ends there, on a ground that %s takes along"):format(drive), function()
    make(vec(60, 0))
    local hero = trial.runner(0, 0)
    for _, move in ipairs { "move_to", "walk_to", "jump_to" } do
      wait(0.1)
      local point = hero.pos + vec(41, 0)
      assert(hero[move](hero, point):wait())
      expect(hero.pos).to_be_near(point, 1e-6)
    end
  end)
end

test("a skipped cutscene on a lift ends as a watched one does", function()
  local function offset_after(skips)
    wait()
    local lift = DRIVES["a move"](vec(10, -40))
    local hero = trial.runner(-100, 0)
    wait(0.2)
    local scene = play(cutscene(function()
      hero:move_by({ 150, 0 }):wait()
    end))
    if skips then
      scene:skip()
    end
    scene:wait()
    wait(0.1)
    local offset = hero.pos - lift.pos
    lift:remove()
    hero:remove()
    return offset
  end
  expect(offset_after(true)).to_be_near(offset_after(false), 1e-4)
end)

test("a follower comes to rest on the ground, and not in a pit", function()
  trial.level { "..........", "####..####" }
  for _, size in ipairs { 10, 20, 30 } do
    local hero = spawn { pos = { 110, 22 }, size = 20, gravity = 1600 }
    local dog = spawn { pos = { 60, 32 - size / 2 }, size = size, gravity = 1600, speed = 400 }
    dog:trail(hero, { within = 40 })
    hero.vx, hero.vy = 130, -560
    wait(0.7)
    hero.vx = 0
    wait(2)
    local place = dog.pos
    expect(place.y).to_be_near(32 - size / 2, 1e-4)
    trial.ticks(30, function()
      expect(dog.pos).to_be(place)
    end)
  end
end)

trial.at_each_rate("a traveller drops through one-way platforms, and only where it must", function()
  trial.level { "#........#", "#####---##", "#........#", "#--------#", "#........#", "##########" }
  local dog = trial.runner(60, 32, { size = 20 })
  for _, place in ipairs { vec(60, 96), vec(270, 160) } do
    expect(trial.watch(dog:travel_to(place), 10)).to_be "done"
    expect(dog.pos).to_be_near(place, 0.01)
  end
end)

-- Each builds a level in which only moving platforms lead from { 50, 0 } to the point that it returns.
local CROSSINGS = {
  ["a ferry"] = function()
    trial.block(130, 0, 210, 12, { motion = swing(500, 0, 7) })
    trial.block(740, 0, 900, 40)
    return vec(850, 0), 400
  end,
  ["a ferry that docks, with no jump"] = function()
    trial.block(100, 0, 180, 12, { motion = swing(400, 0, 8, { loop = "pingpong", ease = "in_out_sine" }) })
    trial.block(580, 0, 700, 40)
    return vec(650, 0), 0
  end,
  ["a lift beside a cliff"] = function()
    trial.block(100, 0, 180, 12, { motion = swing(0, -400, 6) })
    trial.block(180, -400, 300, 40)
    return vec(250, -400), 400
  end,
  ["a one-way lift overhead"] = function()
    trial.block(20, -40, 90, -34, { solid = "top", motion = swing(0, -400, 5) })
    trial.block(110, -420, 300, -400)
    return vec(250, -420), 450
  end,
  ["a lift and then a ferry"] = function()
    trial.block(120, 0, 190, 12, { motion = swing(0, -300, 5) })
    trial.block(220, -300, 290, -288, { solid = "top", motion = swing(400, 0, 6.5) })
    trial.block(720, -300, 800, 40)
    return vec(760, -300), 450
  end,
  ["a belt whose platform starts again"] = function()
    trial.block(130, 0, 200, 12, { motion = swing(500, 0, 4, {}) })
    trial.block(700, 0, 900, 40)
    return vec(850, 0), 400
  end,
  ["a wheel"] = function()
    trial.block(290, 0, 370, 10, { solid = "top", motion = path.circle(160):over(6) })
    trial.block(560, 0, 700, 40)
    return vec(650, 0), 400
  end,
}

for name, build in pairs(CROSSINGS) do
  for seed = 1, 6 do
    local options = { seed = seed, rate = ({ 30, 60, 144 })[seed % 3 + 1] }
    test(("a traveller crosses by %s, with seed %d"):format(name, seed), options, function()
      trial.block(0, 0, 100, 40)
      local goal, jump = build()
      clock.time = trial.number(0, 20)
      local dog = trial.runner(50, 0, { size = 20, speed = math.random(160, 260) })
      local crushed = trial.heard(dog, "crushed")
      expect(trial.watch(dog:travel_to(goal, { jump = jump }), 70)).to_be "done"
      expect(dog.pos).to_be_near(goal, 0.01)
      expect(#crushed).to_be(0)
    end)
  end
end

for seed = 1, 90 do
  local options = { seed = seed, rate = ({ 30, 60, 144 })[seed % 3 + 1] }
  test(("a ride on any platform arrives or is never begun, with seed %d"):format(seed), options, function()
    trial.block(-100, 0, 100, 40)
    local dx, dy, width, gap =
      math.random(0, 500), math.random(-400, 300), math.random(40, 140), math.random(0, 50)
    local solid = math.random(2) == 1 and "top" or true
    local seconds = trial.number(2.5, 12)
    local motion =
      swing(dx, dy, seconds, { loop = "pingpong", ease = math.random(2) == 1 and "in_out_sine" or "linear" })
    trial.block(100 + gap, 0, 100 + gap + width, 12, { solid = solid, motion = motion })
    local shore = 100 + 2 * gap + width + dx
    trial.block(shore, dy, shore + 150, dy + 40)
    clock.time = trial.number(0, 20)
    local jump = ({ 0, 350, 500, 650 })[seed % 4 + 1]
    local dog = trial.runner(
      0,
      0,
      { size = { math.random(12, 30), math.random(16, 44) }, speed = math.random(120, 280) }
    )
    local reason = trial.watch(dog:travel_to({ shore + 100, dy }, { jump = jump }), 90)
    assert(reason == "done" or (reason == "unreachable" and jump == 0), reason)
    expect(dog.pos).to_be_near(reason == "done" and { shore + 100, dy } or { 0, 0 }, 0.01)
  end)
end

test("a traveller joins a target that rides, and stays ashore if no platform comes near", function()
  trial.block(0, 0, 100, 40)
  local ferry = trial.block(130, 0, 290, 12, { motion = swing(500, 0, 9) })
  trial.block(2000, 0, 2100, 40)
  local hero, dog = trial.runner(250, 0), trial.runner(50, 0)
  wait(2)
  expect(trial.watch(dog:travel_to({ 2050, 0 }, { jump = 400 }), 1)).to_be "unreachable"
  expect(dog.pos).to_be_near({ 50, 0 }, 1e-6)
  expect(trial.watch(dog:travel_to(hero, { jump = 400 }), 15)).to_be "done"
  wait(1)
  expect(dog.ground).to_be(ferry)
  expect(dog.pos).to_be_near(hero.pos, 0.01)
end)

test("a traveller that waits plans again when the clock or the game's speed changes", function()
  trial.block(0, 0, 100, 40)
  local goal, jump = CROSSINGS["a ferry"]()
  clock.time = 2
  local dog = trial.runner(50, 0, { size = 20 })
  local journey = dog:travel_to(goal, { jump = jump })
  wait(1)
  clock.time, clock.scale = 1, 1.5
  wait(1)
  game.speed = 0.37
  expect(trial.watch(journey, 60)).to_be "done"
end)

test("a traveller rides twenty ferries in a row", function()
  for i = 0, 19 do
    trial.block(i * 600, 0, i * 600 + 100, 40)
    trial.block(i * 600 + 130, 0, i * 600 + 200, 12, { motion = swing(370, 0, 4 + i / 7) })
  end
  trial.block(12000, 0, 12100, 40)
  expect(trial.watch(trial.runner(50, 0):travel_to({ 12050, 0 }, { jump = 400 }), 240)).to_be "done"
end)
