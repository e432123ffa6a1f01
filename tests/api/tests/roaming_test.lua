local trial = require "trial"

local slant = math.sqrt(0.5)

local maze = {
  "##########",
  "#....#...#",
  "#.##.#.#.#",
  "#.#....#.#",
  "#...#.#..#",
  "##.#.....#",
  "##########",
}

-- The eighths of a turn that each set of directions allows.
for _, set in ipairs {
  { name = "4", directions = 4, eighths = "0246" },
  { name = "8", directions = 8, eighths = "01234567" },
  { name = "horizontal", directions = "horizontal", eighths = "04" },
  { name = "vertical", directions = "vertical", eighths = "26" },
  { name = "diagonal", directions = "diagonal", eighths = "1357" },
  { name = "a list", directions = { "vertical", "diagonal" }, eighths = "123567" },
  { name = "left out", eighths = "0246" },
} do
  test("a wanderer takes just its directions, all at one speed: " .. set.name, function()
    local e, seen = spawn { speed = 90 }, {}
    e:wander { directions = set.directions, every = 0.05 }
    trial.ticks(450, function()
      local eighth = math.floor(e.velocity:angle() / (math.pi / 4) + 0.5) % 8
      expect(e.velocity).to_be_near(vec(90, 0):rotated(eighth * math.pi / 4), 1e-6)
      expect(e.facing).to_be_near(e.velocity / 90, 1e-6)
      seen[eighth] = true
    end)
    local eighths = ""
    for eighth = 0, 7 do
      eighths = eighths .. (seen[eighth] and eighth or "")
    end
    expect(eighths).to_be(set.eighths)
  end)
end

local function ticks_between_turns(options, ticks)
  local e, gaps, last, heading = spawn {}, {}, 0, nil
  e:wander(options)
  trial.ticks(ticks, function(tick)
    if heading and e.facing:distance(heading) > 1e-6 then
      gaps[#gaps + 1], last = tick - 1 - last, tick - 1
    end
    heading = e.facing
  end)
  return gaps
end

test("a wanderer picks anew each second, unless told otherwise", function()
  expect(ticks_between_turns({ directions = "any" }, 200)).to_equal { 60, 60, 60 }
end)

test("a range of seconds is used from end to end", function()
  local gaps = ticks_between_turns({ directions = "any", every = { 0.2, 0.6 } }, 3000)
  trial.between(math.min(table.unpack(gaps)), 11, 15)
  trial.between(math.max(table.unpack(gaps)), 33, 37)
end)

trial.with_seeds(3, "wanderers pick anew at walls, and are never inside one", function()
  local layer, crowd = trial.walls(maze), {}
  for i, directions in ipairs { 4, 8, "any", "diagonal", "horizontal" } do
    crowd[i] = spawn { pos = layer:cell(2, 2), size = { 20, 20 }, speed = 300, still = 0 }
    crowd[i]:wander { directions = directions, every = 100 }
  end
  trial.ticks(600, function()
    for _, e in ipairs(crowd) do
      assert(not e:overlaps(layer), "a wanderer is inside a wall")
      trial.between(e.x, 42 - 1e-6, 278 + 1e-6)
      e.still = e.velocity:length() < 1 and e.still + 1 or 0
      trial.at_most(e.still, 2)
    end
  end)
end)

test("a wanderer stays within a slanted walk area", function()
  walk_area { { 100, 0 }, { 0, 100 }, { -100, 0 }, { 0, -100 } }
  local e, farthest = spawn { size = { 10, 10 }, speed = 400 }, 0
  e:wander { directions = "any" }
  trial.ticks(900, function()
    farthest = math.max(farthest, math.abs(e.x) + math.abs(e.y))
  end)
  trial.between(farthest, 85, 90 + 1e-4)
end)

test("every wanderer finds its way out of a corner", function()
  walk_area(trial.box(0, 0, 500, 500))
  local crowd = {}
  for i = 1, 1000 do
    crowd[i] = spawn { pos = { 16, 16 } }
    crowd[i]:wander { directions = "any", every = 100 }
  end
  wait(0.1)
  for _, e in ipairs(crowd) do
    expect(e:distance { 16, 16 }).to_be_near(10, 1e-6)
  end
end)

test("a wanderer with no room stays where it is", function()
  local layer = trial.walls { "###", "#.#", "###" }
  local e = spawn { pos = layer:cell(2, 2) }
  e:wander { directions = 8 }
  wait(1)
  expect(e.pos).to_be_near({ 48, 48 }, 1e-6)
end)

test("with eight directions a chaser turns diagonal at 22.5°, and is no faster", function()
  for quarter = 0, 3 do
    for degrees, heading in pairs { [22.4] = vec(1, 0), [22.6] = vec(slant, slant), [67.6] = vec(0, 1) } do
      local e, turn = spawn {}, quarter * math.pi / 2
      e:chase(vec(1000, 0):rotated(math.rad(degrees) + turn), { directions = 8 })
      wait()
      expect(e.velocity).to_be_near(heading:rotated(turn) * 100, 1e-6)
      e:remove()
    end
  end
end)

test("a horizontal chaser never changes y, and settles under its target", function()
  local target, e =
    spawn { pos = { 0, 200 }, motion = path.circle(100):over(2) }, spawn { y = 7, speed = 200 }
  e:chase(target, { directions = "horizontal" })
  trial.ticks(120, function()
    expect(e.y).to_be(7)
  end)
  clock.scale = 0
  wait(1)
  trial.ticks(5, function()
    expect(e.pos).to_be_near({ 100, 7 }, 1e-6)
  end)
end)

trial.at_each_rate("a chase ends exactly when it is within reach", function()
  local e = spawn {}
  local reached = task(function()
    assert(e:chase(spawn { pos = { 300, 400 } }, { within = 24.5, speed = 200 }):wait())
    return trial.moment()
  end):wait()
  expect(e.pos).to_be_near(vec(0.6, 0.8) * 475.5, 1e-6)
  expect(reached).to_be_near(475.5 / 200, 1e-6)
end)

test("a chase to within nothing goes all the way", function()
  local e = spawn {}
  expect(e:chase({ 100, 0 }, { within = 0 }):wait()).to_be(true)
  expect(e.pos).to_be_near({ 100, 0 }, 1e-6)
  expect(game.time).to_be_near(1, 1e-6)
end)

test("a trail to within nothing goes past a crumb that it stands on", function()
  local leader, e = spawn { pos = { 1, 0 } }, spawn { speed = 0 }
  e:trail(leader, { within = 0 })
  wait()
  leader.y, e.x, e.speed = 50, 1, 100
  wait(1)
  expect(e.pos).to_be_near({ 1, 50 }, 1e-6)
end)

test("a walk to within nothing of a place that is walled off is unreachable", function()
  walk_area { { 0, 0 }, { 100, 0 }, { 100, 100 }, { 0, 100 } }
  local _, reason = spawn({ pos = { 50, 50 } }):walk_to({ 200, 50 }, { within = 0 }):wait()
  expect(reason).to_be "unreachable"
end)

test("a chase that begins within reach ends at once", function()
  expect(spawn({}):chase({ 10, 0 }, { within = 24 }).reason).to_be "done"
end)

test("without within, a chaser rests on its target and goes on when that does", function()
  local target, e = spawn { pos = { 30, 40 } }, spawn {}
  local chase = e:chase(target)
  wait(1)
  expect(e.pos).to_be_near({ 30, 40 }, 1e-6)
  target.x = 500
  wait(1)
  expect(e.pos).to_be_near({ 130, 40 }, 1e-6)
  expect(chase.running).to_be(true)
end)

trial.with_seeds(3, "a chaser reaches any target with any full set of directions", function()
  for _, directions in ipairs { 4, 8, "diagonal", "any" } do
    local e, target = spawn { speed = 300 }, trial.point(-200, 200)
    expect(trial.watch(e:chase(target, { directions = directions, within = 2 }), 1.5)).to_be "done"
    trial.at_most(e:distance(target), 2 + 1e-6)
  end
end)

test("a chaser keeps its heading until it is time to aim anew", function()
  local target, e = spawn { pos = { 500, 0 } }, spawn {}
  e:chase(target, { every = 1 })
  wait(0.1)
  target.pos = { 100, 500 }
  wait(1.4)
  expect(e.pos).to_be_near({ 100, 50 }, 1e-6)
end)

test("a chaser stops at its hitbox, and goes along the wall", function()
  local wall, e = trial.block(100, -500, 120, 500), spawn {}
  e:chase({ 300, 200 }, { directions = 8 })
  trial.ticks(300, function()
    expect(e:overlaps(wall)).to_be(false)
  end)
  expect(e.pos).to_be_near({ 84, 200 }, 1e-3)
end)

test("a chaser aims anew at a wall, before its time", function()
  trial.block(100, -500, 120, 500)
  local e = spawn {}
  e:chase(spawn { pos = { 900, 300 } }, { directions = 4, every = 50 })
  wait(2)
  expect(e.pos).to_be_near({ 84, 116 }, 1e-6)
end)

test("a spread of {a, b} aims only within that ring, on all sides", function()
  local crowd, sides, nearest, farthest = {}, {}, math.huge, 0
  for i = 1, 200 do
    crowd[i] = spawn { speed = 2000 }
    crowd[i]:chase({ 500, 0 }, { spread = { 40, 60 }, every = 50 })
  end
  wait(0.5)
  for _, e in ipairs(crowd) do
    local distance = e:distance { 500, 0 }
    nearest, farthest = math.min(nearest, distance), math.max(farthest, distance)
    sides[(e.x > 500 and 1 or 2) + (e.y > 0 and 0 or 2)] = true
  end
  trial.between(nearest, 40 - 1e-6, 43)
  trial.between(farthest, 57, 60 + 1e-6)
  expect(sides).to_equal { true, true, true, true }
end)

test("a spread of one number keeps a chaser roaming that near its target", function()
  local e, travelled = spawn { speed = 300 }, 0
  e:chase({ 0, 0 }, { spread = 50 })
  trial.ticks(300, function()
    trial.at_most(e.pos:length(), 50 + 1e-6)
    travelled = travelled + e.velocity:length() * game.dt
  end)
  trial.at_least(travelled, 1000)
end)

test("a flight leads straight away, and ends beyond its distance", function()
  local e = spawn { pos = { 30, 40 } }
  expect(e:flee(spawn {}, { beyond = 200 }):wait()).to_be(true)
  expect(e.pos).to_be_near({ 120, 160 }, 1e-6)
  expect(game.tick).to_be(90)
end)

test("a flight keeps to its directions, and starts even from on top of the threat", function()
  local limited, caught = spawn { pos = { 30, -40 } }, spawn {}
  limited:flee({ 0, 0 }, { directions = 4 })
  caught:flee { 0, 0 }
  wait(1)
  expect(limited.pos).to_be_near({ 30, -140 }, 1e-6)
  expect(caught.pos:length()).to_be_near(100, 1e-6)
end)

test("a flight goes along walls into the far corner", function()
  walk_area(trial.box(0, 0, 200, 200))
  local e = spawn { pos = { 100, 60 } }
  e:flee { 20, 50 }
  wait(4)
  expect(e.pos).to_be_near({ 184, 184 }, 1e-6)
end)

for name, build in pairs {
  tiles = function()
    trial.walls({ "######", "#....#", "#....#", "#....#", "#....#", "######" }, { pos = { -32, -32 } })
  end,
  ["a walk area"] = function()
    walk_area(trial.box(0, 0, 128, 128))
  end,
} do
  for _, anchor in ipairs { "center", "feet" } do
    test(("one whom walk_to left against %s does not get through: %s"):format(name, anchor), function()
      build()
      local e = spawn { pos = { 64, 64 }, speed = 600, anchor = anchor, radius = name == "tiles" and 18 or 0 }
      e.size = { 40, 40 }
      for _, way in ipairs { vec(1, 0), vec(0, 1), vec(-1, 0), vec(0, -1) } do
        e.pos = { 64, 64 }
        e:walk_to(e.pos + way * 64):wait()
        local place = e.pos
        expect({ e:push(way * 100, { duration = 0.1 }):wait() }).to_equal { false, "blocked" }
        race(e:chase(place + way * 100), 0.2)
        trial.at_most((e.pos - place):dot(way), anchor == "feet" and 18.001 or 1e-3)
        expect(e:push(way * -50, { duration = 0.1 }):wait()).to_be(true)
      end
    end)
  end
end
