-- Circles, bounces off moving walls, crates, lanes, and the event "wall".
local trial = require "trial"

local function circle(pos, radius, fields)
  fields = fields or {}
  fields.pos, fields.size, fields.shape = pos, 2 * radius, "circle"
  return spawn(fields)
end

trial.with_seeds(3, "a circle overlaps what is within its radius", function()
  local radius = trial.number(5, 80)
  local orb = circle({ 0, 0 }, radius, { angle = trial.number(0, 6) })
  for _, at in ipairs(trial.points(300, -1.3 * radius, 1.3 * radius)) do
    local box, ball = spawn { pos = at, size = 6 }, circle(at, 3)
    local to_box = trial.distance_to_box(vec(0, 0), at.x - 3, at.y - 3, at.x + 3, at.y + 3)
    expect(orb:overlaps(box)).to_be(to_box < radius)
    expect(box:overlaps(orb)).to_be(to_box < radius)
    expect(orb:overlaps(ball)).to_be(at:length() < radius + 3)
    box:remove()
    ball:remove()
  end
end)

test("a circle with a hitbox is a box, and an ellipse is round", function()
  local corner = spawn { pos = { 46, 21 }, size = 4 }
  assert(circle({ 0, 0 }, 50, { hitbox = { 100, 50 } }):overlaps(corner))
  local ellipse = spawn { size = { 100, 50 }, shape = "circle" }
  assert(not ellipse:overlaps(corner) and ellipse:overlaps(spawn { pos = { 48, 0 }, size = 1 }))
end)

test("a circle's corner sends no enter", function()
  local entered = trial.heard(circle({ 0, 0 }, 50), "enter")
  local box = spawn { pos = { 46, 46 }, size = 4 }
  trial.ticks(2)
  expect(#entered).to_be(0)
  box.pos = { 30, 30 }
  trial.ticks(2)
  expect(#entered).to_be(1)
end)

test("a ray meets a circle's edge", function()
  circle({ 100, 0 }, 50, { solid = true })
  local hit = raycast({ 0, 30 }, { 200, 30 })
  expect(hit.point).to_be_near({ 60, 30 }, 1e-6)
  expect(hit.normal).to_be_near({ -0.8, 0.6 }, 1e-6)
  expect(raycast({ 40, -20 }, { 80, -60 })).to_be(nil)
end)

test("a round wall turns a ball by its curve, and a route keeps to it", function()
  circle({ 0, 0 }, 50, { solid = true })
  local ball = circle({ 35, -100 }, 5, { vy = 200 }):set_physics { bounce = 1 }
  wait(1)
  expect(vec(ball.vx, ball.vy)).to_be_near({ 192, -56 }, 1)
  expect(route({ -50.5, 0 }, { 50.5, 0 }).length).to_be_near(50 * math.pi, 1)
end)

test("a round body stands on a ledge as a box does, and is not shoved by what leans on it", function()
  trial.block(0, 0, 100, 20)
  local ball = circle({ 115, -20 }, 20, { gravity = 1600 })
  local boulder = circle({ 0, 500 }, 50, { solid = true, vx = 0 })
  local mouse = spawn { pos = { -100, 545 }, size = 4, solid = true, vx = 100 }
  wait(0.75)
  expect(ball.pos).to_be_near({ 115, -20 }, 1e-6)
  expect(boulder.pos).to_be_near({ 0, 500 }, 1e-6)
  trial.at_least(mouse.x, -40)
end)

for _, rate in ipairs { 30, 60, 144 } do
  test(("a bounce goes by the speed relative to the wall, at %d Hz"):format(rate), { rate = rate }, function()
    for case = 1, 40 do
      local y, bounce = case * 1000, trial.number(0.2, 1)
      local bat_vx = trial.number(-250, case % 4 == 0 and 3000 or 400)
      local ball_vx = bat_vx - trial.number(100, 500)
      local bat = trial.block(-20, y - 50, 0, y + 50)
      if case % 2 == 0 then
        bat:move_by({ bat_vx * 9, 0 }, { duration = 9 })
      else
        bat.vx = bat_vx
      end
      local ball = spawn({ pos = { 65, y }, size = 10, vx = ball_vx }):set_physics { bounce = bounce }
      local walls = trial.heard(ball, "wall")
      wait(1)
      expect(ball.vx).to_be_near(bat_vx + (bat_vx - ball_vx) * bounce, 1e-3)
      expect(#walls).to_be(1)
    end
  end)
end

trial.at_each_rate("a ball on the ground is struck too, and a ball comes to rest on a lift", function()
  trial.block(-1000, 0, 9000, 20)
  trial.block(-20, -50, 0, 0):move_by({ 200, 0 }, { speed = 200 })
  local ball = spawn({ pos = { 50, -5 }, size = 10, gravity = 1600 }):set_physics { bounce = 0.5 }
  wait(1)
  expect(ball.vx).to_be_near(300, 1e-3)
  for _, vy in ipairs { -120, -40, 40, 120 } do
    local lift = trial.block(vy * 10 - 50, 9000, vy * 10 + 50, 9020)
    lift:move_by({ 0, vy * 20 }, { duration = 20 })
    local dropped = spawn({ pos = { vy * 10, 8900 }, size = 10, gravity = 1600 }):set_physics { bounce = 0.7 }
    wait(5)
    trial.ticks(20, function()
      expect(dropped.ground).to_be(lift)
    end)
  end
end)

test("balls that bounce off each other gain no speed", function()
  walk_area(trial.box(0, 0, 200, 200))
  local balls = {}
  for i = 1, 6 do
    local velocity = vec(200, 0):rotated(i)
    balls[i] = circle({ i * 28, 100 }, 8, { solid = true, vx = velocity.x, vy = velocity.y })
    balls[i]:set_physics { bounce = 1 }
  end
  wait(10)
  for _, ball in ipairs(balls) do
    trial.at_most(vec(ball.vx, ball.vy):length(), 200.001)
  end
end)

local function crate(x, y)
  return spawn({ pos = { x, y }, size = 32, solid = true, gravity = 1600 }):set_physics { pushable = true }
end

trial.at_each_rate("a crate drops into a hole of its own size at any pace, and fills it", function()
  trial.level { "..............", "#######.######", "##############" }
  for _, vx in ipairs { 17, 60, 130, -130, 333, -901, 2500 } do
    local box = crate(vx > 0 and 200 or 281, 16)
    local hero = trial.runner(vx > 0 and 170 or 310, 32)
    trial.run(hero, vx, 120 / math.abs(vx))
    hero.vx = 0
    wait(0.5)
    expect(box.pos).to_be_near({ 240, 48 }, 1e-4)
    box:remove()
    hero:remove()
  end
  local sliding = crate(150, 16)
  sliding.vx = 470
  wait(1)
  expect(sliding.pos).to_be_near({ 240, 48 }, 1e-4)
end)

test("a row of 3,000 crates is pushed, until a wall stops it", function()
  trial.block(-100, 16, 100000, 40)
  local last
  for i = 1, 3000 do
    last = crate(i * 32, 0)
  end
  trial.block(last.x + 26, -50, last.x + 60, 16)
  local hero = trial.runner(6, 16)
  trial.run(hero, 200, 0.1)
  expect(hero.x).to_be_near(16, 1e-3)
  expect(last.x).to_be_near(3000 * 32 + 10, 1e-3)
end)

trial.with_seeds(12, "a body that keeps pressing on a wall or a slope hears of it once", function()
  local function ramp(left, width, from, to)
    local shape = { { 0, from }, { width, to }, { width, 900 }, { 0, 900 } }
    return spawn { pos = { left, 0 }, shape = shape, solid = true }
  end
  for case = 0, 7 do
    local left, foot = case * 1000, trial.number(-150, 150)
    ramp(left, 200, 0, foot)
    if case % 2 == 0 then
      trial.block(left + 200, -900, left + 300, 900)
    else
      ramp(left + 200, 100, foot, foot - trial.number(200, 900))
    end
    local hero = trial.runner(left + 100, -200)
    hero:set_physics { step = case % 4 < 2 and 0 or 6 }
    local walls = trial.heard(hero, "wall")
    wait(0.8)
    trial.run(hero, trial.number(100, 400), 2.5)
    expect(#walls).to_be(2)
  end
end)

trial.at_each_rate(
  "a body that pushes a crate up a slope keeps its pace, and hears of each wall once",
  function()
    spawn { shape = { { -999, 500 }, { 999, -500 }, { 999, 1999 } }, solid = true }
    local hero = trial.runner(0, -30)
    crate(40, -90)
    local walls = trial.heard(hero, "wall")
    wait(0.5)
    trial.run(hero, 100, 2)
    expect(hero.x).to_be_near(200, 0.01)
    trial.between(#walls, 1, 2)
  end
)

trial.at_each_rate("a body on a rail keeps its lane when it is stopped or pushed", function()
  for _, lane in ipairs { -20, 0, 30 } do
    local cart = spawn { rail = path.circle(200), pos = { 0, lane }, size = 16 }
    local wall = trial.block(-300, 120, 300, 130)
    trial.run(cart, 300, 1, function()
      expect(cart.y).to_be(lane)
    end)
    local stopped = cart.x
    trial.between(stopped, 90, 160)
    trial.watch(wall:move_by { 0, -60 }, 1, function()
      expect(cart.y).to_be(lane)
    end)
    trial.between(stopped - cart.x, 50, 90)
    cart:remove()
    wall:remove()
  end
end)

test("a body on a rail is carried along its own part of the rail, though another part is nearer", function()
  local hairpin = path.line { { 0, 0 }, { 400, 0 }, { 400, 40 }, { 0, 40 } }
  local raft = trial.block(0, 38, 300, 50)
  local cart = spawn { rail = hairpin, pos = { 100, 30 }, size = 16, gravity = 1600 }
  wait(0.1)
  raft:move_by({ 50, 0 }):wait()
  expect(cart.pos).to_be_near({ 150, 30 }, 1e-4)
end)
