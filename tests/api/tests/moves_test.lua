local trial = require "trial"

trial.at_each_rate("move_to keeps its pace, never passes the target and ends exactly on it", function()
  local e = spawn { speed = 300 }
  local move = e:move_to { 1000, 0 }
  wait(1)
  expect(e.x).to_be_near(300, 1e-9)
  expect(trial.watch(move, 3, function()
    trial.at_most(e.x, 1000)
  end)).to_be "done"
  expect(e.pos).to_be(vec(1000, 0))
  expect(game.time).to_be_near(10 / 3, 1e-9)
end)

test("aiming anew in every tick at a moving target costs no speed", function()
  local target = spawn { pos = { 2000, 0 }, motion = path.circle(300):over(2) }
  local e = spawn { speed = 300 }
  task(function()
    while true do
      e:move_to(target)
      wait()
    end
  end)
  local before = e.pos
  trial.ticks(60, function()
    expect(e.pos:distance(before)).to_be_near(5, 1e-9)
    before = e.pos
  end)
end)

test("aiming anew several times a tick gains no speed", function()
  local e = spawn { speed = 300 }
  e:move_to { 9000, 0 }
  every(0.007, function()
    e:move_to { 9000, 0 }
  end)
  wait(1)
  expect(e.x).to_be_near(300, 1e-6)
end)

trial.at_each_rate("chained moves and follow agree with arithmetic", function()
  local points = { vec(0, 0) }
  for i = 2, 80 do
    points[i] = points[i - 1] + (i % 7 == 0 and vec(0, 0) or trial.point(-1, 1) * (i % 3 == 0 and 40 or 2))
  end
  local chained, follower = spawn { speed = 400 }, spawn { speed = 400 }
  task(function()
    for _, point in ipairs(points) do
      chained:move_to(point):wait()
    end
  end)
  trial.watch(follower:follow(points), 9, function()
    expect(follower.pos).to_be_near(trial.along(points, 400 * game.time), 1e-6)
    expect(chained.pos).to_be_near(follower.pos, 1e-6)
  end)
  expect(follower.pos).to_be(points[#points])
end)

trial.at_each_rate("moves and waits in turn lose no time", function()
  local e = spawn {}
  task(function()
    while true do
      e:move_by({ 1.3, 0 }):wait()
      wait(0.007)
    end
  end)
  wait(2)
  expect(e.x).to_be_near(130, 1e-6)
end)

test("leftover distance is spent round the corner", function()
  local e = spawn { speed = 600 }
  e:follow { { 4, 0 }, { 4, 100 } }
  wait()
  expect(e.pos).to_be_near({ 4, 6 }, 1e-9)
  expect(e.facing).to_be_near({ 0, 1 }, 1e-9)
end)

test("speed is read live, unless the move has its own", function()
  local live, own = spawn {}, spawn {}
  live:move_by { 1000, 0 }
  own:move_by({ 1000, 0 }, { speed = 40 })
  wait(0.5)
  live.speed, own.speed = 0, 0
  wait(0.5)
  live.speed = 300
  wait(0.5)
  expect(live.x).to_be_near(200, 1e-9)
  expect(own.x).to_be_near(60, 1e-9)
end)

test("move_to, move_by and follow take a duration and an ease", function()
  local options = { duration = 2, ease = "in_quad" }
  local a, b, c = spawn { x = 10 }, spawn { x = 10 }, spawn { x = 10 }
  local moves = {
    a:move_to({ 110, 0 }, options),
    b:move_by({ 100, 0 }, options),
    c:follow({ { 20, 0 }, { 110, 0 } }, options),
  }
  wait(1)
  for _, e in ipairs { a, b, c } do
    expect(e.x).to_be_near(35, 1e-9)
  end
  wait(table.unpack(moves))
  expect({ game.tick, a.x, b.x, c.x }).to_equal { 120, 110, 110, 110 }
end)

test("an ease without a duration takes as long as the speed says", function()
  spawn({}):move_to({ 150, 0 }, { ease = "in_out_sine" }):wait()
  expect(game.tick).to_be(90)
end)

test("a point is in the mover's own space, and an entity is converted to it", function()
  local child = spawn { parent = spawn { pos = { 100, 0 }, angle = math.pi / 2 }, speed = 1000 }
  child:move_to({ 10, 0 }):wait()
  expect(child.world_pos).to_be_near({ 100, 10 }, 1e-9)
  child:move_to(spawn { pos = { 30, 40 } }):wait()
  expect(child.world_pos).to_be_near({ 30, 40 }, 1e-9)
end)

test("authored moves pass through walls", function()
  trial.block(40, -50, 60, 50)
  local e = spawn {}
  expect(e:move_to({ 100, 0 }):wait()).to_be(true)
  expect(e:follow({ { 0, 0 } }):wait()).to_be(true)
  expect(game.tick).to_be(120)
end)

for kind, options in pairs { plain = {}, eased = {
  ease = function(t)
    return t
  end,
} } do
  local function follow(e, route, more)
    more.ease = options.ease
    return e:follow(route, more)
  end
  local corner = { { 0, 0 }, { 100, 0 }, { 100, 100 } }

  test("a " .. kind .. " follow in reverse goes to the far end first", function()
    local e = spawn { pos = { 100, 150 } }
    local move = follow(e, corner, { reverse = true })
    wait(1)
    expect(e.pos).to_be_near({ 100, 50 }, 1e-6)
    move:wait()
    expect({ game.tick, e.x, e.y }).to_equal { 150, 0, 0 }
  end)

  test("a " .. kind .. " follow can join at the nearest point", function()
    local e = spawn { pos = { 150, 30 } }
    local move = follow(e, corner, { from = "nearest" })
    wait(0.5)
    expect(e.pos).to_be_near({ 100, 30 }, 1e-6)
    move:wait()
    expect(game.tick).to_be(72)
  end)

  test("a " .. kind .. " follow can go there and back for ever", function()
    local e = spawn {}
    follow(e, corner, { loop = "pingpong" })
    wait(2.5)
    expect(e.pos).to_be_near({ 100, 50 }, 1e-6)
    wait(6)
    expect(e.pos).to_be_near({ 50, 0 }, 1e-6)
  end)

  test("a " .. kind .. " follow that repeats walks back to its start", function()
    local e = spawn {}
    follow(e, { { 0, 0 }, { 30, 0 }, { 30, 40 } }, { loop = "repeat" })
    wait(0.95)
    expect(e.pos).to_be_near({ 15, 20 }, 1e-6)
    wait(3.6)
    expect(e.pos).to_be_near({ 15, 20 }, 1e-6)
  end)
end

trial.at_each_rate("follow goes round a circle at the mover's speed", function()
  local e = spawn { pos = { 0, 0 }, speed = 200 }
  e:follow(path.circle(50), { loop = "repeat" })
  wait(5)
  expect(e.pos).to_be_near(vec(50, 0):rotated(950 / 50), 1e-4)
end)

test("a follow with no waypoints ends at once", function()
  expect(spawn({}):follow({}).reason).to_be "done"
end)

test("a route of one point that repeats leaves the mover there", function()
  local e = spawn {}
  e:follow({ { 10, 0 }, { 10, 0 } }, { loop = "repeat" })
  wait(0.5)
  expect(e.pos).to_be(vec(10, 0))
end)

test("a companion rounds the corner that its leader did, and stops without jitter", function()
  local leader, companion = spawn { pos = { 40, 0 }, speed = 200 }, spawn {}
  companion:trail(leader, { within = 20 })
  leader:follow { { 200, 0 }, { 200, 200 } }
  trial.ticks(240, function()
    trial.at_most(math.min(math.abs(companion.y), math.abs(companion.x - 200)), 1e-6)
  end)
  trial.ticks(30, function()
    expect(companion.pos).to_be_near({ 200, 180 }, 1e-6)
    expect(companion.velocity).to_be(vec(0, 0))
  end)
end)

test("with no breadcrumbs a companion heads straight for its leader, to 32 px", function()
  local companion = spawn {}
  companion:trail(spawn { pos = { 60, 80 } })
  wait(1)
  expect(companion.pos).to_be_near(vec(0.6, 0.8) * 68, 1e-6)
end)

test("on a rail, x is the distance along it and y the offset to its right", function()
  local e = spawn { rail = path.line { { 0, 0 }, { 100, 0 }, { 100, 100 } }, pos = { 50, 10 } }
  expect(e.world_pos).to_be_near({ 50, 10 }, 1e-9)
  e:move_by({ 100, 0 }):wait()
  expect(e.world_pos).to_be_near({ 90, 50 }, 1e-9)
  expect(e.world_angle).to_be_near(math.pi / 2, 1e-9)
  expect(e:to_local { 105, 80 }).to_be_near({ 180, -5 }, 1e-6)
end)

test("a body on a closed rail goes round it", function()
  local e = spawn { rail = path.circle(100), vx = 400 }
  wait(2)
  expect(e.world_pos).to_be_near(vec(100, 0):rotated(8), 1e-4)
end)

test("a body beside a rail keeps its lane, round corners and where the rail crosses itself", function()
  local points = { { 0, 0 }, { 200, 0 }, { 200, 100 }, { 100, 100 }, { 100, -100 } }
  local carts = {}
  for _, rail in ipairs { path.line(points), path.curve(points), path.line(points):closed() } do
    for lane = -60, 60, 10 do
      local bouncy = spawn { rail = rail, y = lane, vx = 60 }
      bouncy:set_physics { bounce = 1 }
      carts[#carts + 1] = { lane, bouncy, spawn { rail = rail, y = lane, vx = 60 } }
    end
  end
  wait(1)
  local x = carts[1][2].x
  wait(14)
  for _, cart in ipairs(carts) do
    expect(cart[2].pos).to_be_near({ x + 840, cart[1] }, 1e-9)
    expect(cart[3].pos).to_be_near({ x + 840, cart[1] }, 1e-9)
  end
end)

test("a body beside a rail keeps its lane as it runs on a floor, and stops at a wall", function()
  local rail = path.line { { 0, 0 }, { 400, 0 }, { 100, 90 }, { 100, -100 } }
  local floor = spawn { pos = { 200, 20 }, size = { 600, 10 }, solid = true }
  spawn { pos = { 210, 0 }, size = { 10, 30 }, solid = true }
  local cart = spawn { rail = rail, y = 10, size = 10, vx = 60, gravity = 500 }
  wait(4)
  expect(cart.pos).to_be_near({ 200, 10 }, 1e-3)
  expect(cart.ground).to_be(floor)
end)

test("past reads where it was, as far back as it remembers", function()
  local e = spawn { remember = 1 }
  e:move_to { 1000, 0 }
  wait(3)
  expect(e:past(0)).to_be_near({ 300, 0 }, 1e-9)
  expect(e:past(0.505)).to_be_near({ 249.5, 0 }, 1e-9)
  expect(e:past(2)).to_be_near({ 200, 0 }, 1e-9)
end)

test("a rewound body passes back through its places, and gets its velocity back", function()
  local e, places = spawn { remember = 5, vx = 50, vy = -200, gravity = 300 }, {}
  trial.ticks(120, function(tick)
    places[tick] = e.pos
  end)
  local move = e:rewind(1)
  trial.ticks(60, function(tick)
    expect(e.pos).to_be_near(places[120 - tick], 1e-6)
  end)
  expect(move.reason).to_be "done"
  expect(vec(e.vx, e.vy)).to_be_near({ 50, 100 }, 1e-6)
end)

test("rewinding uses the past up, at its rate", function()
  local e = spawn { remember = 5 }
  e:move_to({ 200, 0 }):wait()
  e:rewind(1, { rate = 2 }):wait()
  expect(game.tick).to_be(150)
  expect(e.x).to_be_near(100, 1e-6)
  e:rewind(9):wait()
  expect(game.tick).to_be(210)
  expect(e.x).to_be_near(0, 1e-6)
end)
