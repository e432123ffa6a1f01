local trial = require "trial"

local function hypot(x, y)
  return math.sqrt(x * x + y * y)
end

-- Each puts a wall from (96, -64) to (192, 32).
local obstacles = {
  tiles = function()
    trial.walls({ "###", "###", "###" }, { pos = { 96, -64 } })
  end,
  ["a solid entity"] = function()
    trial.block(96, -64, 192, 32)
  end,
  ["a hole"] = function()
    walk_area(trial.box(-500, -500, 500, 500), trial.box(96, -64, 192, 32))
  end,
}

for name, build in pairs(obstacles) do
  local shortest = 2 * hypot(96, 32) + 96

  test("route takes the shorter side of " .. name, function()
    build()
    local way, reaches = route({ 0, 0 }, { 288, 0 })
    expect(reaches).to_be(true)
    expect(way.length).to_be_near(shortest, 1e-3)
    expect(way:at(0.5)).to_be_near({ 144, 32 }, 1e-3)
  end)

  trial.at_each_rate("walk_to goes round " .. name .. " at full speed", function()
    build()
    local e = spawn { speed = 200 }
    local reached = task(function()
      assert(e:walk_to({ 288, 0 }):wait())
      return trial.moment()
    end):wait()
    expect(e.pos).to_be(vec(288, 0))
    expect(reached).to_be_near(shortest / 200, 1e-5)
  end)

  test("a walker keeps its radius from " .. name .. ", and no more", function()
    build()
    local e, nearest = spawn { radius = 20 }, math.huge
    expect(trial.watch(e:walk_to { 288, 0 }, 4, function()
      nearest = math.min(nearest, trial.distance_to_box(e.pos, 96, -64, 192, 32))
    end)).to_be "done"
    expect(nearest).to_be_near(20, 1e-3)
  end)

  test("a target inside " .. name .. " leads to its nearest edge", function()
    build()
    local e = spawn { speed = 500 }
    local reason = trial.watch(e:walk_to { 180, 0 }, 2)
    expect(reason).to_be(name == "a solid entity" and "blocked" or "unreachable")
    expect(e.pos).to_be_near({ 192, 0 }, 0.01)
    expect(select(2, route({ 0, 0 }, { 180, 0 }))).to_be(false)
  end)

  test("a walker that starts inside " .. name .. " walks out", function()
    build()
    local e = spawn { pos = { 100, 0 } }
    expect(trial.watch(e:walk_to { 0, 0 }, 1.1)).to_be "done"
  end)
end

test("with no walls everywhere is walkable", function()
  local e = spawn { speed = 1e5 }
  expect(e:walk_to({ 3e4, -4e4 }):wait()).to_be(true)
  expect({ e.pos, game.tick }).to_equal { vec(3e4, -4e4), 30 }
  expect(e:walk_to(e.pos).reason).to_be "done"
end)

test("a target outside the walk area, or on an island, leads to the nearest place", function()
  walk_area(trial.box(0, 0, 200, 200))
  walk_area(trial.box(300, 0, 400, 200))
  local e = spawn { pos = { 50, 50 }, speed = 500 }
  expect({ e:walk_to({ 120, 900 }):wait() }).to_equal { false, "unreachable" }
  expect(e.pos).to_be_near({ 120, 200 }, 1e-3)
  e.radius = 10
  expect({ e:walk_to({ 350, 70 }):wait() }).to_equal { false, "unreachable" }
  expect(e.pos).to_be_near({ 190, 70 }, 1e-3)
end)

test("walk areas that overlap or abut are one", function()
  walk_area(trial.box(0, 0, 100, 20))
  walk_area(trial.box(80, 0, 100, 100))
  walk_area(trial.box(80, 100, 100, 200))
  local way, reaches = route({ 0, 20 }, { 80, 200 })
  expect(reaches).to_be(true)
  expect(way.length).to_be_near(260, 1e-3)
end)

test("both loops of a walk area that crosses itself can be walked in", function()
  walk_area { { 0, 0 }, { 200, 100 }, { 200, 0 }, { 0, 100 } }
  expect(select(2, route({ 10, 40 }, { 10, 60 }))).to_be(true)
  expect(select(2, route({ 190, 40 }, { 190, 60 }))).to_be(true)
  expect(select(2, route({ 10, 40 }, { 100, 10 }))).to_be(false)
end)

test("no route passes between walls that touch at a corner", function()
  walk_area(trial.box(0, 0, 64, 64))
  local layer = trial.walls { ".#", "#." }
  expect(select(2, route({ 16, 16 }, { 48, 48 }))).to_be(false)
  layer:set(2, 1, ".")
  expect(select(2, route({ 16, 16 }, { 48, 48 }))).to_be(true)
  trial.block(32, 0, 64, 32)
  expect(select(2, route({ 16, 16 }, { 48, 48 }))).to_be(false)
  layer:remove()
  trial.block(0, 32, 32, 64)
  expect(select(2, route({ 16, 16 }, { 48, 48 }))).to_be(false)
end)

test("a walker that has come up to such a corner stays on its own side", function()
  walk_area(trial.box(0, 0, 64, 64))
  trial.walls { ".#", "#." }
  local e = spawn { pos = { 16, 16 } }
  for _ = 1, 3 do
    expect({ e:walk_to({ 48, 48 }):wait() }).to_equal { false, "unreachable" }
    expect(e.pos).to_be_near({ 32, 32 }, 1e-3)
  end
end)

test("a walker does not try a gap too narrow for it", function()
  trial.walls { "#", "#", ".", "#", "#" }
  local function length(radius)
    return route({ -100, 80 }, { 132, 80 }, { radius = radius }).length
  end
  expect(length(15)).to_be_near(232, 1e-3)
  expect(length(16)).to_be_near(232, 1e-3)
  trial.at_least(length(16.1), 2 * hypot(100, 80) + 32)
end)

test("a walker passes what it ignores, one-way platforms and what it carries", function()
  trial.block(40, -50, 60, 50, { tags = { "ghost" } })
  trial.block(70, -50, 80, 50, { solid = "top" })
  local e = spawn { ignores = { "ghost" }, solid = true }
  spawn { parent = e, x = 20, solid = true }
  expect(e:walk_to({ 100, 0 }):wait()).to_be(true)
  expect(game.tick).to_be(60)
end)

test("within ends a walk that far from its target", function()
  local e = spawn {}
  expect(e:walk_to({ 60, 80 }, { within = 25, speed = 150 }):wait()).to_be(true)
  expect(e.pos).to_be_near({ 45, 60 }, 1e-6)
  expect(game.tick).to_be(30)
end)

test("a walk to an entity ends beside it, facing it", function()
  for _, solid in ipairs { false, true } do
    local e, other = spawn { speed = 500 }, spawn { pos = { 0, 200 }, solid = solid }
    expect(e:walk_to(other):wait()).to_be(true)
    expect(e.pos).to_be_near({ 0, 168 }, 1e-3)
    expect(e.facing).to_be_near({ 0, 1 }, 1e-6)
    other:remove()
  end
end)

test("a walk to an entity ends on its stand point, facing it", function()
  local e, door = spawn { speed = 500 }, spawn { pos = { 200, 0 }, stand = { 200, 50 }, solid = true }
  expect(e:walk_to(door):wait()).to_be(true)
  expect(e.pos).to_be_near({ 200, 50 }, 1e-6)
  expect(e.facing).to_be_near({ 0, -1 }, 1e-6)
end)

test("a walk to an entity that moves ends beside where it is then", function()
  local e, other = spawn { speed = 200 }, spawn { pos = { 200, 0 }, speed = 50 }
  other:move_to { 200, 9000 }
  expect(trial.watch(e:walk_to(other), 2)).to_be "done"
  trial.at_most(math.max(math.abs(e.x - other.x), math.abs(e.y - other.y)), 33)
end)

test("a child walks among the world's walls to a point of its own space", function()
  obstacles.tiles()
  local e = spawn { parent = spawn { pos = { 50, 0 } }, pos = { -50, 0 }, speed = 300 }
  expect(trial.watch(e:walk_to { 238, 0 }, 1.1, function()
    assert(e.world_pos.x <= 96 or e.world_pos.x >= 192 or e.world_pos.y > 31.999, "the walker is in the wall")
  end)).to_be "done"
  expect(e.world_pos).to_be_near({ 288, 0 }, 1e-6)
end)

local two_doors = { "#########", "#.......#", "#.#####.#", "#.......#", "#########" }

for name, close in pairs {
  tile = function(layer, column, row)
    layer:set(column, row, "#")
  end,
  entity = function(layer, column, row)
    spawn { pos = layer:cell(column, row), solid = true }
  end,
} do
  test("a door that closes mid-walk causes a new route: " .. name, function()
    local layer = trial.walls(two_doors)
    local e, lowest = spawn { pos = layer:cell(2, 2), radius = 8 }, 0
    local walk = e:walk_to(layer:cell(8, 2))
    wait(0.5)
    close(layer, 6, 2)
    expect(trial.watch(walk, 6, function()
      lowest = math.max(lowest, e.y)
    end)).to_be "done"
    trial.at_least(lowest, 104 - 1e-3)
  end)

  test("a door that closes just ahead is not walked through: " .. name, function()
    local layer = trial.walls { "#########", "#.......#", "#########" }
    local e = spawn { pos = layer:cell(2, 2), speed = 300 }
    local walk = e:walk_to(layer:cell(8, 2))
    wait(function()
      return e.x > 150
    end)
    close(layer, 6, 2)
    expect(trial.watch(walk, 4, function()
      trial.at_most(e.x, 160 + 1e-3)
    end)).to_be(name == "tile" and "unreachable" or "blocked")
    expect(e.pos).to_be_near({ 160, 48 }, 0.01)
  end)
end

test("a door that opens before the walker gives up is gone through", function()
  walk_area(trial.box(0, 0, 400, 40))
  local door, e = trial.block(200, 0, 220, 40), spawn { pos = { 10, 20 } }
  local walk = e:walk_to { 390, 20 }
  wait(1)
  door:remove()
  expect(trial.watch(walk, 3)).to_be "done"
end)

local function meet(width, offset, speed)
  walk_area(trial.box(0, -width / 2, 400, width / 2))
  local a = spawn { pos = { 30, 0 }, size = { 20, 20 }, radius = 10, solid = true }
  local b = spawn { pos = { 370, offset }, size = { 20, 20 }, radius = 10, solid = true, speed = speed }
  local walks = { a:walk_to { 370, 0 }, b:walk_to { 30, 0 } }
  local function apart()
    trial.at_least(a:distance(b), 19.9)
  end
  return { trial.watch(walks[1], 10, apart), trial.watch(walks[2], 10, apart) }
end

test("two walkers that meet head-on pass each other where there is room", function()
  expect(meet(200, 0, 100)).to_equal { "done", "done" }
end)

trial.with_seeds(6, "walkers of any speed pass in a corridor with room for both", function()
  expect(meet(trial.number(65, 120), trial.number(-15, 15), trial.number(60, 300))).to_equal { "done", "done" }
end)

test("two walkers that meet where there is no room end blocked", function()
  expect(meet(30, 0, 100)).to_equal { "blocked", "blocked" }
end)

trial.with_seeds(3, "a crowd that crosses a ring gets to the other side", function()
  local walks = {}
  for i = 1, 8 do
    local place = vec(200, 0):rotated(i * math.pi / 4) + trial.point(-5, 5)
    local e =
      spawn { pos = place, size = { 16, 16 }, radius = 8, solid = true, speed = trial.number(90, 130) }
    walks[i] = e:walk_to(-place)
  end
  for _, walk in ipairs(walks) do
    expect(trial.watch(walk, 15)).to_be "done"
  end
end)

test("a walker gets past a solid that sweeps across its way", function()
  trial.block(
    140,
    -20,
    160,
    20,
    { motion = path.line({ { 0, -60 }, { 0, 60 } }):over(2, { loop = "pingpong" }) }
  )
  local e = spawn { radius = 8 }
  expect(trial.watch(e:walk_to { 300, 0 }, 8)).to_be "done"
end)

-- The shortest way among boxes that do not touch, by trying every line between their corners.
local function shortest_among(boxes, from, to)
  local function is_clear(a, b)
    for _, box in ipairs(boxes) do
      local enter, leave = 0, 1
      for axis, key in ipairs { "x", "y" } do
        local low, high =
          (box[axis] + 1e-6 - a[key]) / (b[key] - a[key]), (box[axis + 2] - 1e-6 - a[key]) / (b[key] - a[key])
        enter, leave = math.max(enter, math.min(low, high)), math.min(leave, math.max(low, high))
      end
      if enter < leave then
        return false
      end
    end
    return true
  end
  local open = { { at = from, length = 0 }, { at = to, length = math.huge } }
  for _, box in ipairs(boxes) do
    for _, corner in ipairs(trial.box(table.unpack(box))) do
      open[#open + 1] = { at = vec(corner[1], corner[2]), length = math.huge }
    end
  end
  while true do
    table.sort(open, function(a, b)
      return a.length > b.length
    end)
    local here = table.remove(open)
    if here.at == to then
      return here.length
    end
    for _, there in ipairs(open) do
      local length = here.length + here.at:distance(there.at)
      there.length = length < there.length and is_clear(here.at, there.at) and length or there.length
    end
  end
end

trial.with_seeds(6, "route is the shortest among any mix of holes, tiles and solids", function()
  local boxes, holes = {}, {}
  for cell = 0, 15 do
    local corner, size = vec(cell % 4, cell // 4) * 100 + trial.point(1, 30), trial.number(30, 69)
    local box, kind = { corner.x, corner.y, corner.x + size, corner.y + size }, math.random(3)
    boxes[#boxes + 1] = box
    if kind == 1 then
      holes[#holes + 1] = trial.box(table.unpack(box))
    elseif kind == 2 then
      trial.walls({ "#" }, { pos = corner, tile = size })
    else
      trial.block(table.unpack(box))
    end
  end
  walk_area(trial.box(-50, -50, 450, 450), table.unpack(holes))
  for _ = 1, 6 do
    local from, to = vec(-10, trial.number(0, 400)), vec(410, trial.number(0, 400))
    expect(route(from, to).length).to_be_near(shortest_among(boxes, from, to), 1e-3)
  end
end)

trial.with_seeds(
  6,
  "in any field of tiles a walker arrives just where flooding does, and keeps clear",
  function()
    local rows = {}
    for row = 1, 10 do
      rows[row] = ("."):rep(10):gsub(".", function()
        return math.random() < 0.33 and "#" or "."
      end)
    end
    local layer, flooded = trial.walls(rows), {}
    layer:set(5, 5, ".")
    walk_area(trial.box(0, 0, 320, 320))
    local function flood(column, row)
      local inside = math.min(column, row) >= 1 and math.max(column, row) <= 10
      if inside and layer:get(column, row) ~= "#" and not flooded[row * 100 + column] then
        flooded[row * 100 + column] = true
        for _, step in ipairs { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } } do
          flood(column + step[1], row + step[2])
        end
      end
    end
    flood(5, 5)
    local e = spawn { pos = layer:cell(5, 5), speed = 900 }
    for turn = 1, 12 do
      local column, row = math.random(10), math.random(10)
      e.pos, e.radius = layer:cell(5, 5), turn % 3 * 7
      e.size = vec(1.4, 1.4) * e.radius
      local reason = trial.watch(e:walk_to(layer:cell(column, row)), 3, function()
        assert(e.radius == 0 or not e:overlaps(layer), "the walker is too near a wall")
      end)
      expect(reason).to_be(flooded[row * 100 + column] and "done" or "unreachable")
    end
  end
)

test("at depth scale 0.5 an entity is half as big and half as fast", function()
  depth { { y = 200, scale = 0.5 }, { y = 500, scale = 1 } }
  local walker, mover, flat =
    spawn { y = 200, depth = true }, spawn { y = 100, depth = true }, spawn { y = 200 }
  walker:walk_to { 900, 200 }
  mover:move_to { 900, 100 }
  flat:walk_to { 900, 200 }
  wait(1)
  expect(vec(walker.x, mover.x)).to_be_near({ 50, 50 }, 1e-6)
  expect(flat.x).to_be_near(100, 1e-6)
  expect({ walker.world_scale, walker.scale, walker.speed, flat.world_scale }).to_equal { 0.5, 1, 100, 1 }
  expect(spawn({ y = 350, depth = true, scale = 2 }).world_scale).to_be_near(1.5, 1e-9)
  expect(spawn({ y = 900, depth = true }).world_scale).to_be(1)
end)

test("a walk to an entity that is part of a wall ends in front of it", function()
  walk_area(trial.box(0, 100, 400, 200))
  local e = spawn { pos = { 20, 150 }, anchor = "feet", size = { 20, 40 }, radius = 8, speed = 400 }
  local door = spawn { pos = { 300, 95 }, anchor = "feet", size = { 40, 80 } }
  expect(e:walk_to(door):wait()).to_be(true)
  trial.at_most(e:distance(door), 50)
end)

test("a walk to an entity behind a thin wall goes round the wall", function()
  trial.block(100, -60, 104, 60)
  local e, other = spawn { size = { 20, 20 }, speed = 400 }, spawn { pos = { 116, 0 }, size = { 20, 20 } }
  expect(e:walk_to(other):wait()).to_be(true)
  expect(e:sees(other)).to_be(true)
end)

test("a walker finds its way in a layer that drifts", function()
  local layer = trial.walls({ "#", "#", "#" }, { pos = { 100, -48 } })
  layer:move_by({ 0, 100 }, { speed = 10 })
  local e = spawn { radius = 8, size = { 10, 10 } }
  expect(trial.watch(e:walk_to { 250, 0 }, 6, function()
    expect(e:overlaps(layer)).to_be(false)
  end)).to_be "done"
end)

test("a walker keeps its pace with a walk in every tick", function()
  obstacles.tiles()
  local e = spawn { radius = 10, behavior = behavior(function(self)
    self:walk_to { 288, 0 }
  end) }
  local length = route({ 0, 0 }, { 288, 0 }, { radius = 10 }).length
  wait(length / 100 + 0.02)
  expect(e.pos).to_be_near({ 288, 0 }, 1e-6)
end)

test("a walker with a radius can walk on from where a wall stopped it", function()
  trial.block(100, -50, 200, 50)
  trial.walls({ "###" }, { pos = { 100, 200 } })
  local e = spawn { radius = 10, speed = 900 }
  for _, inside in ipairs { { 110, 0 }, { 150, 205 } } do
    e:walk_to(inside):wait()
    expect(e:walk_to({ 300, 100 }):wait()).to_be(true)
  end
end)
