-- What the spatial index answers is what asking each entity in turn gives, however things move.

local random = math.random

local function point()
  return { random(400), random(400) }
end

local function overshoot(t)
  return 3 * t - 1
end

local function crowd()
  local line = path.line { { 0, 0 }, { 90, 30 } }
  local motions = {
    path.circle(60):over(2),
    path.ellipse(20, 50):rotated(1):over(1) * -1.5,
    path.circle(200):over(3),
    path.pendulum(70, 1):over(2) + line:over(1),
    path.curve({ { 0, 0 }, { 70, -60 }, { 20, 50 } }):over(2, { loop = "pingpong" }),
    line:over(1, { ease = "out_elastic" }),
    line:over(1, { ease = "in_out_back" }),
    line:over(1, { ease = overshoot }),
    path.circle(10):over(1) + spin(2),
  }
  local made = {}
  for index = 1, 60 do
    made[index] = spawn {
      pos = point(),
      size = random(2, 40),
      motion = motions[random(#motions + 4)],
      parent = random(3) == 1 and made[random(index)] or nil,
      rail = random(10) == 1 and path.circle(80) or nil,
      depth = random(6) == 1,
      angle = random(0, 2),
    }
    if random(3) == 1 then
      made[index]:follow({ point(), point() }, { loop = "pingpong", speed = random(300) })
    end
  end
  return made, motions
end

local function count(list, wanted)
  local found = 0
  for _, entity in ipairs(list) do
    found = found + (wanted(entity) and 1 or 0)
  end
  return found
end

for seed = 1, 3 do
  test("near and touching miss nothing that moves, turns or grows, seed " .. seed, function()
    math.randomseed(seed)
    depth { { y = 0, scale = 0.5 }, { y = 400, scale = 2 } }
    local made, motions = crowd()
    local changes = {
      angle = random(6),
      scale = 2,
      size = 70,
      x = 200,
      depth = true,
      anchor = "feet",
      motion = motions[1],
      parent = false,
    }
    for index = 1, 300 do
      spawn { pos = { 1e5, 100 * index } }
    end
    local met = 0
    for round = 1, 40 do
      -- The index files in another way once it is asked often for its size, until it has had two quiet seconds.
      local asks = (round == 10 or round == 11 or round == 38) and #made or 8
      for field, value in pairs(changes) do
        for _ = 1, asks do
          local one = made[random(#made)]
          local touching = #one:touching()
          met = met + touching
          expect(touching).to_be(count(made, function(other)
            return one:overlaps(other)
          end))
          expect(near(one, 0)[1]:distance(one)).to_be(0)
        end
        if random(4) == 1 then
          made[random(#made)][field] = value
        end
        clock.time = clock.time + (random(20) == 1 and random() or 0)
        wait()
      end
    end
    assert(met > 1000, "the crowd hardly touched")
  end)
end
