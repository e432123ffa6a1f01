local trial = require "trial"

-- An entity that does one of each thing that takes time.
local function busy()
  local self = spawn {
    sprite = "sword.json",
    vx = 30,
    gravity = 40,
    seconds = 0,
    laps = 0,
    behavior = behavior {
      start = function(self)
        self:animate("cut", { loop = "repeat" })
        tween(self, { angle = 5 }, { duration = 5 })
        self.child = spawn { parent = self, speed = 20 }
        self.child:move_by { 500, 0 }
      end,
      states = {
        lap = function(self)
          wait(0.07)
          self.laps = self.laps + 1
        end,
      },
      update = function(self, dt)
        self.seconds = self.seconds + dt
      end,
    },
  }
  return function()
    return { self.x, self.y, self.angle, self.child.x, self.seconds, self.laps, self.frame }
  end,
    self
end

local function expect_same(actual, expected)
  for index, value in ipairs(expected) do
    expect(actual[index]).to_be_near(value, 1e-6)
  end
end

trial.with_seeds(12, "freezes and pauses only delay what an entity does", function()
  local plain = busy()
  trial.ticks(60)
  local expected = plain()
  local observe, entity = busy()
  while entity.seconds < 1 - 1e-9 do
    local pick, seconds = math.random(12), math.random(5) / 60
    if pick == 1 then
      game.freeze(seconds)
    elseif pick == 2 then
      entity:start_freeze(seconds)
    elseif pick == 3 then
      game.pause(wait, seconds)
    end
    wait()
  end
  expect_same(observe(), expected)
end)

trial.with_seeds(8, "an entity's time is the sum of its scaled ticks", function()
  local observe, entity = busy()
  for _ = 1, 90 do
    entity:set_time_scale(({ 0, 0.25, 1, 3 })[math.random(4)])
    wait()
  end
  local seconds = entity.seconds
  expect_same(
    observe(),
    { 30 * seconds, 20 * seconds ^ 2, seconds, 20 * seconds, seconds, (seconds + 1e-7) // 0.07 }
  )
end)

trial.at_each_rate("several freezes last as long as the longest", function()
  local body = spawn { vx = 100 }
  game.freeze(0.5)
  game.freeze(1 / 6)
  trial.ticks(math.floor(1 / game.dt + 0.5))
  expect(body.x).to_be_near(50, 1e-6)
  expect(game.paused).to_be(false)
end)

test("a freeze outlasts the entity that began it, and holds no shake, flash or sound", function()
  local other = spawn { vx = 60 }
  local actions = { camera:shake(3, 0.1), other:start_flash "red", sound "beep.wav" }
  local squash = other:start_squash({ 2, 1 }, 0.1)
  spawn {
    behavior = behavior(function(self)
      game.freeze(5)
      self:remove()
    end),
  }
  wait(4)
  expect({ other.x, other:get_dt(), squash.running }).to_equal { 0, 0, true }
  for _, action in ipairs(actions) do
    expect(action.reason).to_be "done"
  end
end)

for _, kind in ipairs { "game", "entity" } do
  test("a tap in a freeze of the " .. kind .. " is seen once when it ends", function()
    local counter, hud, polls = trial.key_counter "x", trial.key_counter("x", { hud = true }), 0
    spawn {
      parent = counter,
      behavior = behavior(function()
        polls = polls + (input.pressed "x" and 1 or 0)
      end),
    }
    local freeze = kind == "game" and game.freeze(0.2) or counter:start_freeze(0.2)
    trial.tap "x"
    expect({ counter.presses, polls, hud.presses, freeze.running }).to_equal { 0, 0, 1, true }
    wait(0.5)
    expect({ counter.presses, counter.releases, polls, hud.presses }).to_equal { 1, 1, 1, 1 }
  end)
end

test("a pause that a frozen entity begins still ends", function()
  local hero = spawn {}
  hero:on("hit", function(self)
    self:start_freeze(1)
    game.pause(wait, 0.1)
  end)
  hero:emit "hit"
  wait(0.2)
  expect(game.paused).to_be(false)
end)

test("slow motion stretches a lifetime, and velocity is the actual one", function()
  local shot = spawn({ vx = 100 }):set_lifetime(1):set_time_scale(0.5)
  wait(1.9)
  expect(shot.velocity).to_be_near({ 50, 0 }, 1e-6)
  expect(shot:get_dt()).to_be(game.dt / 2)
  wait(0.2)
  expect(shot.alive).to_be(false)
end)

test("a child that leaves a frozen parent goes on", function()
  local parent, woke = spawn({}):set_time_scale(0), false
  local child = spawn {
    parent = parent,
    behavior = behavior(function()
      wait(0.1)
      woke = true
    end),
  }
  wait(1)
  expect(woke).to_be(false)
  child.parent = nil
  wait(0.15)
  expect(woke).to_be(true)
end)

test("a frozen body rides its lift", function()
  local lift = trial.block(0, 300, 200, 320)
  local rider = trial.runner(100, 300)
  wait(0.1)
  rider:start_freeze(1)
  lift:move_by({ 30, -40 }, { duration = 0.5 }):wait()
  expect(rider.pos).to_be_near({ 130, 260 }, 1e-6)
end)

test("a traveller that is slowed and frozen in the air lands where it planned to", function()
  trial.block(0, 300, 100, 320)
  trial.block(180, 280, 300, 320)
  local runner = trial.runner(50, 300):set_time_scale(0.5)
  local journey = runner:travel_to({ 250, 280 }, { jump = 500 })
  every(0.2, function()
    runner:start_freeze(0.1)
  end)
  expect(trial.watch(journey, 10)).to_be "done"
  expect(runner.pos).to_be_near({ 250, 280 }, 0.01)
end)

test("a crowd goes round a frozen walker, which then walks on", function()
  local frozen, other = spawn { pos = { 200, 100 }, radius = 10 }, spawn { pos = { 100, 100 }, radius = 10 }
  local walk = frozen:set_time_scale(0.5):walk_to({ 200, 200 }, { avoid = true })
  frozen:start_freeze(3)
  expect(other:walk_to({ 300, 100 }, { avoid = true }):wait()).to_be(true)
  expect(frozen.pos).to_be(vec(200, 100))
  walk:wait()
  expect(game.time).to_be_near(5, 0.1)
end)
