local trial = require "trial"

local one, two, three = input.player(1), input.player(2), input.player(3)

test("a pad is heard by its own player and by input", function()
  simulate.press("pad_south", { pad = 3 })
  wait()
  expect({ one.down "jump", two.down "jump", three.pressed "jump", input.pressed "jump" }).to_equal {
    false,
    false,
    true,
    true,
  }
  expect({ two.connected, three.connected }).to_equal { false, true }
end)

test("player 1 has the keyboard, except for the keys of another player's table", function()
  simulate.press "space"
  simulate.press "j"
  wait()
  expect({ one.down "jump", two.down "jump", three.down "jump", one.down "j" }).to_equal {
    true,
    false,
    false,
    false,
  }
  expect({ one.direction(), two.direction(), input.direction() }).to_equal { vec(0, 0), vec(-1, 0), vec(0, 0) }
  expect({ two.keys "jump", three.keys "jump" }).to_equal { { "k", "pad_south" }, { "pad_south" } }
end)

test("sticks and triggers belong to their pads", function()
  simulate.stick("left", { 0.5, 0 }, { pad = 2 })
  simulate.stick("right", { 3, 4 })
  simulate.press "pad_left_trigger"
  wait()
  expect({ two.direction(), input.direction(), one.direction() }).to_equal {
    vec(0.5, 0),
    vec(0.5, 0),
    vec(0, 0),
  }
  expect(one.aim()).to_be_near({ 0.6, 0.8 }, 1e-9)
  expect({ one.trigger "left", one.trigger "right", two.trigger "left" }).to_equal { 1, 0, 0 }
end)

test("shift means either side, and is released with the last", function()
  local keys, counter = {}, trial.key_counter "shift"
  on("key", function(key)
    keys[#keys + 1] = key
  end)
  simulate.press "left_shift"
  trial.tap "right_shift"
  trial.tap "numpad_1"
  expect({ input.down "shift", input.down "right_shift", counter.releases }).to_equal { true, false, 0 }
  simulate.release "left_shift"
  wait()
  expect(counter.releases).to_be(1)
  expect(keys).to_equal { "shift", "shift", "1" }
end)

test("bind replaces a name's keys, and nil restores them", function()
  input.bind("jump", { "x", "pad_north" })
  input.bind("new", "y")
  simulate.press "space"
  simulate.press "y"
  wait()
  expect({ input.down "jump", input.down "new", three.keys "jump" }).to_equal { false, true, { "pad_north" } }
  input.bind("jump", nil)
  input.bind("new", nil)
  expect({ input.down "jump", input.down "new" }).to_equal { true, false }
  expect(function()
    input.bind("jump", "spcae")
  end).to_fail_with 'has no key "spcae"'
end)

test("direction, dialogue and a cutscene's keys follow their bindings", function()
  local scene = cutscene(function()
    wait(1)
  end, { keys = "jump" })
  input.bind("direction_up", "i")
  input.bind("dialogue_confirm", "x")
  input.bind("jump", "z")
  local line = spawn({}):say("Hello", { duration = false })
  simulate.press "i"
  trial.tap "enter"
  expect({ input.direction(), line.running }).to_equal { vec(0, -1), true }
  trial.tap "x"
  expect(line.running).to_be(false)
  play(scene)
  simulate.press "z"
  wait()
  expect(input.pressed "jump").to_be(true)
end)

for _, key in ipairs { "enter", "escape", "right_shift", "mouse_left", "pad_east" } do
  test("a capture takes " .. key .. " from the game and from a choice", function()
    local counter, heard = trial.key_counter(key), 0
    for _, name in ipairs { "key", "click" } do
      on(name, function()
        heard = heard + 1
      end)
    end
    local choice = choose { "A" }
    trial.tap "down"
    local capture = input.capture()
    simulate.press(key)
    expect(capture:wait()).to_be(key)
    expect(input.down(key)).to_be(false)
    simulate.release(key)
    wait(0.1)
    expect({ counter.presses, counter.releases, heard, choice.running }).to_equal { 0, 0, 0, true }
  end)
end

test("a cancelled capture takes nothing", function()
  local counter = trial.key_counter "x"
  input.capture():cancel()
  trial.tap "x"
  expect(counter.presses).to_be(1)
end)

test("a stick moves the mark in a choice once for each tilt", function()
  local choice = choose { "A", "B", "C", "D" }
  for _, tilt in ipairs { 0.6, 0.45, 0.9, 0, 1, 0.1, 1, -1 } do
    simulate.stick("left", { 0, tilt }, { pad = 2 })
    wait()
  end
  simulate.press("pad_south", { pad = 2 })
  expect(choice:wait()).to_be(2)
end)

test("an extra argument is an error", function()
  expect(function()
    input.down("a", "b")
  end).to_fail_with "expects 1 argument, got 2"
  expect(function()
    input.direction(2)
  end).to_fail_with "expects 0 arguments, got 1"
  expect(function()
    two:pressed "jump"
  end).to_fail_with "expects 1 argument, got 2"
  expect(function()
    input.player(5)
  end).to_fail_with "a number from 1 to 4"
end)

test("after a pause, update sees only the keys whose state differs", function()
  local tapped, held, let_go = trial.key_counter "a", trial.key_counter "b", trial.key_counter "c"
  simulate.press "c"
  wait()
  game.paused = true
  simulate.press "b"
  simulate.release "c"
  trial.tap "a"
  game.paused = false
  wait(0.1)
  expect({ tapped.presses, tapped.releases, held.presses, let_go.presses, let_go.releases }).to_equal {
    0,
    0,
    1,
    1,
    1,
  }
end)

local function is_p_pressed()
  return input.pressed "p"
end

local ways_to_end_a_pause = {
  ["a handler"] = function()
    game.paused = true
    on("key", function(key)
      game.paused = game.paused and key ~= "p"
    end)
  end,
  ["a handler that waits first"] = function()
    game.paused = true
    on("key", function(key)
      if key == "p" then
        wait(0.05)
        game.paused = false
      end
    end)
  end,
  ["an event"] = function()
    game.pause(function()
      repeat
      until event("key"):wait() == "p"
    end)
  end,
  ["a condition"] = function()
    game.pause(race, is_p_pressed, 10)
  end,
  ["an update on the HUD"] = function()
    game.paused = true
    local function update()
      game.paused = game.paused and not is_p_pressed()
    end
    spawn { hud = true, behavior = behavior { update = update } }
  end,
}
for way, pause in pairs(ways_to_end_a_pause) do
  test("update never sees the press that ends a pause through " .. way, function()
    local ending, other = trial.key_counter "p", trial.key_counter "f"
    wait()
    pause()
    wait()
    simulate.press "f"
    simulate.press "p"
    wait(0.2)
    expect({ game.paused, ending.presses, other.presses }).to_equal { false, 0, 1 }
  end)
end

test("a key that led to a timed pause is seen when it is pressed again in that pause", function()
  local counter = trial.key_counter "x"
  task(function()
    event("key"):wait()
    wait()
    game.pause(wait, 0.1)
  end)
  trial.tap "x"
  simulate.press "x"
  wait(0.2)
  expect(counter.presses).to_be(2)
end)

test("a player's table does not suggest what only input itself has", function()
  local _, message = pcall(function()
    return input.player(1).capture
  end)
  assert(message:find 'has no field "capture"' and not message:find 'mean "capture"', message)
end)
