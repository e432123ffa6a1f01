-- Seeded worlds, in which only what must always hold is checked.
local trial = require "trial"

local function cave(share, fields)
  local rows = { ("#"):rep(14) }
  for row = 2, 13 do
    rows[row] = "#"
      .. ("."):rep(12):gsub(".", function()
        return math.random() < share and "#" or "."
      end)
      .. "#"
  end
  rows[14] = rows[1]
  return trial.walls(rows, fields)
end

local function free_cell(layer)
  while true do
    local column, row = math.random(2, 13), math.random(2, 13)
    if layer:get(column, row) ~= "#" then
      return layer:cell(column, row)
    end
  end
end

local function is_inside(layer, e)
  local column, row = layer:cell_at(e)
  return column ~= nil and math.min(column, row) > 1 and math.max(column, row) < 14
end

local function pick(list)
  return list[math.random(#list)]
end

trial.with_seeds(8, "runners and jumpers in a moving cave are never in a wall, nor crushed", function()
  local motion = path.ellipse(trial.number(0, 80), trial.number(0, 80)):over(trial.number(1, 3))
  local layer, bodies = cave(0.25, { motion = math.random(4) > 1 and motion or nil }), {}
  for i = 1, 8 do
    bodies[i] = spawn { pos = free_cell(layer), size = trial.point(6, 30), gravity = 1500 }
    bodies[i]:on("crushed", function()
      error "a body was crushed with room to spare"
    end)
  end
  trial.ticks(500, function()
    for _, e in ipairs(bodies) do
      assert(not e:overlaps(layer) and is_inside(layer, e), "a body is in a wall")
      e.vx = math.random(15) == 1 and trial.number(-400, 400) or e.vx
      e.vy = e.ground and math.random(15) == 1 and -600 or e.vy
    end
  end)
end)

trial.with_seeds(4, "bodies stay within a spinning drum", function()
  local layer, bodies = cave(0, { anchor = "center", motion = spin(trial.number(8, 20)) }), {}
  for i = 1, 6 do
    bodies[i] = spawn { pos = free_cell(layer) * 0.8, size = trial.point(6, 30), gravity = 1500 }
    bodies[i]:on("crushed", function()
      error "a body was crushed with room to spare"
    end)
  end
  trial.ticks(900, function()
    for _, e in ipairs(bodies) do
      assert(is_inside(layer, e), "a body is in a wall")
    end
  end)
end)

trial.with_seeds(4, "no mix of moves that respect walls takes anyone into a wall or a neighbour", function()
  local layer, crowd = cave(0.15, { angle = pick { 0, 0.4 } }), {}
  while #crowd < 8 do
    local e = spawn { pos = free_cell(layer), size = { 14, 14 }, solid = true, speed = trial.number(50, 400) }
    e.tags = { "roamer" }
    if #e:touching "roamer" == 0 then
      crowd[#crowd + 1] = e
    else
      e:remove()
    end
  end
  every(0.05, function()
    local e, other, directions = pick(crowd), pick(crowd), pick { 4, 8, "any" }
    pick({ e.chase, e.flee })(e, other, { directions = directions, every = pick { 0, 0.3 } })
    after(0.02, function()
      pick(crowd):wander { directions = directions }
    end)
    after(0.03, function()
      pick(crowd):push(trial.point(-90, 90), { duration = 0.1 })
    end)
  end)
  trial.ticks(600, function()
    for _, e in ipairs(crowd) do
      assert(not e:overlaps(layer) and is_inside(layer, e), "a roamer is in a wall")
      assert(#e:touching "roamer" == 0, "two roamers overlap")
    end
  end)
end)

trial.with_seeds(4, "walking and roaming in turn never leads out of a cave", function()
  local layer, crowd = cave(0.1), {}
  local restless = behavior(function(self)
    race(self:walk_to(trial.point(-50, 500)), 1)
    race(self:wander { directions = pick { 4, 8, "any" }, every = 0.1 }, 0.5)
  end)
  for i = 1, 10 do
    crowd[i] = spawn { pos = free_cell(layer), size = { 24, 24 }, speed = 400, behavior = restless }
  end
  trial.ticks(600, function()
    for _, e in ipairs(crowd) do
      trial.between(math.min(e.x, e.y), 32 - 1e-3, 416 + 1e-3)
      trial.between(math.max(e.x, e.y), 32 - 1e-3, 416 + 1e-3)
    end
  end)
end)

trial.with_seeds(6, "in a cave full of solid walkers every walk arrives, unless its way is shut", function()
  local layer, walks = cave(0.15), {}
  for i = 1, 10 do
    local e =
      spawn { pos = free_cell(layer) + trial.point(-6, 6), size = { 12, 12 }, radius = 6, solid = true }
    local goal = free_cell(layer) + trial.point(-6, 6)
    walks[i] = { e = e, goal = goal, action = e:walk_to(goal) }
  end
  for _, walk in ipairs(walks) do
    if trial.watch(walk.action, 30) == "done" then
      expect(walk.e.pos).to_be_near(walk.goal, 1e-6)
    else
      expect(select(2, route(walk.e, walk.goal, { radius = 6 }))).to_be(false)
    end
  end
end)

trial.with_seeds(6, "among slanted walls of any kind a route arrives, and keeps its radius", function()
  local discs, holes, radius = {}, {}, pick { 0, 3, 9 }
  for cell = 0, 8 do
    local centre, size, angle =
      vec(cell % 3, cell // 3) * 120 + trial.point(50, 70), trial.number(20, 55), math.random()
    discs[#discs + 1] = { centre = centre, half = size / 2, angle = angle }
    local kind = math.random(3)
    if kind == 1 then
      local hole = {}
      for corner = 1, 4 do
        hole[corner] = centre + (vec(size, size) / 2):rotated(angle + corner * math.pi / 2)
      end
      holes[#holes + 1] = hole
    elseif kind == 2 then
      trial.walls({ "##", "##" }, { pos = centre, tile = size / 2, angle = angle, anchor = "center" })
    else
      spawn { pos = centre, size = { size, size }, angle = angle, solid = true }
    end
  end
  walk_area(trial.box(-50, -50, 410, 410), table.unpack(holes))
  for _ = 1, 5 do
    local way, reaches = route(
      { -20, trial.number(0, 360) },
      { 380, trial.number(0, 360) },
      { radius = radius }
    )
    expect(reaches).to_be(true)
    for distance = 0, way.length, 3 do
      for _, disc in ipairs(discs) do
        local point, half = (way:at_distance(distance) - disc.centre):rotated(-disc.angle), disc.half - 0.01
        trial.at_least(trial.distance_to_box(point, -half, -half, half, half), radius + 1e-3)
      end
    end
  end
end)
