local trial = require "trial"

test("at first the world's origin is at the top left of the view", function()
  expect(camera.pos).to_be(vec(400, 300))
  expect(camera.zoom).to_be(1)
end)

test("the camera moves and tweens like any entity", function()
  wait(
    camera:move_to(spawn { pos = { 7, 8 } }, { duration = 1 }),
    tween(camera, { zoom = 3 }, { duration = 1 })
  )
  expect({ camera.pos, camera.zoom, game.tick }).to_equal { vec(7, 8), 3, 60 }
end)

test("the camera follows after bodies have moved", function()
  local hero = spawn { vx = 300, gravity = 100 }
  camera:track(hero, { lag = 0 })
  trial.ticks(10, function()
    expect(camera.pos).to_be_near(hero.pos, 1e-9)
  end)
end)

trial.at_each_rate("a lagging camera closes the gap alike at any rate", function()
  wait()
  camera:track(spawn { pos = { 1400, 300 } }, { lag = 0.5 })
  wait(1)
  expect(camera.x).to_be_near(1400 - 1000 * math.exp(-2), 1e-6)
end)

test("the view stays within its bounds, at any zoom", function()
  local hero = spawn { pos = { -500, 5000 } }
  camera:track(hero, { lag = 0, bounds = { 100, 0, 2000, 1000 } })
  wait()
  expect(camera.pos).to_be_near({ 500, 700 }, 1e-9)
  camera.zoom = 2
  wait()
  expect(camera.pos).to_be_near({ 300, 850 }, 1e-9)
  camera.zoom = 0.1
  wait()
  expect(camera.pos).to_be_near({ 1100, 500 }, 1e-9)
end)

test("the camera stays where it is when what it tracks is removed", function()
  local hero = spawn { pos = { 5, 5 } }
  camera:track(hero, { lag = 0 })
  wait()
  hero:remove()
  wait(0.1)
  expect(camera.pos).to_be_near({ 5, 5 }, 1e-9)
end)

test("a shake lasts its seconds, and touches neither the camera's place nor chance", function()
  math.randomseed(5)
  local expected = math.random()
  math.randomseed(5)
  trial.watch(camera:shake(20, 0.5), 1, function()
    expect(camera.pos).to_be(vec(400, 300))
  end)
  expect({ game.tick, math.random() }).to_equal { 30, expected }
end)

test("a cutscene may set or tween the camera's place, and tracking comes back afterwards", function()
  camera:track(spawn { pos = { 5, 5 } })
  local shot = play(cutscene(function()
    camera.pos = { 100, 0 }
    wait(0.5)
    tween(camera, { x = 200 }, { duration = 1 }):wait()
  end))
  wait(1)
  expect(camera.pos).to_be_near({ 150, 0 }, 1e-9)
  shot:wait()
  expect(camera.pos).to_be_near({ 5, 5 }, 1e-9)
end)
