local trial = require "trial"

local function recorder(log)
  return function(...)
    log[#log + 1] = { ... }
  end
end

test("emit calls every handler at once, in order, with its values", function()
  local log = {}
  on("bell", recorder(log))
  on("bell", function()
    log[#log + 1] = "second"
  end)
  emit("bell", 1, "two")
  emit "other"
  expect(log).to_equal { { 1, "two" }, "second" }
end)

test("an entity's events are its own, and its handlers get it first", function()
  local log, e, other = {}, spawn {}, spawn {}
  e:on("poke", recorder(log))
  other:emit("poke", 1)
  e:emit("poke", 2)
  expect(log).to_equal { { e, 2 } }
end)

test("cancelling a handler removes it, even while its event is being sent", function()
  local log, second = {}, nil
  local first = on("bell", function()
    log[#log + 1] = "first"
    second:cancel()
  end)
  second = on("bell", recorder(log))
  emit "bell"
  first:cancel()
  emit "bell"
  expect(log).to_equal { "first" }
end)

test("a handler added while an event is being sent hears only later ones", function()
  local log = {}
  on("bell", function()
    on("bell", recorder(log))
  end)
  emit("bell", 1)
  emit("bell", 2)
  expect(log).to_equal { { 2 } }
end)

test("each call of a handler is a task of its own", function()
  local log = {}
  on("bell", function(seconds)
    wait(seconds)
    log[#log + 1] = game.tick
  end)
  emit("bell", 1)
  emit("bell", 0.5)
  wait(1)
  expect(log).to_equal { 30, 60 }
end)

test("event ends at the next one, with its value", function()
  local e = spawn {}
  emit("bell", "early")
  after(0.5, function()
    emit("bell", "scene")
    emit("bell", "again")
    e:emit("bell", "entity")
    emit "plain"
  end)
  local own, plain = e:event "bell", event "plain"
  expect(event("bell"):wait()).to_be "scene"
  expect({ own:wait(), plain:wait(), game.tick }).to_equal { "entity", true, 30 }
end)

test("a key is pressed for a tick, down while held and released for a tick", function()
  local function state(key)
    return { input.pressed(key), input.down(key), input.released(key) }
  end
  local log = {}
  on("key", recorder(log))
  simulate.press "a"
  expect(state "a").to_equal { false, false, false }
  wait()
  expect(state "a").to_equal { true, true, false }
  wait()
  expect(state "a").to_equal { false, true, false }
  simulate.release "a"
  wait()
  expect(state "a").to_equal { false, false, true }
  wait()
  expect(state "a").to_equal { false, false, false }
  expect(log).to_equal { { "a" } }
end)

test("a tap within one tick is not lost", function()
  simulate.press "space"
  simulate.release "space"
  wait()
  expect({ input.pressed "space", input.down "space", input.released "space" }).to_equal { true, false, true }
end)

test("a bound name stands for each of its keys", function()
  for _, key in ipairs { "space", "pad_south", "jump" } do
    simulate.press(key)
    wait()
    expect(input.pressed "jump").to_be(true)
    simulate.release(key)
    wait()
    expect(input.down "jump").to_be(false)
  end
end)

test("direction joins arrows and WASD, and diagonals are not longer", function()
  expect(input.direction()).to_be(vec(0, 0))
  simulate.press "right"
  simulate.press "d"
  wait()
  expect(input.direction()).to_be(vec(1, 0))
  simulate.press "w"
  wait()
  expect(input.direction()).to_be_near(vec(1, -1) / math.sqrt(2), 1e-12)
  simulate.press "left"
  wait()
  expect(input.direction()).to_be(vec(0, -1))
end)

test("a click gives its point in the world, wherever the camera is", function()
  local log = {}
  on("click", recorder(log))
  camera.pos, camera.zoom = { 1000, 1000 }, 2
  simulate.click { 1010.25, 990 }
  wait()
  expect(log).to_equal { { vec(1010.25, 990), "left" } }
  expect(input.mouse).to_be_near({ 1010.25, 990 }, 1e-9)
  expect(input.pressed "mouse_left").to_be(true)
  simulate.press "mouse_right"
  wait()
  expect(log[2][2]).to_be "right"
end)

test("the topmost entity with a handler takes a click, even at alpha 0", function()
  local log = {}
  local below, clear = spawn { pos = { 50, 50 } }, spawn { pos = { 50, 50 }, z = 1, alpha = 0 }
  spawn { pos = { 50, 50 }, z = 2 }
  on("click", recorder(log))
  below:on("click", recorder(log))
  local handler = clear:on("click", recorder(log))
  local function click(point)
    simulate.click(point)
    wait()
  end
  click { 50, 50 }
  handler:cancel()
  click { 50, 50 }
  click { 90, 50 }
  expect(log).to_equal {
    { clear, vec(50, 50), "left" },
    { below, vec(50, 50), "left" },
    { vec(90, 50), "left" },
  }
end)

test("a HUD entity is clicked at its place on the screen", function()
  local button, clicks = spawn { hud = true, pos = { 400, 300 } }, 0
  button:on("click", function()
    clicks = clicks + 1
  end)
  camera.pos = { 2000, 2000 }
  simulate.click { 2000, 2000 }
  wait()
  expect(clicks).to_be(1)
end)

test("enter and leave come once each, to both entities", function()
  local log, zone, e = {}, spawn { x = 100.5 }, spawn { speed = 60 }
  for _, name in ipairs { "enter", "leave" } do
    for _, listener in ipairs { zone, e } do
      listener:on(name, function(self, other)
        log[#log + 1] = { name, self, other, game.tick }
      end)
    end
  end
  e:move_to({ 200, 0 }):wait()
  expect(log).to_equal {
    { "enter", zone, e, 69 },
    { "enter", e, zone, 69 },
    { "leave", zone, e, 133 },
    { "leave", e, zone, 133 },
  }
end)

test("an entity that is removed leaves", function()
  local log, zone, e = {}, spawn {}, spawn {}
  zone:on("leave", recorder(log))
  trial.ticks(2)
  e:remove()
  trial.ticks(2)
  expect(log).to_equal { { zone, e } }
end)

test("the camera and the HUD never enter", function()
  local zone = spawn { pos = camera.pos }
  spawn { pos = camera.pos, hud = true }
  local entered = zone:event "enter"
  wait(0.1)
  local visitor = spawn { pos = camera.pos }
  expect(entered:wait()).to_be(visitor)
end)

test("a coin that removes itself on entering is taken once, by the first to come", function()
  local coin, takers = spawn {}, {}
  coin:on("enter", function(self, other)
    takers[#takers + 1] = other
    self:remove()
  end)
  local first = spawn {}
  spawn {}
  trial.ticks(3)
  expect(takers).to_equal { first }
end)
