local dialogue = require "retake.dialogue"
local trial = require "trial"

-- Each takes one second of the game.
local SECONDS = {
  wait = function()
    return task(function()
      wait(0.31)
      wait(0.69)
    end)
  end,
  after = function()
    return after(1, function() end)
  end,
  moves = function()
    local e = spawn {}
    return task(function()
      e:move_to({ 33, 0 }):wait()
      e:walk_to({ 50, 0 }):wait()
      wait(0.27)
      e:move_by({ 9, 9 }, { duration = 0.23, ease = "in_quad" }):wait()
    end)
  end,
  tweens = function()
    return task(function()
      tween(spawn {}, { x = 1 }, { duration = 0.37 }):wait()
      tween({ x = 0 }, { x = 1 }, { duration = 0.63 }):wait()
    end)
  end,
  cues = function()
    return task(function()
      dialogue.caption("Hm.", { duration = 0.41 }):wait()
      fade("black", 0.22):wait()
      spawn({}):start_flash("white", 0.37):wait()
    end)
  end,
  crowd = function()
    spawn({ y = 13, radius = 6 }):walk_to({ 0, 13 }, { avoid = true })
    return spawn({ radius = 6, y = -1 }):walk_to({ 100, -1 }, { avoid = true })
  end,
}

for name, start in pairs(SECONDS) do
  for _, speed in ipairs { 0.25, 2 } do
    trial.at_each_rate(
      ("at a speed of %s, a second of %s takes %s"):format(speed, name, 1 / speed),
      function()
        game.speed = speed
        start():wait()
        expect(game.time).to_be_near(1 / speed, name == "crowd" and 2 * game.dt or 1e-9)
      end
    )
  end

  test(("at a speed of 0, %s stand still"):format(name), function()
    local action = start()
    wait(0.5)
    game.speed = 0
    wait(3)
    game.speed = 1
    action:wait()
    expect(game.time).to_be_near(4, name == "crowd" and 2 * game.dt or 1e-9)
  end)
end

test("ticks keep their pace, and update gets the scaled time", function()
  local steps, waits = {}, 0
  local counting = behavior {
    update = function(self, dt)
      steps[self.hud] = dt
    end,
  }
  spawn { behavior = counting }
  spawn { behavior = counting, hud = true }
  task(function()
    while true do
      wait()
      waits = waits + 1
    end
  end)
  for _, speed in ipairs { 0.5, 0 } do
    game.speed = speed
    wait(1)
    expect(steps).to_equal { [false] = speed / 60, [true] = 1 / 60 }
  end
  expect({ waits, game.tick, game.time, game.dt, clock.time }).to_equal { 120, 120, 2, 1 / 60, 0.5 }
end)

test("the HUD keeps its own time", function()
  game.speed = 0.1
  local panel = spawn { hud = true }
  wait(panel:move_to { 100, 0 }, tween(panel, { alpha = 0 }), panel:say("Hm.", { duration = 1 }))
  expect(game.tick).to_be(60)
end)

test("half speed at 30 Hz is full speed at 60, for a body, its ride and its past", { rate = 30 }, function()
  game.speed = 0.5
  local lift =
    spawn { y = 100, size = { 400, 20 }, solid = true, motion = path.line({ { 0, 0 }, { 100, 0 } }):over(2) }
  local body = spawn { y = 74, gravity = 1000, remember = 2 }
  wait(2)
  expect(body.ground).to_be(lift)
  expect(body.pos).to_be_near({ 50, 74 }, 1)
  expect(lift.velocity).to_be_near({ 50, 0 }, 1e-6)
  expect(body:past(0.5)).to_be_near({ 25, 74 }, 1)
  body.vy = -300
  wait(0.6)
  expect(body.y).to_be_near(74 - 45, 3)
end)

test("a speed is from 0 to 100", function()
  for _, speed in ipairs { -1, 101, "fast" } do
    expect(function()
      game.speed = speed
    end).to_fail_with "speed"
  end
end)

test("game.pause holds the game while its function waits, and gives its result", function()
  local walker, card = spawn {}, spawn { alpha = 0 }
  walker:move_to { 1000, 0 }
  wait(1)
  local pause = game.pause(function(result)
    wait(0.5)
    tween(card, { alpha = 1 }):wait()
    dialogue.caption("Paused.", { duration = 0.5 }):wait()
    task(wait, 1):wait()
    return result
  end, "kept")
  expect(game.paused).to_be(true)
  expect({ pause:wait(), game.tick, game.time, game.paused }).to_equal { "kept", 240, 1, false }
  expect(walker.x).to_be_near(100, 1e-9)
end)

test(
  "the game goes on when the last pause has ended or been cancelled, unless it was paused before",
  function()
    local short, long = game.pause(wait, 1), game.pause(wait, 9)
    short:wait()
    expect(game.paused).to_be(true)
    long:cancel()
    expect(game.paused).to_be(false)
    game.paused = true
    game.pause(wait, 1):wait()
    expect(game.paused).to_be(true)
  end
)

test("a pause key in a cutscene opens a menu that the game draws", function()
  local ticks, picked = 0, nil
  dialogue.draw {
    choice = function()
      while true do
        wait()
        ticks = ticks + 1
      end
    end,
  }
  on("key", function()
    picked = game
      .pause(function()
        return choose({ "Go on" }):wait()
      end)
      :wait()
  end)
  local playing = play(cutscene(function()
    wait(1)
  end, { keys = "p" }))
  simulate.press "p"
  wait(2)
  simulate.press "1"
  playing:wait()
  expect({ picked, ticks, game.tick }).to_equal { 1, 120, 180 }
end)

test("the speed can be tweened to a stop, from which an input handler can wait its way back", function()
  tween(game, { speed = 0, music_volume = 0 }, { duration = 0.5, ease = "out_back" }):wait()
  expect({ game.tick, game.speed, game.music_volume }).to_equal { 30, 0, 0 }
  on("key", function()
    wait(0.1)
    game.speed = 1
  end)
  simulate.press "x"
  wait(0.2)
  expect(game.speed).to_be(1)
end)
