local effects = require "retake.effects"
local trial = require "trial"

for _, speed in ipairs { 0.5, 1, 40 } do
  trial.at_each_rate("no frame is skipped at a speed of " .. speed, function()
    local hero = spawn { sprite = "sword.json" }
    local frames = trial.heard(hero, "frame")
    hero:animate("cut", { speed = speed }):wait()
    expect(frames).to_equal { { "cut_right", 1 }, { "cut_right", 2 }, { "cut_right", 3 }, { "cut_right", 4 } }
    expect(trial.moment()).to_be_near(0.26 / speed, 1e-6)
  end)
end

test("places count in the order of playing, in every loop", function()
  local hero, places = spawn { sprite = "sword.json" }, {}
  hero:animate("back", { loop = "pingpong", speed = 50 })
  for index = 1, 7 do
    places[index] = select(2, hero:event("frame"):wait())
  end
  expect(places).to_equal { 1, 2, 3, 2, 1, 2, 3 }
end)

test("an animation that a handler replaces sends no more frames", function()
  local hero = spawn { sprite = "sword.json" }
  local frames, cut = trial.heard(hero, "frame"), hero:animate("cut", { speed = 100 })
  hero:on("frame", function(_, _, place)
    if place == 2 then
      cut:cancel()
    end
  end)
  wait(0.1)
  expect(#frames).to_be(2)
end)

test("get_animation gives the tag and the place", function()
  local hero = spawn { sprite = "sword.json" }
  expect({ hero:get_animation() }).to_equal { "idle", 1 }
  hero:animate "cut"
  wait(7 / 60)
  expect({ hero:get_animation() }).to_equal { "cut_right", 2 }
  expect(spawn({}):get_animation()).to_be(nil)
end)

test("a slice has its box only in its frames, mirrored and scaled with the sprite", function()
  local hero = spawn { pos = { 100, 100 }, sprite = "sword.json", scale = 2, facing = "left" }
  local blade, enemy = hero:get_slice "blade", spawn { pos = { 40, 88 }, size = 4 }
  local entered = trial.heard(enemy, "enter")
  expect({ hero:get_slice "blade" == blade, blade.visible, blade:overlaps(enemy) }).to_equal {
    true,
    false,
    false,
  }
  for count = 1, 2 do
    local cut = hero:animate "cut"
    wait(7 / 60)
    expect({ blade.world_pos, blade.size, blade:overlaps(enemy) }).to_equal { vec(62, 88), vec(30, 8), true }
    cut:wait()
    expect({ blade:overlaps(enemy), #entered }).to_equal { false, count }
  end
  expect(function()
    hero:get_slice "blaed"
  end).to_fail_with 'has no slice "blaed"'
end)

test("a slice is in place when the frame's handler runs", function()
  local hero, overlapped = spawn { sprite = "sword.json" }, nil
  local blade, enemy = hero:get_slice "blade", spawn { pos = { 30, -6 }, size = 2 }
  hero:on("frame", function(_, _, place)
    overlapped = overlapped or place == 2 and blade:overlaps(enemy)
  end)
  hero:animate("cut"):wait()
  expect(overlapped).to_be(true)
end)

test("a squash changes no hitbox", function()
  local hero, other = spawn { size = 10 }, spawn { x = 15, size = 10 }
  local squash = hero:start_squash { 5, 1 }
  wait()
  expect({ hero:overlaps(other), hero.size, hero.scale, squash:wait() }).to_equal {
    false,
    vec(10, 10),
    1,
    true,
  }
end)

test("effects are no entities, and use no random numbers", function()
  local hero = spawn { vx = 50 }
  math.randomseed(1)
  local expected = math.random()
  math.randomseed(1)
  effects.burst { pos = hero, count = 100, color = { "red", { 0, 1, 0 } }, sprite = "dot.png", gravity = 90 }
  local stream, trail = effects.stream(hero, { color = { 1, 0, 0 } }), effects.afterimage(hero)
  wait(0.5)
  expect({ #all(), math.random() }).to_equal { 1, expected }
  hero:remove()
  expect({ stream.reason, trail.reason, effects.stream(hero).reason }).to_equal {
    "removed",
    "removed",
    "removed",
  }
  expect(function()
    effects.burst({ pos = { 0, 0 }, count = 1e9 })
  end).to_fail_with "at most 100000"
end)

test("a named stream goes on by name, and is apart from the others", function()
  math.randomseed(1)
  local expected = math.random()
  math.randomseed(1)
  local first, second, other = game.random "loot"(), game.random "loot"(), game.random "boss"()
  expect({ first ~= second, first ~= other, math.random() }).to_equal { true, true, expected }
  trial.between(game.random "loot"(3, 5), 3, 5)
end)

test("a facing that a script sets wins over the body's, for that tick", function()
  local guard = spawn { vx = -200 }
  wait()
  guard.facing = "right"
  wait()
  expect(guard.facing).to_be(vec(1, 0))
  wait()
  expect(guard.facing).to_be(vec(-1, 0))
end)

test("an entity that is a <close> value goes with its state", function()
  local function attack(self)
    local _ <close> = spawn { name = "box", parent = self }
    wait(10)
  end
  local hero =
    spawn { behavior = behavior { initial = "attack", states = { attack = attack, idle = function() end } } }
  expect(find "box" ~= nil).to_be(true)
  hero.state = "idle"
  expect(find "box").to_be(nil)
end)

test("a loop that races two events gets each in order", function()
  local heard = {}
  task(function()
    while true do
      heard[#heard + 1] = select(2, race(event "a", event "b", 5))
    end
  end)
  for index, name in ipairs { "a", "b", "b", "c", "a" } do
    emit(name, index)
  end
  wait()
  expect(heard).to_equal { 1, 2, 3, 5 }
end)

test("two tasks that pass an event back and forth do not hang the game", function()
  local passes = 0
  for _ = 1, 2 do
    task(function()
      while true do
        event("ball"):wait()
        passes = passes + 1
        emit "ball"
      end
    end)
  end
  emit "ball"
  wait()
  -- Each task wakes at most 10,000 times in each of the two ticks.
  trial.between(passes, 2, 40010)
end)

test("a task that waits for something else in between gets no earlier event", function()
  local heard = 0
  task(function()
    while true do
      event("a"):wait()
      heard = heard + 1
      wait()
    end
  end)
  emit "a"
  emit "a"
  wait(0.2)
  expect(heard).to_be(1)
end)

test("the camera opens on its target, inside its bounds", function()
  camera:track(spawn { pos = { 3000, 10 } }, { lag = 1, bounds = { 0, 0, 9000, 9000 } })
  expect(camera.pos).to_be(vec(3000, 300))
end)

test("the camera leads, rests in its dead zone, and tracks the middle of a list", function()
  local a, b = spawn { pos = { 0, 0 } }, spawn { pos = { 100, 50 } }
  camera:track({ a, b }, { dead_zone = { 40, 20 } })
  wait()
  b.pos = { 130, 90 }
  wait()
  expect(camera.pos).to_be(vec(50, 35))
  b:remove()
  camera:snap_to_target()
  expect(camera.pos).to_be(vec(0, 0))
  a.vx = 60
  camera:track(a, { lead = 0.5 })
  wait(1)
  game.freeze(1)
  wait(0.5)
  expect(camera.x).to_be_near(90, 1e-6)
end)

test("the camera glides back into its bounds after a cutscene, and then stays inside them", function()
  camera:track(spawn { pos = { 100, 300 } }, { lag = 0.2, bounds = { 0, 0, 2000, 600 } })
  play(function()
    camera:move_to({ -600, 300 }, { duration = 0.1 }):wait()
  end):wait()
  local last = camera.x
  trial.ticks(200, function()
    trial.between(camera.x - last, 0, 1000 / 12)
    last = camera.x
  end)
  camera.zoom = 0.8
  wait()
  expect(camera.x).to_be(500)
end)

trial.with_seeds(10, "overlapping cutscenes hand the camera back, and the latest keeps it", function()
  local hero, latest, playing = spawn { x = 1000 }, nil, {}
  camera:track(hero)
  for index = 1, 4 do
    local thing, seconds = spawn { x = index }, trial.number(0.1, 1)
    playing[index] = play(function()
      latest = thing
      camera:track(thing)
      wait(seconds)
    end)
    trial.ticks(math.random(20), function()
      expect(not playing[index].running or camera.x == latest.x).to_be(true)
    end)
  end
  wait(table.unpack(playing))
  wait()
  expect(camera.x).to_be(1000)
end)

test("naming the same music with a volume sets it", function()
  local music = game.music("beep.wav", { volume = 0.5 })
  game.music "beep.wav"
  expect(music.volume).to_be(0.5)
  game.music("beep.wav", { volume = 0.25 })
  expect(music.volume).to_be(0.25)
end)
