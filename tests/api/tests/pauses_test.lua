-- A pause, or a speed of 0, changes nothing of what follows.
local trial = require "trial"

local ROWS = {
  "#..................#",
  "#..................#",
  "#........---.......#",
  "#............../####",
  "#####...############",
  "#####...############",
}

-- A body that an `update` steers, and that jumps whenever it can.
local jumper = behavior {
  update = function(self, dt)
    if dt > 0 then
      self.updates = (self.updates or 0) + 1
      self.vx = self.updates % 90 < 45 and 120 or -120
      self.vy = self.ground and self.updates % 20 == 0 and -400 or self.vy
    end
  end,
}

-- Spawns one entity for each kind of move and body, and returns them all.
local function cast()
  local level = trial.level(ROWS)
  local all = { level }
  local function add(entity)
    all[#all + 1] = entity
    return entity
  end
  local function now_and_then(act)
    add(task(function()
      for turn = 1, 8 do
        act(turn % 2 == 0 and 1 or -1):wait()
      end
    end))
  end
  local hero = add(trial.runner(350, 128, { behavior = jumper }))
  add(trial.runner(60, 128)):travel_to({ 600, 96 }, { jump = 560 })
  add(trial.runner(330, 128, { speed = 300 })):trail(hero)
  add(spawn { pos = { 400, 20 }, size = 10, vx = 170, gravity = 900 }):set_physics { bounce = 0.9 }
  local hopper, dasher = add(trial.runner(420, 128)), add(trial.runner(300, 128))
  now_and_then(function(side)
    return hopper:jump_to(hopper.pos + vec(side * 30, -20))
  end)
  now_and_then(function(side)
    return dasher:push({ side * 25, -15 }, { duration = 0.37, ease = "out_quad" })
  end)

  local lift = add(trial.block(1000, 100, 1200, 110, { solid = "top" }))
  now_and_then(function(side)
    return lift:move_by({ 40, side * 130 }, { speed = 310 })
  end)
  add(trial.runner(1100, 100, { behavior = jumper }))
  local rider = add(trial.runner(1080, 100))
  now_and_then(function(side)
    return rider:move_by({ side * 30, 0 }, { speed = 70 })
  end)

  local swing = path.line({ { 0, 0 }, { 400, 0 } }):over(1.3, { loop = "pingpong" })
  add(trial.block(2000, 0, 2004, 100, { motion = swing }))
  add(trial.block(2600, 0, 2620, 100))
  add(spawn { pos = { 2300, 50 }, size = 4, vx = -90 }):set_physics { bounce = 0.5 }

  local ferry = path.line({ { 0, 0 }, { 300, 0 } }):over(3, { loop = "pingpong" })
  add(trial.block(3000, 100, 3100, 120))
  add(trial.block(3110, 100, 3190, 110, { motion = ferry }))
  add(trial.block(3500, 100, 3600, 120))
  add(trial.runner(3050, 100)):travel_to({ 3550, 100 }, { jump = 400 })

  local crate = add(spawn { pos = { 4100, 0 }, size = 40, solid = true, vy = 25 })
  add(spawn { pos = { 4000, 30 }, radius = 8, speed = 70 }):walk_to { 4250, 30 }
  add(spawn { pos = { 4300, 90 }, size = 10, speed = 60 }):chase(crate)
  for i = 1, 6 do
    local place = vec(70, 0):rotated(i)
    add(spawn { pos = vec(5000, 0) + place, radius = 10 }):walk_to(vec(5000, 0) - place, { avoid = true })
  end
  return all
end

-- Waits for the next tick in which game time passes.
local function next_played_tick()
  local before = clock.time
  repeat
    wait()
  until clock.time > before
end

-- Plays the cast for some ticks of game time, and returns where all were in each.
local function trace(ticks)
  clock.time = 0
  local all, places = cast(), {}
  for _ = 1, ticks do
    next_played_tick()
    for _, it in ipairs(all) do
      places[#places + 1] = it.remove and it.pos
    end
  end
  for _, it in ipairs(all) do
    if it.remove then
      it:remove()
    else
      it:cancel()
    end
  end
  return places
end

-- Runs `trace` as a task of the game, which a pause stops.
local function played(ticks)
  local places
  task(function()
    next_played_tick()
    places = trace(ticks)
  end):wait()
  return places
end

local function pause_by_chance()
  if math.random() < 0.15 and not game.paused then
    game.pause(wait, math.random(4) * game.dt)
  end
end

local PAUSES = {
  ["a task"] = function()
    every(game.dt, pause_by_chance)
  end,
  ["an update before the others"] = function()
    spawn { hitbox = false, behavior = behavior { update = pause_by_chance } }
  end,
  ["an update after the others"] = function()
    after(5 * game.dt, function()
      spawn { hitbox = false, behavior = behavior { update = pause_by_chance } }
    end)
  end,
  ["an overlap"] = function()
    local pad, toucher = spawn { pos = { -900, 0 } }, spawn { pos = { -900, 0 } }
    pad:on("enter", pause_by_chance)
    every(game.dt, function()
      toucher.y = 100 - toucher.y
    end)
  end,
  ["a speed of 0"] = function()
    local function flicker()
      game.speed = math.random() < 0.3 and 0 or 1
    end
    spawn { hud = true, behavior = behavior { update = flicker } }
  end,
}

for cause, begin_pausing in pairs(PAUSES) do
  trial.with_seeds(3, ("pauses from %s change no move and no body"):format(cause), function()
    local expected = played(240)
    local first_tick = game.tick
    begin_pausing()
    local got = played(240)
    trial.at_least(game.tick - first_tick, 260)
    expect(#got).to_be(#expected)
    for i, place in ipairs(expected) do
      assert(place:distance(got[i]) < 1e-4, ("sample %d is %s, and not %s"):format(i, got[i], place))
    end
  end)
end
