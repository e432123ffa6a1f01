local trial = require "trial"

local function three_layers(options)
  options.layers = { "dot.png", "dot.png", "dot.png" }
  return parallax(options)
end

test("with speed 100 and falloff 1, three layers move at 100, 50 and 25", function()
  local sky = three_layers { speed = 100, falloff = 1 }
  wait(1)
  for i, speed in ipairs { 100, 50, 25 } do
    expect(sky.layers[i].speed).to_be(speed)
    expect(sky.layers[i].offset).to_be_near({ -speed, 0 }, 1e-6)
  end
end)

test("a parallax has the documented defaults", function()
  local sky = three_layers {}
  expect({ sky.direction, sky.speed, sky.z }).to_equal { "left", 100, -100 }
  expect(sky.layers[3].speed).to_be_near(100 / 2.25, 1e-9)
end)

test("direction and speed change without a jump", function()
  local sky, offset = three_layers {}, vec(0, 0)
  for name, way in pairs { left = vec(-1, 0), right = vec(1, 0), up = vec(0, -1), down = vec(0, 1) } do
    sky.direction, sky.speed = name, sky.speed + 30
    expect(sky.layers[1].offset).to_be_near(offset, 1e-6)
    wait(0.5)
    offset = offset + way * sky.speed / 2
    expect(sky.layers[1].offset).to_be_near(offset, 1e-6)
  end
end)

test("a layer may be an entity or have its own speed, and follows the clock", function()
  local sky = parallax { layers = { spawn {}, { image = "dot.png", speed = 7, y = 100, camera = 0 } } }
  clock.scale = -2
  wait(1)
  expect(sky.layers[2].offset).to_be_near({ 14, 0 }, 1e-6)
  clock.time = 3600
  expect(sky.layers[1].offset).to_be_near({ -360000, 0 }, 1e-6)
end)

test("a sprite gives its size, unless the entity has its own", function()
  expect(spawn({ sprite = "dot.png" }).size).to_be(vec(6, 4))
  expect(spawn({ sprite = "hero.json" }).size).to_be(vec(2, 4))
  expect(spawn({ sprite = "hero.json", size = { 9, 9 } }).size).to_be(vec(9, 9))
end)

-- The frame shown in the middle of each of the next tenths of a second.
local function frames(e, count)
  local shown = {}
  for i = 1, count do
    wait(0.05)
    shown[i] = e.frame
    wait(0.05)
  end
  return shown
end

for tag, expected in pairs {
  forward = { 5, 6, 6, 7, 5, 6 },
  reverse = { 7, 6, 6, 5, 7, 6 },
  pingpong = { 5, 6, 6, 7, 6, 6, 5, 6 },
  pingpong_reverse = { 7, 6, 6, 5, 6, 6, 7, 6 },
} do
  test("a tag plays " .. tag .. ", each frame for its duration", function()
    local e = spawn { sprite = "hero.json" }
    e:animate(tag, { loop = "repeat" })
    expect(frames(e, #expected)).to_equal(expected)
  end)
end

test("animate plays once, and then the sprite is idle again", function()
  local e = spawn { sprite = "hero.json" }
  expect(e:animate("forward"):wait()).to_be(true)
  expect(game.tick).to_be(24)
  wait()
  expect(e.frame).to_be(1)
end)

test("a later animation interrupts, and a misspelt tag names the nearest", function()
  local e = spawn { sprite = "hero.json" }
  local first = e:animate "forward"
  wait()
  e:animate "reverse"
  expect({ first.reason, e.frame }).to_equal { "interrupted", 7 }
  expect(function()
    e:animate "forwrad"
  end).to_fail_with '"forward"'
end)

test("idle and walk tags play by movement and facing, however they are spelt", function()
  local e = spawn { sprite = "hero.json" }
  expect(e.frame).to_be(1)
  for _, leg in ipairs { { { 20, 0 }, 2, 1 }, { { -20, 0 }, 3, 1 }, { { 0, -20 }, 2, 4 } } do
    e:move_by(leg[1])
    wait(0.1)
    expect(e.frame).to_be(leg[2])
    wait(0.2)
    expect(e.frame).to_be(leg[3])
  end
end)

test("a sound lasts as long as its file, or loops until it is cancelled", function()
  local music = sound("beep.wav", { loop = true, volume = 0.5 })
  expect(sound("beep.wav"):wait()).to_be(true)
  expect(game.tick).to_be(6)
  wait(1)
  expect(music.running).to_be(true)
  music:cancel()
  expect(music.reason).to_be "cancelled"
end)

for _, file in ipairs { "room.tmx", "room.tmj" } do
  test(file .. " gives its size, layers, objects and paths", function()
    local map = load_map(file)
    expect({ map.size, map.tile }).to_equal { vec(64, 48), vec(16, 16) }
    expect(map.layers.floor:cell(2, 3)).to_be(vec(24, 40))
    expect(map.objects.post).to_be(find "post")
    expect(map.paths.beat.length).to_be(70)
    expect(map.paths.beat:at(1)).to_be(vec(130, 140))
    expect(map.paths.yard.length).to_be(120)
    expect(map.paths.pond.length).to_be_near(20 * math.pi, 1e-4)
    expect(map.paths.pond:at(0)).to_be_near({ 320, 310 }, 1e-4)
  end)

  test(file .. " turns classes into tags, and properties into fields", function()
    local map = load_map(file)
    local guard = map.objects.guard
    expect(all "enemy").to_equal { guard }
    expect({ guard.hp, guard.speed, guard.motto, guard.brave }).to_equal { 3, 50.5, "Halt", true }
    expect(guard.home).to_be(map.objects.post)
    expect(guard.beat.length).to_be(70)
  end)

  test(file .. " starts a patrol once the whole map is there", function()
    local guard = load_map(file).objects.guard
    wait(1)
    expect(guard.saw_post).to_be(true)
    expect(guard.pos).to_be_near({ 130, 120.5 }, 1e-6)
  end)

  test(file .. " makes a tile, a layer and an object solid", function()
    local map = load_map(file)
    local function lands_at(x)
      local e = spawn { pos = { x, -20 }, size = { 4, 4 }, anchor = "feet", gravity = 2000 }
      trial.ticks(30)
      return { math.floor(e.y + 0.5), e.ground }
    end
    expect(lands_at(8)).to_equal { 32, map.layers.floor }
    expect(lands_at(56)).to_equal { 16, map.layers.props }
    expect(lands_at(210)).to_equal { 50, map.objects.post }
  end)
end
