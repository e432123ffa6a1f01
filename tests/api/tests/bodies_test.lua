local trial = require "trial"

-- A body of 20 by 20 whose place is between its feet.
local function body(x, y, fields)
  fields = fields or {}
  fields.pos, fields.size, fields.anchor = { x, y }, { 20, 20 }, "feet"
  fields.gravity = fields.gravity or 1000
  return spawn(fields)
end

local function line(x, y, seconds, loop)
  return path.line({ { 0, 0 }, { x, y } }):over(seconds, { loop = loop or "pingpong" })
end

trial.at_each_rate("a body flies along its parabola", function()
  local e = spawn { vx = 30, vy = -200, gravity = 400 }
  wait(2)
  expect(e.pos).to_be_near({ 60, 400 }, 1e-6)
  expect(e.vy).to_be_near(600, 1e-6)
  expect(e.ground).to_be(nil)
end)

test("a body keeps its facing up to date", function()
  local e = spawn { vx = -30, vy = 40 }
  wait()
  expect(e.facing).to_be_near({ -0.6, 0.8 }, 1e-9)
  expect(e.velocity).to_be_near({ -30, 40 }, 1e-6)
end)

trial.at_each_rate("a body lands, stays, and tells of the wall once", function()
  local floor, e = trial.block(-100, 100, 100, 120), body(0, 0)
  local walls = trial.heard(e, "wall")
  wait(2)
  expect(e.pos).to_be_near({ 0, 100 }, 1e-6)
  expect({ e.ground, e.vy }).to_equal { floor, 0 }
  expect(walls).to_equal { { vec(0, -1), floor } }
end)

test("a body slides along a wall, and loses its velocity into it", function()
  trial.block(50, -500, 60, 500)
  local e = spawn { size = { 20, 20 }, vx = 100, vy = 50 }
  wait(1)
  expect(e.pos).to_be_near({ 40, 50 }, 1e-6)
  expect({ e.vx, e.vy }).to_equal { 0, 50 }
end)

test("pressing on a wall is told once, and again after leaving it", function()
  local wall, e = trial.block(20, -50, 60, 50), spawn {}
  local walls = trial.heard(e, "wall")
  for _, vx in ipairs { 100, -10, 100 } do
    trial.ticks(20, function()
      e.vx = vx
    end)
  end
  expect(walls).to_equal { { vec(-1, 0), wall }, { vec(-1, 0), wall } }
end)

test("a jump leaves the ground, and a ceiling ends it", function()
  local floor, e = trial.block(-100, 0, 100, 20), body(0, 0)
  trial.block(-100, -80, 100, -60)
  wait(0.1)
  e.vy = -600
  local highest = 0
  trial.ticks(10, function()
    highest = math.min(highest, e.y)
    expect(e.ground).to_be(nil)
  end)
  expect(highest).to_be_near(-40, 1e-6)
  wait(0.5)
  expect(e.ground).to_be(floor)
end)

test("a body falls off a ledge", function()
  local ledge, e = trial.block(-100, 0, 40, 20), body(0, 0, { vx = 100 })
  wait(0.45)
  expect(e.ground).to_be(ledge)
  wait(0.55)
  expect(e.ground).to_be(nil)
  trial.between(e.y, 110, 135)
end)

test("the hitbox, not the size, meets walls, on the same anchor", function()
  trial.block(100, -100, 120, 100)
  trial.block(-100, 100, 120, 120)
  local e = spawn { size = { 80, 80 }, hitbox = { 10, 30 }, anchor = "top_left", vx = 500, vy = 500 }
  wait(1)
  expect(e.pos).to_be_near({ 90, 70 }, 1e-6)
end)

test("a body passes what it ignores", function()
  trial.block(50, -50, 60, 50, { tags = { "glass" } })
  trial.block(150, -50, 160, 50)
  local e = spawn { vx = 500, ignores = { "glass" } }
  wait(1)
  expect(e.x).to_be_near(134, 1e-6)
end)

test("a wall is gone as soon as it is not solid, moved or removed", function()
  local doors =
    { trial.block(50, -50, 60, 50), trial.block(100, -50, 110, 50), trial.block(150, -50, 160, 50) }
  local e = spawn {}
  local function runs_to(x)
    e.vx = 600
    wait(0.5)
    expect(e.x).to_be_near(x, 1e-6)
  end
  runs_to(34)
  doors[1].solid = false
  runs_to(84)
  doors[2].y = 500
  runs_to(134)
  doors[3]:remove()
  runs_to(434)
end)

test("the edge of the walk area stops a body", function()
  walk_area(trial.box(0, 0, 200, 200))
  local e = spawn { pos = { 100, 100 }, vx = 500, vy = -300 }
  wait(1)
  expect(e.pos).to_be_near({ 184, 16 }, 1e-6)
end)

test("a one-way platform is passed from below and the side, and stood on", function()
  local shelf = trial.block(-50, -50, 50, -40, { solid = "top" })
  local jumper, passer = body(0, 0, { vy = -500 }), spawn { pos = { -100, -45 }, vx = 100 }
  wait(2)
  expect(jumper.y).to_be_near(-50, 1e-6)
  expect(jumper.ground).to_be(shelf)
  expect(passer.pos).to_be_near({ 100, -45 }, 1e-6)
end)

test("a jump that does not clear a one-way platform falls back", function()
  trial.block(-50, -50, 50, -40, { solid = "top" })
  local floor, e = trial.block(-50, 0, 50, 10), body(0, 0, { vy = -300 })
  wait(1)
  expect(e.ground).to_be(floor)
end)

trial.at_each_rate("a body catches on no seam of a floor or a wall", function()
  local floor = trial.walls({ ("#"):rep(40) }, { pos = { 0.1, 0.7 }, tile = 16 })
  local rows = {}
  for i = 1, 60 do
    rows[i] = "#"
  end
  trial.walls(rows, { pos = { 1000.3, 0.1 }, tile = 16 })
  local runner, slider = body(20, 0.7, { vx = 290 }), body(990.3, 30, { vx = 200, gravity = 400 })
  trial.ticks(math.floor(2 / game.dt + 0.5), function()
    slider.vx = 200
    expect(runner.ground).to_be(floor)
  end)
  expect(runner.pos).to_be_near({ 600, 0.7 }, 1e-6)
  expect(slider.pos).to_be_near({ 990.3, 830 }, 1e-6)
end)

trial.with_seeds(3, "no body tunnels out of a thin room at 5,000 px/s", function()
  local side = "#" .. ("."):rep(38) .. "#"
  local rows = { ("#"):rep(40) }
  for i = 2, 40 do
    rows[i] = i < 40 and side or rows[1]
  end
  trial.walls(rows, { tile = 4 })
  local bodies = {}
  for i = 1, 10 do
    bodies[i] = spawn { pos = trial.point(20, 140), size = { 2, 2 }, gravity = i % 2 * 1000 }
  end
  trial.ticks(120, function()
    for _, e in ipairs(bodies) do
      trial.between(e.x, 5 - 1e-6, 155 + 1e-6)
      trial.between(e.y, 5 - 1e-6, 155 + 1e-6)
      e.vx, e.vy = vec(5000, 0):rotated(math.random(16) * math.pi / 8):unpack()
    end
  end)
end)

test("no body passes between walls that touch at a corner", function()
  trial.walls { ".#", "#." }
  for _, size in ipairs { 0, 1, 8 } do
    local e = spawn { pos = { 16, 16 }, size = { size, size }, vx = 100, vy = 100 }
    wait(0.5)
    expect(e.pos).to_be_near(vec(1, 1) * (32 - size / 2), 1e-3)
  end
end)

local function rides(layer, rider, ticks, each)
  local spot = vec(80, 0)
  trial.ticks(ticks, function(tick)
    assert(rider.ground == layer, "the rider lost its ground")
    assert((rider.pos - layer.world_pos):distance(spot) < 0.01, "the rider left its spot")
    if each then
      each(tick)
    end
  end)
end

-- A layer, and a rider that stands on it.
local function platform(motion)
  local layer = trial.walls({ "#####" }, { motion = motion })
  local rider = body(layer.world_pos.x + 80, layer.world_pos.y)
  wait()
  return layer, rider
end

test("a rider keeps its spot for ten minutes, also with the clock reversed", function()
  local layer, rider =
    platform(path.circle(40):over(3) + line(200, 300, 2.3) + path.pendulum(90, 1):over(1.7))
  rides(layer, rider, 36000, function(tick)
    clock.scale = tick > 18000 and -1 or 1
  end)
end)

trial.with_seeds(4, "a rider keeps its spot on any sum of motions, at any pace of the clock", function()
  local motion = path.curve(trial.points(5, -200, 200)):closed():over(trial.number(2, 5))
    + path.ellipse(trial.number(1, 90), trial.number(1, 90)):over(trial.number(0.5, 2))
    + line(0, trial.number(100, 600), 1)
  local layer, rider = platform(motion)
  rides(layer, rider, 600, function(tick)
    clock.scale = tick % 40 == 0 and trial.number(-3, 3) or clock.scale
  end)
end)

test("a rider goes along when the clock is set, at no speed", function()
  local layer, rider = platform(line(1000, 0, 10, "repeat"))
  rides(layer, rider, 400, function(tick)
    expect(rider.velocity).to_be_near({ 100, 0 }, 1e-3)
    clock.time = tick == 30 and 2 or clock.time
  end)
end)

trial.at_each_rate("a platform whose motion starts again leaves its rider behind", function()
  local _, rider = platform(line(300, 0, 3, "repeat"))
  wait(3.2)
  expect(rider.x).to_be_near(380, 100 * game.dt + 1e-6)
  expect(rider.ground).to_be(nil)
end)

test("a platform on a closed path keeps its rider from lap to lap", function()
  local layer, rider = platform(path.line({ { 0, 0 }, { 90, 0 }, { 0, -60 } }):closed():over(1))
  rides(layer, rider, 200)
end)

test("a rider is carried by a platform that a move or a tween drives", function()
  local layer, rider = platform()
  task(function()
    layer:move_by({ 100, 300 }, { speed = 600 }):wait()
    layer:move_by({ 0, -300 }, { speed = 600 }):wait()
    tween(layer, { y = 400 }, { duration = 0.5, ease = "in_out_quad" })
  end)
  rides(layer, rider, 120)
  expect(rider.pos).to_be_near({ 180, 400 }, 0.01)
end)

test("a rider is carried before tasks wake", function()
  local layer, rider = platform(line(600, 0, 2))
  local spot = rider.x - layer.world_pos.x
  local seen = task(function()
    wait(0.105)
    return rider.x - layer.world_pos.x
  end):wait()
  expect(seen).to_be_near(spot, 1e-6)
end)

test("a rider walks at its own pace on a moving platform", function()
  local layer, rider = platform(path.circle(60):over(2))
  local spot = rider.x - layer.world_pos.x
  rider.vx = 40
  wait(1)
  expect(rider.pos - layer.world_pos).to_be_near({ spot + 40, 0 }, 0.01)
end)

test("a stack of bodies rides together", function()
  local layer = trial.walls({ "#####" })
  local top, crate = body(80, -20), body(80, 0, { solid = true })
  wait()
  layer.motion = line(100, 200, 2)
  trial.ticks(240, function()
    expect({ top.ground, crate.ground }).to_equal { crate, layer }
    expect(top.pos - layer.world_pos).to_be_near({ 80, -20 }, 2)
    expect(top.pos - crate.pos).to_be_near({ 0, -20 }, 0.01)
  end)
end)

test("a rider is carried round on a slowly spinning layer", function()
  local layer, rider = platform(spin(120))
  wait(0.1)
  local function spot()
    return rider.pos:rotated(-layer.world_angle)
  end
  local before = spot()
  trial.ticks(600, function()
    expect(rider.ground).to_be(layer)
  end)
  -- An upright box rests on a corner, which lifts its middle by half its width times the slope's sine.
  expect(spot().y).to_be_near(-10 * math.sin(layer.world_angle), 0.01)
  expect(spot().x).to_be_near(before.x, 3)
end)

test("a rising one-way platform lifts its rider, and catches one that falls", function()
  local lift = trial.block(-50, 0, 50, 10, { solid = "top", motion = line(0, -600, 4) })
  local rider, faller = body(-20, -1), body(20, -200)
  wait(1)
  trial.ticks(240, function()
    expect({ rider.ground, faller.ground }).to_equal { lift, lift }
    expect(faller.y).to_be_near(lift.world_pos.y - 5, 0.01)
  end)
end)

test("a jump inherits nothing from the ground", function()
  local layer, rider = platform(line(1000, 0, 20))
  expect(layer:velocity_at(rider)).to_be_near({ 100, 0 }, 1e-6)
  rider.vy = -400
  wait()
  local x = rider.x
  wait(0.5)
  expect({ rider.x, rider.vx }).to_equal { x, 0 }
end)

test("a wall sweeps a rider off its platform's spot", function()
  local _, rider = platform(line(70, 0, 2))
  trial.block(120, -100, 140, -5)
  wait(1 - game.dt)
  expect(rider.x).to_be_near(110, 1e-6)
end)

for _, speed in ipairs { 60, 900 } do
  test(("a wall that moves at %d px/s pushes a body"):format(speed), function()
    trial.block(-2000, 0, 2000, 20)
    trial.block(-60, -50, -40, 0, { motion = line(speed * 2, 0, 4) })
    local e = body(0, 0)
    local crushes = trial.heard(e, "crushed")
    wait(1)
    expect(e.pos).to_be_near({ speed - 30, 0 }, 1e-3)
    expect(#crushes).to_be(0)
  end)
end

test("a body between closing walls is crushed, once", function()
  trial.block(-100, 0, 100, 20)
  trial.block(-100, -100, 100, -80, { motion = line(0, 70, 0.7, "once") })
  local e = body(0, 0)
  local crushes = trial.heard(e, "crushed")
  wait(0.55)
  expect(#crushes).to_be(0)
  wait(0.5)
  expect(#crushes).to_be(1)
  trial.at_most(e.y, 1e-6)
end)

test("a body stands still on a slope, and keeps to it up and down", function()
  local ramp = spawn { solid = true, shape = { { 0, 0 }, { 800, -400 }, { 800, 0 } } }
  local e = body(390, -260)
  wait(1)
  expect(e.pos).to_be_near({ 390, -200 }, 1e-3)
  for _, vx in ipairs { 200, -200 } do
    local from = e.x
    e.vx = vx
    trial.ticks(30, function()
      expect(e.ground).to_be(ramp)
      expect(e.y).to_be_near(-(e.x + 10) / 2, 1e-3)
    end)
    trial.between((e.x - from) / vx, 0.35, 0.51)
  end
end)

test("a move suspends a body while it runs", function()
  local e = spawn { gravity = 1000 }
  e:move_to({ 100, 0 }):wait()
  expect({ e.pos, e.vy }).to_equal { vec(100, 0), 0 }
  wait(0.5)
  expect(e.y).to_be_near(125, 1e-6)
end)

test("a body whose ground is removed falls", function()
  local floor, e = trial.block(-50, 0, 50, 20), body(0, 0)
  wait(0.1)
  floor:remove()
  expect(e.ground).to_be(nil)
  wait(0.5)
  trial.between(e.y, 120, 125.001)
end)

test("solid riders are not in each other's way", function()
  local layer, riders = trial.walls { "#####" }, {}
  for i, place in ipairs { vec(40, -40), vec(40, -20), vec(40, 0), vec(60, 0), vec(80, 0) } do
    riders[i] = body(place.x, place.y, { solid = true, spot = place })
  end
  wait()
  layer.pos, layer.motion = { -60, 0 }, path.circle(60):over(1, { phase = -clock.time })
  trial.ticks(120, function()
    for _, rider in ipairs(riders) do
      expect(rider.pos - layer.world_pos).to_be_near(rider.spot, 0.01)
    end
  end)
end)

test("a body that is over the edge of the walk area is put back inside", function()
  walk_area(trial.box(0, 0, 200, 200), trial.box(80, 80, 120, 120))
  local outer, inner = spawn { pos = { -1, 100 }, vx = 0 }, spawn { pos = { 100, 81 }, vx = 0 }
  wait()
  expect(outer.pos).to_be_near({ 16, 100 }, 1e-6)
  expect(inner.pos).to_be_near({ 100, 64 }, 1e-6)
end)

test("a body that is spawned on a falling platform's surface rides it from the start", function()
  local layer = trial.walls({ "#####" }, { motion = line(300, 600, 4) })
  local rider = body(80, 0)
  wait(0.5)
  expect(rider.ground).to_be(layer)
  expect(rider.pos - layer.world_pos).to_be_near({ 80, 0 }, 0.01)
end)

test("a rider that a move drives is still carried", function()
  local layer, rider = platform(line(200, 200, 4))
  rider:push({ 40, 0 }, { duration = 0.5 }):wait()
  expect(rider.ground).to_be(layer)
  expect(rider.pos - layer.world_pos).to_be_near({ 120, 0 }, 0.01)
end)

test("a lift that sinks into the floor leaves its rider there", function()
  local floor = trial.block(-200, 50, 400, 60)
  local lift, rider = platform(line(0, 200, 4))
  local crushes = trial.heard(rider, "crushed")
  wait(1)
  expect({ rider.ground, #crushes }).to_equal { floor, 0 }
  expect(rider.y).to_be_near(50, 1e-6)
  wait(2.75)
  expect(rider.y).to_be_near(lift.world_pos.y, 1e-3)
end)

test("a lift crushes its rider against a ceiling", function()
  trial.block(-200, -80, 400, -60)
  local _, rider = platform(line(0, -55, 0.55, "once"))
  local crushes = trial.heard(rider, "crushed")
  wait(1)
  expect(#crushes).to_be(1)
end)

test("a body walks from a floor onto a slope and over its top, without leaving the ground", function()
  trial.block(-200, 0, 900, 20)
  spawn { solid = true, shape = { { 0, 0 }, { 100, -60 }, { 200, -60 }, { 300, 0 } } }
  local e = body(-50, 0)
  wait()
  trial.ticks(150, function()
    e.vx = 200
    assert(e.ground, "the body left the ground")
  end)
  trial.between(e.x, 350, 450)
  expect(e.y).to_be_near(0, 1e-6)
end)

test("a top-down body slides along a slanted wall", function()
  spawn { solid = true, shape = { { 100, -100 }, { 400, -100 }, { 400, 200 } } }
  local e = spawn { size = { 20, 20 }, vx = 100 }
  trial.ticks(170, function()
    e.vx, e.vy = 100, 0
  end)
  -- It meets the wall at x = 180, and then makes half of the remaining 103.3 px each way.
  expect(e.pos).to_be_near(vec(180, 0) + vec(1, 1) * (1700 / 6 - 180) / 2, 1e-3)
end)
