local trial = require "trial"

test("an entity has the documented defaults", function()
  local e = spawn {}
  expect({ e.x, e.y, e.angle, e.scale, e.z, e.speed, e.radius, e.alpha }).to_equal { 0, 0, 0, 1, 0, 100, 0, 1 }
  expect({ e.alive, e.visible, e.hud, e.anchor }).to_equal { true, true, false, "center" }
  expect(e.size).to_be(vec(32, 32))
  expect(e.hitbox).to_be(vec(32, 32))
  expect({ e.name, e.parent, e.motion, e.rail, e.ground, e.state, e.sprite, e.text }).to_equal {}
end)

test("fields read as they were written", function()
  local fields = {
    name = "sign",
    tags = { "wood", "old" },
    z = 3,
    shape = "circle",
    color = "red",
    visible = false,
    flip = true,
    anchor = "feet",
    hud = true,
    text = "Keep out",
    text_size = 14,
    align = "left",
    solid = "top",
    ignores = { "ghost" },
    remember = 2,
    depth = true,
    size = vec(10, 20),
    hitbox = vec(4, 6),
    stand = vec(1, 2),
    parent = spawn {},
    hp = 3,
  }
  local spawned, assigned = spawn(fields), spawn {}
  for field, value in pairs(fields) do
    assigned[field] = value
    expect({ field, spawned[field] }).to_equal { field, value }
    expect({ field, assigned[field] }).to_equal { field, value }
  end
end)

test("what is read only cannot be set", function()
  local e = spawn {}
  for _, field in ipairs { "world_pos", "world_angle", "world_scale", "velocity", "alive" } do
    expect(function()
      e[field] = e[field]
    end).to_fail_with(field)
  end
end)

test("find follows names as they change", function()
  local e = spawn { name = "frog" }
  expect(find "frog").to_be(e)
  e.name = "prince"
  expect({ find "frog", find "prince" }).to_equal { nil, e }
  e:remove()
  expect(find "prince").to_be(nil)
end)

test("all lists a tag in spawn order, also after removals", function()
  local first, second, third = spawn { tags = { "coin" } }, spawn {}, spawn { tags = { "coin", "gold" } }
  first:remove()
  local fourth = spawn { tags = { "coin" } }
  second.tags = { "coin" }
  expect(all "coin").to_equal { second, third, fourth }
  expect(all "nothing").to_equal {}
  expect({ third:has "gold", fourth:has "gold" }).to_equal { true, false }
end)

test("a removed entity keeps its fields, and is not mistaken for a later one", function()
  local old = spawn { pos = { 1, 2 }, hp = 3 }
  old:remove()
  old:remove()
  wait(0.1)
  local new = spawn { pos = { 9, 9 } }
  expect({ old.alive, old.hp, old.x, old == new, new.hp }).to_equal { false, 3, 1, false, nil }
end)

trial.with_seeds(3, "near agrees with measuring every entity", function()
  local crowd = {}
  for i = 1, 150 do
    crowd[i] = spawn { pos = trial.point(-400, 400), tags = { i % 2 == 0 and "even" or "odd" } }
    crowd[i]:move_to(trial.point(-400, 400))
  end
  trial.ticks(10, function()
    local centre, radius, expected = trial.point(-300, 300), trial.number(50, 300), {}
    for i = 2, #crowd, 2 do
      expected[#expected + 1] = crowd[i]:distance(centre) <= radius and crowd[i] or nil
    end
    table.sort(expected, function(a, b)
      return a:distance(centre) < b:distance(centre)
    end)
    expect(near(centre, radius, "even")).to_equal(expected)
  end)
end)

test("at lists the topmost first: by z, then lower on screen", function()
  local low, raised, high = spawn { pos = { 0, 5 } }, spawn { pos = { 0, -9 }, z = 1 }, spawn {}
  spawn { pos = { 100, 0 } }
  expect(at { 0, 0 }).to_equal { raised, low, high }
end)

test("at respects anchor, shape, angle and scale", function()
  local function covers(fields, inside, outside)
    local e = spawn(fields)
    expect({ at(inside), at(outside) }).to_equal { { e }, {} }
    e:remove()
  end
  covers({ anchor = "feet" }, { 0, -31 }, { 0, 1 })
  covers({ anchor = "top_left" }, { 31, 31 }, { -1, 1 })
  covers({ shape = "circle" }, { 15, 0 }, { 14, 14 })
  covers({ shape = { { 0, 0 }, { 40, 0 }, { 0, 40 } } }, { 10, 10 }, { 30, 30 })
  covers({ size = { 100, 10 }, anchor = "top_left", angle = math.pi / 2 }, { -5, 90 }, { 90, 5 })
  covers({ scale = 2 }, { 31, 0 }, { 33, 0 })
end)

test("a child is placed, turned and scaled by its parent, at once", function()
  local parent = spawn { pos = { 100, 50 }, angle = math.pi / 2, scale = 2 }
  local child = spawn { parent = parent, pos = { 10, 0 }, angle = 0.25, scale = 3 }
  expect(child.world_pos).to_be_near({ 100, 70 }, 1e-9)
  expect(child.world_angle).to_be_near(math.pi / 2 + 0.25, 1e-12)
  expect(child.world_scale).to_be(6)
  parent.x = 0
  expect(child.world_pos).to_be_near({ 0, 70 }, 1e-9)
  expect(child:to_local { -20, 50 }).to_be_near({ 0, 10 }, 1e-9)
  expect(child.pos).to_be(vec(10, 0))
end)

test("an entity cannot be its own ancestor", function()
  local parent = spawn {}
  local child = spawn { parent = parent }
  expect(function()
    parent.parent = child
  end).to_fail_with "parent"
end)

test("velocity is how it really moved, with its parent's part", function()
  local cart = spawn { speed = 60 }
  local rider = spawn { parent = cart, speed = 30 }
  cart:move_to { 30, 0 }
  rider:move_to { 0, 100 }
  wait(0.25)
  expect(rider.velocity).to_be_near({ 60, 30 }, 1e-6)
  wait(0.5)
  expect(cart.velocity).to_be(vec(0, 0))
end)

test("setting pos is a jump, and counts as no speed", function()
  local e = spawn {}
  e:move_to { 9000, 0 }
  after(0.1, function()
    e.x = 500
  end)
  trial.ticks(12, function()
    expect(e.velocity).to_be_near({ 100, 0 }, 1e-6)
  end)
end)

test("velocity_at adds the spin", function()
  local wheel = spawn { pos = { 100, 100 }, motion = spin(2) }
  wait(0.3)
  expect(wheel:velocity_at { 110, 100 }).to_be_near({ 0, 10 * math.pi }, 1e-6)
end)

test("distance and face take a point or an entity", function()
  local e, other = spawn { pos = { 1, 1 } }, spawn { pos = { 4, 5 } }
  expect(e:distance(other)).to_be(5)
  e:face(other)
  expect(e.facing).to_be_near({ 0.6, 0.8 }, 1e-12)
  e:face { 1, -9 }
  e:face(e.pos)
  expect(e.facing).to_be_near({ 0, -1 }, 1e-12)
end)

test("overlaps and touching go by the hitbox, and an edge alone is no overlap", function()
  local e = spawn { hitbox = { 10, 10 } }
  local over = spawn { pos = { 20, 0 }, tags = { "coin" } }
  local edge = spawn { pos = { 21, 0 }, tags = { "coin" } }
  spawn { tags = { "dust" } }
  expect({ e:overlaps(over), e:overlaps(edge) }).to_equal { true, false }
  expect(e:touching "coin").to_equal { over }
end)

test("removing a parent removes its children, and ends their moves", function()
  local parent = spawn {}
  local child = spawn { parent = spawn { parent = parent } }
  local move = child:move_to { 100, 0 }
  parent:remove()
  expect({ child.alive, move.reason }).to_equal { false, "removed" }
end)

test("queries find a child, a rider of a rail and a motion where they are now", function()
  local parent = spawn { size = { 1, 1 } }
  local child = spawn { parent = parent, x = 100 }
  local swinging = spawn { y = 500, motion = path.line({ { 0, 0 }, { 800, 0 } }):over(8) }
  local train = spawn { rail = path.line { { 0, 900 }, { 0, 2000 } } }
  expect(at { 100, 0 }).to_equal { child }
  parent.angle, clock.time, train.x = math.pi, 4, 300
  expect({ at { -100, 0 }, at { 400, 500 }, at { 0, 1200 } }).to_equal { { child }, { swinging }, { train } }
  tween(parent, { scale = 3 }, { duration = 0.1 }):wait()
  expect(at { -300, 0 }).to_equal { child }
  tween(child, { size = { 200, 32 } }, { duration = 0.1 }):wait()
  expect(at { -590, 0 }).to_equal { child }
end)
