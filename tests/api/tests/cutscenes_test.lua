local trial = require "trial"

local function forever()
  event("never"):wait()
end

local function tap(key)
  simulate.press(key)
  simulate.release(key)
  wait()
end

test("play passes its arguments, and its result is the cutscene's", function()
  local scene = cutscene(function(actor, distance)
    actor:move_by({ distance, 0 }):wait()
    return actor.x
  end)
  expect(play(scene, spawn {}, 50):wait()).to_be(50)
  expect(game.tick).to_be(30)
end)

for way, finish in pairs {
  ends = function()
    emit "cue"
  end,
  ["is cancelled"] = function(playing)
    playing:cancel()
  end,
} do
  local function until_cue()
    event("cue"):wait()
  end

  test("input reaches the game again when a cutscene " .. way, function()
    local heard = 0
    local function hear()
      heard = heard + 1
    end
    on("key", hear)
    on("click", hear)
    local playing = play(cutscene(until_cue))
    simulate.press "right"
    simulate.click { 5, 5 }
    wait()
    expect({ heard, input.down "right", input.direction() }).to_equal { 0, false, vec(0, 0) }
    finish(playing)
    wait()
    expect(input.direction()).to_be(vec(1, 0))
    tap "a"
    expect(heard).to_be(1)
  end)

  test("actors rest, and start their state again when the cutscene " .. way, function()
    local kind = behavior {
      defaults = { entered = 0, updates = 0 },
      initial = "go",
      states = {
        go = function(self)
          self.entered = self.entered + 1
          self:move_by({ 900, 0 }):wait()
        end,
      },
      update = function(self)
        self.updates = self.updates + 1
      end,
    }
    local actor, extra = spawn { behavior = kind }, spawn { behavior = kind }
    wait(0.5)
    local playing = play(cutscene(until_cue), actor)
    wait(0.5)
    expect({ actor.entered, actor.updates, extra.updates }).to_equal { 1, 30, 60 }
    expect(actor.x).to_be_near(50, 1e-9)
    finish(playing)
    wait(0.5)
    expect({ actor.entered, extra.entered, actor.state }).to_equal { 2, 1, "go" }
    trial.between(actor.updates, 59, 60)
    trial.between(actor.x, 98, 100.001)
  end)

  test("the camera goes back to tracking when a cutscene " .. way, function()
    local hero = spawn { pos = { 10, 20 } }
    camera:track(hero, { lag = 0 })
    local playing = play(cutscene(function()
      camera:move_to({ 500, 500 }, { duration = 0.1 })
      until_cue()
    end))
    wait(0.5)
    expect(camera.pos).to_be(vec(500, 500))
    finish(playing)
    trial.ticks(2)
    expect(camera.pos).to_be_near({ 10, 20 }, 1e-9)
  end)
end

test("an actor's move is cancelled, whoever started it", function()
  local actor = spawn {}
  local move = actor:move_to { 900, 0 }
  play(cutscene(forever), actor)
  expect(move.reason).to_be "cancelled"
end)

test("a cutscene whose actor is removed mid-walk goes on", function()
  local actor = spawn {}
  after(0.5, function()
    actor:remove()
  end)
  local result = play(
    cutscene(function(who)
      local _, walked = who:walk_to({ 900, 0 }):wait()
      local _, said = who:say("Hello."):wait()
      return walked .. " " .. said
    end),
    actor
  ):wait()
  expect(result).to_be "removed removed"
  tap "a"
  expect(input.pressed "a").to_be(true)
end)

test("a cutscene that an actor's own state plays runs to its end", function()
  local finished = 0
  local scene = cutscene(function(actor)
    actor:move_by({ 50, 0 }):wait()
    finished = finished + 1
  end)
  local actor = spawn {
    behavior = behavior(function(self)
      if finished == 0 then
        play(scene, self):wait()
      end
      forever()
    end),
  }
  wait(2)
  expect({ finished, actor.x }).to_equal { 1, 50 }
end)

test("an actor of two cutscenes rests until both are over", function()
  local entered = {}
  local actor =
    spawn { behavior = behavior(function()
      entered[#entered + 1] = game.tick
      forever()
    end) }
  local pause = cutscene(function(_, seconds)
    wait(seconds)
  end)
  play(pause, actor, 0.5)
  play(pause, actor, 1)
  wait(0.75)
  tap "a"
  expect(input.pressed "a").to_be(false)
  wait(1)
  expect(entered).to_equal { 0, 60 }
end)

test("cancelling a cutscene stops what it started", function()
  local actor = spawn {}
  local playing = play(cutscene(function()
    actor:move_to { 900, 0 }
    choose({ "Yes", "No" }):wait()
  end))
  wait(0.5)
  playing:cancel()
  tap "1"
  expect(input.pressed "1").to_be(true)
  expect(actor.x).to_be_near(50, 1e-9)
end)

test("a line lasts by its length, or by its duration", function()
  local short, long = spawn({}):say "Hi.", spawn({}):say(("A long line. "):rep(6))
  spawn({}):say("Hi.", { duration = 0.25 }):wait()
  expect(game.tick).to_be(15)
  short:wait()
  expect(long.running).to_be(true)
  expect(long:wait()).to_be(true)
end)

test("a new line interrupts the speaker's last", function()
  local e = spawn {}
  local first = e:say "One."
  wait()
  e:say "Two."
  expect(first.reason).to_be "interrupted"
end)

test("in a cutscene, a click or Space ends one line early", function()
  local said = 0
  play(
    cutscene(function(actor)
      for _ = 1, 3 do
        assert(actor:say("Hello.", { duration = 9 }):wait())
        said = said + 1
      end
    end),
    spawn {}
  )
  tap "a"
  expect(said).to_be(0)
  tap "space"
  expect(said).to_be(1)
  simulate.click { 5, 5 }
  wait()
  expect(said).to_be(2)
end)

test("the click that ends a cutscene is no click in the game", function()
  local click = event "click"
  local playing = play(
    cutscene(function(actor)
      actor:say("Hello."):wait()
    end),
    spawn {}
  )
  simulate.click { 5, 5 }
  trial.ticks(2)
  expect({ playing.running, click.running }).to_equal { false, true }
end)

test("outside a cutscene, Space leaves a line alone", function()
  local line = spawn({}):say "Hello."
  tap "space"
  expect({ line.running, input.pressed "space" }).to_equal { true, true }
end)

test("choose ends with the position picked, and does not offer a false entry", function()
  local choice = choose { "Here.", false, "Run!" }
  tap "3"
  tap "4"
  wait(5)
  expect(choice.running).to_be(true)
  tap "2"
  expect(choice:wait()).to_be(3)
end)

test("clicks down the middle of the screen pick each option in turn", function()
  local picked, choice = {}, nil
  for y = 0, game.size.y, 10 do
    choice = choice or choose { "Here.", false, "Run!" }
    simulate.click { game.size.x / 2, y }
    wait()
    if not choice.running then
      local option = choice:wait()
      picked[#picked + 1] = picked[#picked] ~= option and option or nil
      choice = nil
    end
  end
  expect(picked).to_equal { 1, 3 }
end)

for way, skip in pairs {
  Escape = function()
    simulate.press "escape"
  end,
  skip = function(playing)
    playing:skip()
  end,
} do
  test(way .. " leaves the world as if the cutscene had been watched, up to its choice", function()
    local actor, bystander, bells = spawn {}, spawn {}, 0
    on("bell", function()
      bells = bells + 1
    end)
    bystander:move_to { 9000, 0 }
    local playing = play(
      cutscene(function()
        every(0.5, function()
          emit "bell"
        end)
        wait(actor:move_to { 200, 0 }, actor:say("Hello.", { duration = 3.25 }))
        emit("asking", { game.tick, actor.x, bells, math.floor(bystander.x + 0.5) })
        return choose({ "Yes", "No" }):wait()
      end),
      actor
    )
    local asking = event "asking"
    wait(0.1)
    skip(playing)
    expect(asking:wait()).to_equal { 195, 200, 6, 325 }
    wait(1)
    expect(playing.running).to_be(true)
    tap "2"
    expect(playing:wait()).to_be(2)
  end)
end

test("a fade takes its seconds, and a later one interrupts it", function()
  expect(fade("black", 0.5):wait()).to_be(true)
  expect(game.tick).to_be(30)
  local clearing = fade(nil, 1)
  wait(0.1)
  fade("white", 1)
  expect(clearing.reason).to_be "interrupted"
end)

test("a state set during a cutscene starts when that ends", function()
  local began
  local function note()
    began = game.tick
    forever()
  end
  local actor = spawn { behavior = behavior { initial = "calm", states = { calm = forever, angry = note } } }
  play(
    cutscene(function(who)
      who.state = "angry"
      wait(0.5)
    end),
    actor
  )
  wait(1)
  expect(began).to_be(30)
end)

test("a camera that a cutscene sets to track someone goes back to the hero", function()
  local hero, guard = spawn { pos = { 1, 2 } }, spawn { pos = { 500, 0 } }
  camera:track(hero, { lag = 0 })
  local playing = play(cutscene(function()
    camera:track(guard, { lag = 0 })
    wait(0.5)
  end))
  wait(0.1)
  expect(camera.pos).to_be_near(guard, 1e-9)
  playing:wait()
  expect(camera.pos).to_be_near(hero, 1e-9)
end)

test("arrows or the pad mark an option, and only then does Enter pick it", function()
  local choice = choose { "One", false, "Three" }
  for _, key in ipairs { "enter", "down", "pad_down" } do
    simulate.press(key)
    wait()
    expect(choice.running).to_be(true)
  end
  simulate.press "pad_south"
  expect(choice:wait()).to_be(3)
end)

test("an actor that is a body stops, but still falls", function()
  local walker, faller = spawn { vx = 100, vy = 50 }, spawn { vx = 100, gravity = 200 }
  local pause = cutscene(function()
    wait(1)
  end)
  play(pause, walker, faller)
  wait(1)
  expect(walker.pos).to_be_near({ 0, 0 }, 1e-9)
  expect(faller.pos).to_be_near({ 0, 100 }, 1e-9)
end)
