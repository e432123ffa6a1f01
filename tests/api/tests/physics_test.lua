local trial = require "trial"

local function floor()
  return trial.block(-2000, 0, 2000, 40)
end

local function crate(x, fields)
  fields = fields or {}
  fields.size, fields.solid = 30, true
  return trial.runner(x, 0, fields):set_physics { pushable = true }
end

test("set_physics changes only what it names, and returns the entity", function()
  local e = spawn { vx = 100 }
  expect(e:set_physics { friction = 50 }).to_be(e)
  e:set_physics { bounce = 0.5 }
  wait(1)
  expect(e.vx).to_be_near(50, 1e-6)
  expect(e.friction).to_be(nil)
end)

test("set_physics refuses what is not physics", function()
  for name, wrong in pairs { bounce = -1, friction = "much", step = 0 / 0, mass = 3 } do
    expect(function()
      spawn({}):set_physics { [name] = wrong }
    end).to_fail_with(name)
  end
end)

trial.at_each_rate("a bounce gives back its share of the speed into a wall", function()
  trial.block(110, -500, 150, 500)
  local ball = spawn({ size = 20, vx = 400, vy = 30 }):set_physics { bounce = 0.5 }
  local walls = trial.heard(ball, "wall")
  wait(1)
  expect(ball.pos).to_be_near({ -50, 30 }, 1e-3)
  expect(ball.vx).to_be_near(-200, 1e-6)
  expect(#walls).to_be(1)
end)

trial.at_each_rate("a ball with a whole bounce keeps its height for a minute", function()
  floor()
  local ball = trial.runner(0, -200):set_physics { bounce = 1 }
  wait(60)
  expect(ball.vy ^ 2 / 2 - 1600 * ball.y).to_be_near(1600 * 200, 1)
end)

trial.at_each_rate("a ball with less comes to rest", function()
  local ground, ball = floor(), trial.runner(0, -200):set_physics { bounce = 0.8 }
  wait(1 / 2 + 1 / 3)
  expect(ball.y).to_be_near(-640 / 3 + 800 / 9, 1e-3)
  wait(6)
  expect(ball.ground).to_be(ground)
  expect(ball.vy).to_be(0)
end)

trial.at_each_rate("friction stops a body where arithmetic says", function()
  floor()
  local sliding = trial.runner(0, 0, { vx = 300 }):set_physics { friction = 700 }
  local puck = spawn({ y = -500, vx = 180, vy = -240 }):set_physics { friction = 700 }
  wait(1)
  expect(sliding.x).to_be_near(300 ^ 2 / 1400, 1e-6)
  expect(puck.pos).to_be_near(vec(0, -500) + vec(0.6, -0.8) * 300 ^ 2 / 1400, 1e-6)
  expect(sliding.vx).to_be(0)
end)

test("friction does not slow a body in the air", function()
  local e = trial.runner(0, 0, { vx = 300 }):set_physics { friction = 700 }
  wait(1)
  expect(e.vx).to_be(300)
end)

trial.at_each_rate("a body walks onto a ledge within its step, and no higher one", function()
  floor()
  trial.block(50, -8, 300, 0)
  trial.block(100, -16, 300, 0)
  trial.block(200, -25, 300, 0)
  local hero = trial.runner(0, 0):set_physics { step = 8 }
  trial.run(hero, 150, 1)
  expect(hero.pos).to_be_near({ 150, -16 }, 1e-3)
  trial.run(hero, 150, 1)
  expect(hero.pos).to_be_near({ 190, -16 }, 1e-3)
end)

test("a body does not step up where it has no headroom", function()
  floor()
  trial.block(50, -8, 300, 0)
  trial.block(0, -60, 300, -44)
  local hero = trial.runner(0, 0):set_physics { step = 8 }
  trial.run(hero, 150, 1)
  expect(hero.pos).to_be_near({ 40, 0 }, 1e-3)
end)

trial.at_each_rate("with no gravity, a body slips round a corner within its step", function()
  trial.walls { "..#", "...", "..#" }
  local near = spawn({ pos = { 0, 38 }, size = 20 }):set_physics { step = 6 }
  local far = spawn({ pos = { 0, 34 }, size = 20 }):set_physics { step = 6 }
  task(trial.run, far, 120, 1)
  trial.run(near, 120, 1)
  expect(near.pos).to_be_near({ 116, 42 }, 1e-2)
  expect(far.pos).to_be_near({ 54, 34 }, 1e-6)
end)

trial.at_each_rate("a row of crates is pushed until a wall stops it, and keeps no speed", function()
  floor()
  trial.block(300, -100, 340, 0)
  local first, hero, second = crate(60), trial.runner(0, 0), crate(120)
  trial.run(hero, 100, 1)
  expect(hero.x).to_be_near(100, 1e-3)
  expect(second.x).to_be_near(155, 1e-3)
  trial.run(hero, 0, 0.5)
  expect(first.x).to_be_near(125, 1e-3)
  expect(first.vx).to_be(0)
  trial.run(hero, 100, 3)
  expect(hero.x).to_be_near(230, 1e-3)
  expect(second.x).to_be_near(285, 1e-3)
end)

test("a crate is not pushed by what stands on it, or if it is not pushable", function()
  floor()
  local under, fixed = crate(0), crate(200):set_physics { pushable = false }
  local hero = trial.runner(-10, -30)
  trial.run(hero, 100, 3)
  expect(under.x).to_be(0)
  expect(fixed.x).to_be(200)
  expect(hero.x).to_be_near(175, 1e-3)
end)

trial.at_each_rate("a pushed crate goes up a slope, carries its rider and falls off an edge", function()
  trial.level { "........", "..../#..", "######..", "########" }
  local box, hero = crate(60), trial.runner(20, 64)
  box.y = 64
  local rider = trial.runner(60, 34, { size = 8 })
  trial.run(hero, 100, 1.9)
  wait(1)
  expect(box.y).to_be_near(96, 1e-3)
  expect(rider.ground).to_be(box)
end)

trial.at_each_rate("seen from above, a crate is pushed in any of four ways", function()
  local box = spawn({ size = 30, solid = true }):set_physics { pushable = true }
  local hero = spawn { y = 45, size = 20 }
  trial.ticks(math.floor(1 / game.dt + 0.5), function()
    hero.vy = -100
  end)
  expect(box.pos).to_be_near({ 0, hero.y - 25 }, 1e-3)
  expect(hero.y).to_be_near(-55 + 100 * game.dt, 1e-3)
end)

for _, speed in ipairs { 300, 3000, 30000 } do
  trial.at_each_rate(("a thin wall at %d px/s pushes a body, and never passes it"):format(speed), function()
    local wall, e = trial.block(0, -50, 2, 50), spawn { x = 100, size = 10, vx = 0 }
    trial.watch(wall:move_by({ 2000, 0 }, { speed = speed }), 10, function()
      trial.at_least(e.x - wall.x, 6 - 1e-3)
    end)
    expect(e.x).to_be_near(2007, 1e-3)
  end)
end

trial.at_each_rate("a fast wall crushes a body, and never pushes it through another", function()
  trial.block(300, -50, 302, 50)
  local e = spawn { x = 100, size = 10, vx = 0 }
  local crushes = trial.heard(e, "crushed")
  trial.block(0, -50, 2, 50):move_by({ 2000, 0 }, { speed = 9000 }):wait()
  expect(#crushes).to_be(1)
  trial.at_most(e.x, 295 + 1e-3)
end)

trial.at_each_rate("a rider on a solid body is stopped by the tiles over it", function()
  trial.walls { ".....###", ".....###", "........", "########" }
  local rider = spawn { pos = { 60, 56 }, size = { 20, 40 }, gravity = 900 }
  spawn { pos = { 60, 86 }, size = { 40, 20 }, solid = true, gravity = 900, vx = 300 }
  trial.ticks(100, function()
    trial.at_most(rider.x, 150.001)
  end)
end)

trial.at_each_rate("what is fast enters and leaves what it crosses, once", function()
  local gate = spawn { pos = { 500, 0 }, size = { 4, 64 } }
  local enters, leaves = trial.heard(gate, "enter"), trial.heard(gate, "leave")
  for i = 1, 20 do
    spawn { x = i * 3.7, size = 4, vx = 9000 }
    spawn({ x = i * 3.7, size = 4 }):move_by({ 2000, 0 }, { speed = 9000 })
    spawn { pos = { i * 3.7, 40 }, size = 4, vx = 9000 }
  end
  wait(1)
  expect(#enters).to_be(40)
  expect(#leaves).to_be(40)
end)

test("two fast bodies that cross meet, and two that only share a place at different times do not", function()
  local one, other = spawn { x = -100, size = 4, vx = 12000 }, spawn { y = -100, size = 4, vy = 12000 }
  spawn { pos = { 50, -10 }, size = 4, vy = 12000 }
  local enters = trial.heard(one, "enter")
  wait(0.1)
  expect(enters).to_equal { { other } }
end)

test("setting pos crosses nothing", function()
  local enters = trial.heard(spawn { x = 100 }, "enter")
  local still, body = spawn { size = 4 }, spawn { size = 4, vx = 600 }
  wait()
  still.x, body.pos = 200, { 200, 0 }
  wait(0.1)
  expect(#enters).to_be(0)
end)

test("with no hitbox, an entity meets and overlaps nothing", function()
  local ground, ghost = floor(), trial.runner(0, -10, { hitbox = false })
  local veil, e = trial.block(-50, -60, 50, -50, { hitbox = false }), trial.runner(0, -100)
  local enters = trial.heard(ghost, "enter")
  expect(ghost.hitbox).to_be(false)
  expect(ghost:overlaps(veil)).to_be(false)
  expect(e:sees { 0, -5 }).to_be(true)
  wait(1)
  trial.at_least(ghost.y, 700)
  expect(e.ground).to_be(ground)
  expect(#enters).to_be(0)
  ghost.hitbox, ghost.pos, ghost.vy = nil, { 0, -5 }, 0
  wait(0.5)
  expect(ghost:touching()).to_equal { e }
end)

test("taking a hitbox away sends leave", function()
  local one, other = spawn {}, spawn {}
  local leaves = trial.heard(one, "leave")
  wait()
  other.hitbox = false
  wait()
  expect(leaves).to_equal { { other } }
end)

trial.at_each_rate("jump_to goes along an arc, and ends exactly there", function()
  local e, top = spawn {}, 0
  local reason = trial.watch(e:jump_to({ 100.1, -30.3 }, { height = 50, duration = 2 }), 2.1, function()
    top = math.min(top, e.y)
    expect(e.x).to_be_near(50.05 * game.time, 1e-6)
  end)
  expect(reason).to_be "done"
  expect(e.pos).to_be(vec(100.1, -30.3))
  expect(top).to_be_near(-80.3, 0.05)
end)

test("jump_to takes a body as long as its gravity would, and it stands afterward", function()
  local ground, hero = floor(), trial.runner(0, 0, { gravity = 320 })
  hero:jump_to({ -100, 0 }):wait()
  expect(game.time).to_be_near(1, 1e-6)
  wait(0.1)
  expect(hero.ground).to_be(ground)
  expect(hero.facing).to_be(vec(-1, 0))
end)

test("jump_to ends from the spot too, and with no height", function()
  local e = spawn {}
  expect(trial.watch(e:jump_to { 0, 0 }, 2)).to_be "done"
  expect(trial.watch(e:jump_to({ 0, 0 }, { height = 0 }), 0)).to_be "done"
  expect(e.pos).to_be(vec(0, 0))
end)

test("a push can leave facing as it is", function()
  local e = spawn { facing = "up" }
  e:push({ 20, 0 }, { face = false }):wait()
  expect(e.facing).to_be(vec(0, -1))
  e:push({ 20, 0 }):wait()
  expect(e.facing).to_be(vec(1, 0))
end)

test("a lifetime outlasts whoever set it, and the last one holds", function()
  local spark, ember = spawn {}, spawn {}
  local setter = task(function()
    spark:set_lifetime(1)
    ember:set_lifetime(0.5)
    wait(9)
  end)
  setter:cancel()
  ember:set_lifetime(2)
  trial.ticks(59)
  expect(spark.alive).to_be(true)
  wait()
  expect(spark.alive).to_be(false)
  wait(0.9)
  expect(ember.alive).to_be(true)
  wait(0.2)
  expect(ember.alive).to_be(false)
end)

test("a lifetime waits while the game is paused, and false takes it away", function()
  local spark, kept = spawn({}):set_lifetime(0.5), spawn({}):set_lifetime(0.5)
  kept:set_lifetime(false)
  spawn {
    hud = true,
    behavior = behavior(function()
      wait(1)
      assert(spark.alive)
      game.paused = false
    end),
  }
  game.paused = true
  wait(1.6)
  expect(spark.alive).to_be(false)
  expect(kept.alive).to_be(true)
end)

test("a script's own field hides a new method of its name", function()
  local e = spawn { wall_at = 3, travel_to = "Rome" }
  e.jump_to = false
  expect({ e.wall_at, e.travel_to, e.jump_to }).to_equal { 3, "Rome", false }
end)
