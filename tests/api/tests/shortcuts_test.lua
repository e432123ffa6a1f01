-- Each fast path and cache gives the same result as the code that it replaces.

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
for seed = 1, 12 do
  test(
    "movers go the same way with and without the tiles kept round them, " .. seed,
    { seed = seed },
    function()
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
    end
  )
end

test("a body that has long stood on still tiles is carried in the tick in which they move", function()
  local layer = tiles { pos = { 0, 100 }, rows = { "########" }, legend = { ["#"] = { solid = true } } }
  local body = spawn { pos = { 100, 80 }, size = 16, gravity = 900 }
  wait(1)
  layer:move_by({ 60, 0 }, { speed = 60 })
  wait()
  expect(body.x).to_be_near(101)
end)

for seed = 1, 6 do
  test("a crowd that all listen hears of just those that overlap, " .. seed, { seed = seed }, function()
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
end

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

for seed = 1, 8 do
  test("those that stroll or are cornered heed each change, " .. seed, { seed = seed }, function()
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
end
