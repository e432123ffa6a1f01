local trial = require "trial"

-- A floor at y = 0, and on it a ramp that rises to the right from x = 100.
local function ramp(degrees)
  trial.block(-1000, 0, 2000, 40)
  local rise = 600 * math.tan(math.rad(degrees))
  return spawn { pos = { 100, 0 }, shape = { { 0, 0 }, { 600, -rise }, { 600, 0 } }, solid = true }
end

for _, degrees in ipairs { 10, 45, 60 } do
  trial.at_each_rate(("a slope of %d° keeps vx along x, up and down"):format(degrees), function()
    ramp(degrees)
    local hero = trial.runner(0, 0)
    local function is_grounded()
      assert(hero.ground, "it left the ground")
    end
    trial.run(hero, 300, 1, is_grounded)
    expect(hero.pos).to_be_near({ 300, -210 * math.tan(math.rad(degrees)) }, 1e-3)
    expect(hero.vx).to_be(300)
    trial.run(hero, -300, 1, is_grounded)
    expect(hero.pos).to_be_near({ 0, 0 }, 1e-3)
  end)
end

for _, degrees in ipairs { 61, 80 } do
  trial.at_each_rate(("a slope of %d° is a wall"):format(degrees), function()
    local wall, hero = ramp(degrees), trial.runner(0, 0)
    trial.run(hero, 300, 1)
    expect(hero.pos).to_be_near({ 90, 0 }, 1e-3)
    expect(hero:wall_at "right").to_be(wall)
  end)
end

trial.at_each_rate("pressing on a steep slope does not hold a body up", function()
  ramp(70)
  local hero = trial.runner(150, -300)
  trial.run(hero, 300, 2)
  expect(hero.pos).to_be_near({ 90, 0 }, 1e-3)
end)

trial.at_each_rate("a body stands where two steep slopes wedge it, and can jump out", function()
  for _, side in ipairs { -1, 1 } do
    spawn { shape = { { 0, 0 }, { side * 50, -200 }, { side * 50, 0 } }, solid = true }
  end
  local hero = trial.runner(20, -200)
  wait(2)
  expect(hero.pos).to_be_near({ 0, -40 }, 1e-3)
  trial.ticks(4, function()
    assert(hero.ground)
  end)
  hero.vy = -400
  wait(0.2)
  trial.at_most(hero.y, -80)
end)

trial.at_each_rate("a body crosses hills of tiles at its pace, and never leaves them", function()
  trial.level { "...../`....", "..../##`/`.", "###########" }
  local hero = trial.runner(20, 64)
  trial.run(hero, 320, 1, function()
    assert(hero.ground, "it left the ground")
    trial.at_least(hero.y, -1e-6)
  end)
  expect(hero.pos).to_be_near({ 340, 64 }, 1e-3)
end)

test("a half tile is as high as its shape, and one that is set later too", function()
  local level = trial.level { "._..", "####" }
  level:set(3, 1, "_")
  local first, second = trial.runner(48, -20), trial.runner(90, -20)
  wait(1)
  expect(first.y).to_be_near(16, 1e-6)
  expect(second.y).to_be_near(16, 1e-6)
end)

test("a shaped one-way tile is passed from below and stood on", function()
  tiles { rows = { "/" }, legend = { ["/"] = { solid = "top", shape = { { 0, 1 }, { 1, 0 }, { 1, 1 } } } } }
  local hero = trial.runner(10, 80, { size = 4, vy = -600 })
  wait(1.5)
  expect(hero.pos).to_be_near({ 10, 20 }, 1e-3)
end)

test("a walk goes round a tile's shape, not its square", function()
  trial.level { "_" }
  expect(route({ -10, 8 }, { 42, 8 }).length).to_be_near(52, 1e-6)
end)

test("a tile's shape must be a polygon within the tile", function()
  for text, corners in pairs { shape = { { 0, 0 }, { 32, 0 }, { 0, 32 } }, polygon = { { 0, 0 }, { 1, 1 } } } do
    expect(function()
      tiles { rows = { "/" }, legend = { ["/"] = { shape = corners } } }
    end).to_fail_with(text)
  end
end)

trial.at_each_rate("a jump from a slope is as high as any", function()
  ramp(45)
  local hero = trial.runner(200, -110)
  wait(0.1)
  hero.vy = -800
  wait(0.5)
  expect(hero.pos).to_be_near({ 200, -310 }, 1e-3)
end)

trial.at_each_rate("a cart takes a stack of solid riders up a slope", function()
  ramp(30)
  local cart = trial.runner(0, 0, { solid = true })
  trial.runner(0, -40, { solid = true })
  local top = trial.runner(0, -80, { solid = true })
  local crushes = trial.heard(top, "crushed")
  wait(0.5)
  trial.run(cart, 300, 1)
  expect(cart.x).to_be_near(300, 1e-3)
  expect(top.pos).to_be_near(cart.pos - vec(0, 80), 1e-3)
  expect(#crushes).to_be(0)
end)
