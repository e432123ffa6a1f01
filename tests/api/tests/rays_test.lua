local trial = require "trial"

test("a ray gives the first wall's point, normal, distance and entity", function()
  trial.block(200, -50, 210, 50)
  local wall = trial.block(100, -50, 110, 90)
  local hit = raycast({ 20, 0 }, { 420, 300 })
  expect(hit.point).to_be_near({ 100, 60 }, 1e-9)
  expect(hit.normal).to_be(vec(-1, 0))
  expect(hit.distance).to_be_near(100, 1e-9)
  expect(hit.entity).to_be(wall)
  expect(raycast({ 0, 0 }, { 99, 0 })).to_be(nil)
  expect(raycast({ 0, 0 }, { 0, 0 })).to_be(nil)
end)

test("a ray meets a slope of tiles, and passes along no seam", function()
  local level = trial.level { "../#", "####" }
  expect(raycast({ 0, 16 }, { 200, 16 }).point).to_be_near({ 80, 16 }, 1e-9)
  expect(raycast({ 0, 16 }, { 200, 16 }).normal).to_be_near(vec(-1, -1):normalized(), 1e-9)
  local hit = raycast({ 32, -10 }, { 32, 100 })
  expect(hit.point).to_be_near({ 32, 32 }, 1e-9)
  expect(hit.normal).to_be(vec(0, -1))
  expect(hit.entity).to_be(level)
end)

test("a ray from the floor finds it below, and passes along it", function()
  trial.walls { "...#", "####" }
  expect(raycast({ 16, 32 }, { 16, 40 }).distance).to_be(0)
  expect(raycast({ 16, 32 }, { 16, 0 })).to_be(nil)
  expect(raycast({ 16, 32 }, { 200, 32 }).point).to_be_near({ 96, 32 }, 1e-6)
end)

test("tags stop a ray or let it through, and platforms count when asked", function()
  local platform = trial.block(-50, 10, 50, 12, { solid = "top" })
  local enemy = spawn { y = 40, size = 10, tags = "enemy" }
  local glass, ground = trial.block(-50, 60, 50, 62, { tags = "glass" }), trial.block(-50, 80, 50, 90)
  local function first(options)
    return raycast({ 0, 0 }, { 0, 100 }, options).entity
  end
  expect(first()).to_be(glass)
  expect(first { platforms = true }).to_be(platform)
  expect(first { tag = "enemy" }).to_be(enemy)
  expect(first { ignores = "glass" }).to_be(ground)
  enemy.hitbox = false
  expect(first { tag = "enemy" }).to_be(glass)
end)

test("a ray passes over the wall that holds its start, but not the rest of a tile layer", function()
  local hero = spawn { pos = { -50, 16 }, solid = true }
  trial.walls { "##.#" }
  expect(raycast(hero, { 200, 16 }).point).to_be_near({ 0, 16 }, 1e-9)
  expect(raycast({ 10, 16 }, { 200, 16 }).point).to_be_near({ 96, 16 }, 1e-9)
end)

test("a ray stops at the edge of the walk area", function()
  walk_area(trial.box(0, 0, 100, 100))
  local hit = raycast({ 50, 50 }, { 500, 50 })
  expect(hit.point).to_be_near({ 100, 50 }, 1e-6)
  expect(hit.entity).to_be(nil)
end)

trial.with_seeds(5, "a ray ends where small steps along it first meet a wall", function()
  for _ = 1, 12 do
    local size, angle = trial.point(10, 80), trial.number(0, 3)
    spawn { pos = trial.point(0, 400), size = size, angle = angle, solid = true, tags = "wall" }
  end
  for _ = 1, 40 do
    local from, to = trial.point(0, 400), trial.point(0, 400)
    if #at(from, "wall") == 0 then
      local hit = raycast(from, to)
      local way = (to - from):normalized()
      for distance = 0, (hit and hit.distance or from:distance(to)) - 0.01, 0.5 do
        expect(#at(from + way * distance, "wall")).to_be(0)
      end
      assert(not hit or #at(hit.point + way * 1e-3, "wall") > 0, "nothing is there")
    end
  end
end)

test("wall_at names the wall that is touched on each side", function()
  walk_area(trial.box(0, -500, 500, 500))
  local ground, lid = trial.block(0, 0, 500, 40), trial.block(0, -60, 50, -40)
  local hero = trial.runner(30, 0)
  trial.run(hero, -100, 0.5)
  expect(hero:wall_at "down").to_be(ground)
  expect(hero:wall_at "up").to_be(lid)
  expect(hero:wall_at "left").to_be(true)
  expect(hero:wall_at "right").to_be(nil)
  hero.x = 11
  expect(hero:wall_at "left").to_be(nil)
  expect(function()
    hero:wall_at "top"
  end).to_fail_with "left, right, up"
end)

test("a slope that can be stood on is below a body, and no seam is beside it", function()
  local level = trial.level { "..../", "#####" }
  local hero = trial.runner(10, 32)
  trial.run(hero, 60, 2.3, function()
    expect(hero:wall_at "right").to_be(nil)
    expect(hero:wall_at "down").to_be(level)
  end)
end)

test("a cone of sight lies about facing", function()
  local guard = spawn { facing = "up" }
  local cone = { range = 100, angle = math.pi / 2 }
  expect(guard:sees({ 49, -50 }, cone)).to_be(true)
  expect(guard:sees({ -49, -50 }, cone)).to_be(true)
  expect(guard:sees({ 51, -50 }, cone)).to_be(false)
  expect(guard:sees({ 0, -101 }, cone)).to_be(false)
  expect(guard:sees({ 0, -999 }, { angle = 0.1 })).to_be(true)
  expect(guard:sees({ 0, 50 }, { range = 60 })).to_be(true)
  expect(guard:sees({ 0, 50 }, 60)).to_be(true)
  trial.block(-50, -30, 50, -20)
  expect(guard:sees({ 0, -50 }, cone)).to_be(false)
end)
