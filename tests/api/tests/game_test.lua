local trial = require "trial"

test("a scene starts at time 0, before tick 1, and may wait", { scene = "main" }, function()
  local hero = find "hero"
  expect({ game.scene, hero.started, hero.started_in }).to_equal { "main", 0, 0 }
  expect(find "latecomer").to_be(nil)
  wait(1)
  expect(find("latecomer").came).to_be(0.5)
end)

test("a scene sees the state that it is given", { scene = "main", state = { met = true } }, function()
  expect(find("hero").met).to_be(true)
end)

for _, turn in ipairs { "first", "second" } do
  test("the " .. turn .. " of two tests gets a fresh world", function()
    expect({ find "leftover", rawget(_G, "leftover"), next(game.state) }).to_equal {}
    _G.leftover = spawn { name = "leftover" }
    game.state.leftover = true
  end)
end

test("the size comes from the settings", function()
  expect(game.size).to_be(vec(800, 600))
end)

test("go empties the world, takes the state along and does not return", { scene = "cellar" }, function()
  expect(find("barrel").alive).to_be(true)
  simulate.press "enter"
  wait(0.1)
  expect({ game.scene, find "barrel" }).to_equal { "main" }
  expect(game.state).to_equal { visits = 1 }
end)

test("go refuses a state that is not plain data, and names the field", function()
  game.state.callback = print
  expect(function()
    game.go "cellar"
  end).to_fail_with "callback"
end)

test("pausing holds everything but input handlers and the HUD", function()
  local mover, body, badge = spawn {}, spawn { vx = 100, y = 100 }, spawn { hud = true }
  local carousel = spawn { motion = path.line({ { 0, 0 }, { 1000, 0 } }):over(10) }
  local values, beats, updates = { n = 0 }, 0, 0
  spawn { behavior = behavior {
    update = function()
      updates = updates + 1
    end,
  } }
  mover:move_to { 900, 0 }
  badge:move_to { 900, 0 }
  tween(values, { n = 1000 }, { duration = 10 })
  every(0.25, function()
    beats = beats + 1
  end)
  on("key", function()
    game.paused = false
  end)
  local function expect_played(seconds, slack)
    for _, value in ipairs { mover.x, body.x, carousel.world_pos.x, values.n, updates / 0.6 } do
      expect(value).to_be_near(100 * seconds, slack)
    end
    expect(beats).to_be(math.floor(seconds * 4))
  end
  wait(0.6)
  game.paused = true
  trial.ticks(60)
  expect_played(0.6, 1e-6)
  expect(badge.x).to_be_near(160, 1e-6)
  simulate.press "p"
  trial.ticks(30)
  expect_played(1.1, 1.7)
end)

test("a paused game still hears clicks, and a handler's dialogue can be answered", function()
  local picked
  on("click", function()
    picked = choose({ "Resume", "Quit" }):wait()
    game.paused = false
  end)
  game.paused = true
  simulate.click { 5, 5 }
  trial.ticks(2)
  simulate.press "1"
  trial.ticks(2)
  expect({ picked, game.paused }).to_equal { 1, false }
end)

test("a paused game holds states, conditions and speech, and runs those of the HUD", function()
  local restless = behavior(function(self)
    self.runs = self.runs + 1
    wait()
  end)
  local e, badge =
    spawn { runs = 0, behavior = restless }, spawn { runs = 0, hud = true, behavior = restless }
  local line, due = e:say("Hm.", { duration = 0.1 }), false
  local watcher = task(wait, function()
    return due
  end)
  wait()
  game.paused, due = true, true
  trial.ticks(30)
  expect({ e.runs, badge.runs, line.running, watcher.running }).to_equal { 2, 32, true, true }
  game.paused = false
  trial.ticks(5)
  expect({ e.runs, line.running, watcher.running }).to_equal { 7, false, false }
end)

test("going to a scene that is not there names the nearest", function()
  expect(function()
    game.go "celar"
  end).to_fail_with "cellar"
end)
