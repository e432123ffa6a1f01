-- Each fast path and cache gives the same result as the code that it replaces.

local trial = require "trial"

local random = math.random

---A room with blocks and one-way platforms.
local function room()
  local rows = {}
  for row = 1, 14 do
    local cells = {}
    for column = 1, 20 do
      local is_edge = row == 1 or row == 14 or column == 1 or column == 20
      cells[column] = is_edge and "#" or ({ "#", "#", "-" })[random(20)] or "."
    end
    rows[row] = table.concat(cells)
  end
  return tiles { rows = rows, legend = { ["#"] = { solid = true }, ["-"] = { solid = "top" }, ["."] = {} } }
end

-- One that ignores some tag is not served from the tiles that are kept round each mover.
trial.with_seeds(12, "movers go the same way with and without the tiles kept round them", function()
  local layer, twins = room(), {}
  for place = 1, 24 do
    local fields =
      { pos = { random(48, 590), random(48, 400) }, size = random(4, 30), speed = random(30, 900) }
    local target, bounce = { random(640), random(448) }, random(0, 1) * 0.8
    if place % 2 == 0 then
      fields.gravity, fields.vx = random(0, 2) * 600, random(-400, 400)
    end
    twins[place] = {}
    for side = 1, 2 do
      fields.ignores = side == 2 and "nothing" or nil
      local mover = spawn(fields)
      if place % 2 == 0 then
        mover:set_physics { bounce = bounce, step = 4 }
      else
        mover[place % 4 == 1 and "flee" or "chase"](mover, target)
      end
      twins[place][side] = mover
    end
  end
  local crate
  for tick = 1, 240 do
    if tick % 7 == 0 then
      layer:set(random(2, 19), random(2, 13), random(2) == 1 and "#" or ".")
    elseif tick % 50 == 0 then
      layer.pos = layer.pos + { random(-3, 3), random(-3, 3) }
    elseif tick == 90 then
      crate = spawn { pos = { 300, 200 }, size = { 200, 20 }, solid = true }
      crate:move_by { 0, 150 }
    elseif tick == 170 then
      crate:remove()
    end
    wait()
    for _, pair in ipairs(twins) do
      assert(pair[1].x == pair[2].x and pair[1].y == pair[2].y, "apart in tick " .. tick)
    end
  end
end)

test("a body that has long stood on still tiles is carried in the tick in which they move", function()
  local layer = tiles { pos = { 0, 100 }, rows = { "########" }, legend = { ["#"] = { solid = true } } }
  local body = spawn { pos = { 100, 80 }, size = 16, gravity = 900 }
  wait(1)
  layer:move_by({ 60, 0 }, { speed = 60 })
  wait()
  expect(body.x).to_be_near(101)
end)

trial.with_seeds(6, "a crowd that all listen hears of just those that overlap", function()
  local crowd = {}
  for place = 1, 60 do
    local one = spawn {
      pos = { random(300), random(300) },
      size = random(4, 60),
      angle = math.max(random(-3, 1), 0),
      met = {},
    }
    one:wander { speed = 60 }
    one:on("enter", function(self, other)
      self.met[other] = true
    end)
    one:on("leave", function(self, other)
      self.met[other] = nil
    end)
    crowd[place] = one
  end
  for _ = 1, 10 do
    wait(0.2)
    for _, one in ipairs(crowd) do
      for _, other in ipairs(crowd) do
        assert(one == other or (one.met[other] or false) == one:overlaps(other))
      end
    end
  end
end)

test("next gives the first key of a large table, however it is changed between the calls", function()
  local set = {}
  for _ = 1, 300 do
    set["key " .. random(1000)] = true
  end
  for turn = 1, 400 do
    local first
    for key in pairs(set) do
      first = first or key
    end
    expect((next(set))).to_be(first)
    set[first] = nil
    if turn % 40 == 0 or turn > 200 then
      set["key " .. random(1000)] = true
    elseif turn % 33 == 0 then
      set[first] = true
    end
  end
end)

test("children that are removed in any order leave the others with their parent", function()
  local parent, children = spawn {}, {}
  for place = 1, 50 do
    children[place] = spawn { parent = parent, x = place, tags = "child" }
  end
  for _ = 1, 30 do
    table.remove(children, random(#children)):remove()
  end
  parent.y = 7
  for _, child in ipairs(children) do
    expect(child.world_pos).to_be { child.x, 7 }
  end
  parent:remove()
  expect(#all "child").to_be(0)
end)

test("the remainder of a float is Lua's own", function()
  local cases = {
    { 2.5, 4, 2.5 },
    { 4.0, 4, 0 },
    { -1.5, 4, 2.5 },
    { 1.5, -4, -2.5 },
    { 9.5, 4, 1.5 },
    { 3, math.huge, 3 },
  }
  for _, case in ipairs(cases) do
    expect(case[1] % case[2]).to_be(case[3])
  end
end)

---Each is changed in the same way as its twin, now and then.
local changes = {
  function(mover, share)
    mover.speed = 30 + share * 600
  end,
  function(mover, share)
    mover.size = 4 + share * 26
  end,
  function(mover, share)
    mover.x = mover.x + share * 20 - 10
  end,
  function(mover, share)
    mover.facing = vec(1, 0):rotated(share * 6)
  end,
  function(mover, share)
    if mover.gravity ~= 0 then
      mover.vx, mover.vy = share * 100 - 50, share > 0.8 and -200 or mover.vy
    end
  end,
}

trial.with_seeds(8, "those that stroll or are cornered heed each change", function()
  local layer, twins, target = room(), {}, spawn { pos = { 320, 224 } }
  for place = 1, 24 do
    local fields = { pos = { random(48, 590), random(48, 400) }, size = 12, speed = 300, walls = 0 }
    local friction, directions = random(0, 1) * 20, ({ "any", 4, 8 })[random(3)]
    if place % 2 == 0 then
      fields.gravity, fields.vx = random(4) == 1 and -900 or 900, random(-40, 40)
    end
    twins[place] = {}
    for side = 1, 2 do
      fields.ignores = side == 2 and "nothing" or nil
      local mover = spawn(fields)
      mover:on("wall", function(self)
        self.walls = self.walls + 1
      end)
      if place % 2 == 0 then
        mover:set_physics { friction = friction }
      else
        mover[place % 4 == 1 and "flee" or "chase"](mover, target, { directions = directions })
      end
      twins[place][side] = mover
    end
  end
  for tick = 1, 600 do
    local change, share = changes[random(#changes)], random()
    for _, mover in ipairs(twins[random(#twins)]) do
      change(mover, share)
    end
    if tick % 100 == 0 then
      target.pos = { random(640), random(448) }
    elseif tick % 20 == 0 then
      local near = twins[random(#twins)][1]
      local column, row = near.x // 32 + random(0, 2), near.y // 32 + random(0, 2)
      if column > 1 and column < 20 and row > 1 and row < 14 then
        layer:set(column, row, ".")
      end
    elseif tick % 130 == 0 then
      game.speed = random(1, 4) / 2
    end
    wait()
    for _, pair in ipairs(twins) do
      for _, field in ipairs { "pos", "vx", "vy", "facing", "ground", "walls" } do
        assert(pair[1][field] == pair[2][field], field .. " differs in tick " .. tick)
      end
    end
  end
end)

---Each changes one of the things that a listener may overlap, or the listener itself.
local overlap_changes = {
  function(one)
    one.pos = { random(300), random(300) }
  end,
  function(one)
    one.pos = one.pos + { random(-6, 6), random(-6, 6) }
  end,
  function(one)
    one.size = random(4, 90)
  end,
  function(one)
    one.angle = random(0, 2) * 0.4
  end,
  function(one)
    one.scale = random(1, 4) / 2
  end,
  function(one)
    one.shape = random(2) == 1 and "circle" or "rect"
  end,
  function(one)
    one:move_by({ random(-40, 40), random(-40, 40) }, { speed = 50 })
  end,
}

trial.with_seeds(10, "listeners among few movers hear of just those that overlap", function()
  local layer =
    tiles { rows = { "#.#.#.", ".#.#.#", "#.#.#.", ".#.#.#" }, legend = { ["#"] = { solid = true } } }
  local function listener(parent)
    local one = spawn { parent = parent, pos = { random(300), random(300) }, size = random(4, 60), met = {} }
    one:on("enter", function(self, other)
      self.met[other] = true
    end)
    one:on("leave", function(self, other)
      self.met[other] = nil
    end)
    return one
  end
  local crowd, raft = {}, spawn { pos = { 10, 10 } }
  for place = 1, 24 do
    crowd[place] = listener(place % 8 == 0 and raft or nil)
  end
  for round = 1, 150 do
    local place = random(#crowd)
    if round % 10 == 0 then
      crowd[place]:remove()
      crowd[place] = listener()
    elseif round % 7 == 0 then
      layer:set(random(6), random(4), random(2) == 1 and "#" or ".")
    elseif round % 11 == 0 then
      raft.pos = { random(-30, 30), random(-30, 30) }
    else
      overlap_changes[random(#overlap_changes)](crowd[place])
    end
    -- One that jumps across another is met for a tick.
    wait()
    wait()
    for _, one in ipairs(crowd) do
      assert((one.met[layer] or false) == one:overlaps(layer), "the tiles, in round " .. round)
      for _, other in ipairs(crowd) do
        assert(one == other or (one.met[other] or false) == one:overlaps(other), "in round " .. round)
      end
    end
  end
end)

trial.with_seeds(6, "an avoiding walker heeds each wall that comes or moves beside it", function()
  local walkers = {}
  for place = 1, 12 do
    walkers[place] = spawn { pos = { place * 24, 0 }, radius = 8, speed = 60 }
    walkers[place]:walk_to({ 300 - place * 24, 200 }, { avoid = true })
  end
  local crate = spawn { pos = { -500, 0 }, size = 16, solid = true }
  local function gap(walker)
    local offset = walker.pos - crate.pos
    return vec(math.max(math.abs(offset.x) - 8, 0), math.max(math.abs(offset.y) - 8, 0)):length() - 8
  end
  for tick = 1, 400 do
    if tick % 20 == 0 then
      local near = walkers[random(#walkers)]
      crate.pos = near.pos + near.facing * 21
    end
    local before = {}
    for place, walker in ipairs(walkers) do
      before[place] = gap(walker)
    end
    wait()
    for place, walker in ipairs(walkers) do
      assert(before[place] < 0 or gap(walker) > -1e-3, "into the crate in tick " .. tick)
    end
  end
end)

test("tasks that only wait for their moves each get their own move's end", function()
  local ends = {}
  for place = 1, 3 do
    local mover = spawn { speed = 60 }
    task(function()
      local is_done, reason = mover:move_by({ 60 * place, 0 }):wait()
      ends[place] = { is_done, reason, math.floor(game.time + 0.5) }
    end)
    if place == 2 then
      mover:move_by { 0, 1 }
    end
  end
  local kept = spawn({ speed = 60 }):move_by { 30, 0 }
  wait(4)
  expect(ends[1][1] and ends[1][3]).to_be(1)
  expect(ends[2]).to_equal { false, "interrupted", 0 }
  expect(ends[3][1] and ends[3][3]).to_be(3)
  expect((kept:wait())).to_be(true)
end)

test("conditions are polled in order, and each sees what the tasks before it have done", function()
  local turn, order = 0, {}
  for place, wanted in ipairs { 1, 2, 9, 3, 1 } do
    task(function()
      wait(function()
        return turn == wanted
      end)
      turn = turn + 1
      order[#order + 1] = place
    end)
  end
  turn = 1
  wait()
  wait()
  expect(order).to_equal { 1, 2, 4 }
end)
