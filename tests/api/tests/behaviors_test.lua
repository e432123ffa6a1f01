local trial = require "trial"

local function forever()
  event("never"):wait()
end

test("defaults fill in what the spawn left out", function()
  local kind = behavior { defaults = { speed = 60, sight = 120, hp = 3 } }
  local e = spawn { behavior = kind, hp = 9, speed = 100 }
  local plain = spawn { behavior = kind }
  expect({ e.speed, e.sight, e.hp }).to_equal { 100, 120, 9 }
  expect({ plain.speed, plain.hp }).to_equal { 60, 3 }
  expect(e.behavior).to_be(kind)
end)

test("start runs once, with every field set, before the initial state", function()
  local log = {}
  spawn {
    hp = 3,
    behavior = behavior {
      start = function(self)
        log[#log + 1] = self.hp
      end,
      initial = "rest",
      states = {
        rest = function(self)
          log[#log + 1] = self.state
          wait(1)
        end,
      },
    },
  }
  expect(log).to_equal { 3, "rest" }
  wait(1.5)
  expect(log).to_equal { 3, "rest", "rest" }
end)

trial.at_each_rate("a state hands over to the one that it names, with no time lost", function()
  local function leg(offset, after)
    return function(self)
      self:move_by(offset):wait()
      return after
    end
  end
  local states = { across = leg({ 7, 0 }, "down"), down = leg({ 0, 6 }, "across") }
  local e = spawn { behavior = behavior { initial = "across", states = states } }
  wait(1)
  expect(e.pos).to_be_near({ 56, 44 }, 1e-6)
  expect(e.state).to_be "down"
end)

trial.at_each_rate("a behavior of one function repeats with no time lost", function()
  local e = spawn {
    behavior = behavior(function(self)
      self:move_by({ 1.3, 0 }):wait()
      wait(0.007)
    end),
  }
  wait(2)
  expect(e.x).to_be_near(130, 1e-6)
end)

test("a state that never waits runs once a tick", function()
  local runs = {}
  spawn { behavior = behavior(function()
    runs[#runs + 1] = game.tick
  end) }
  trial.ticks(3)
  expect(runs).to_equal { 0, 1, 2, 3 }
end)

test("states that name each other without waiting do not freeze the game", function()
  local turns = 0
  local function names(other)
    return function()
      turns = turns + 1
      return other
    end
  end
  spawn { behavior = behavior { initial = "a", states = { a = names "b", b = names "a" } } }
  local before = turns
  wait()
  trial.at_least(turns, before + 1)
end)

test("a state that aims in every tick keeps full speed", function()
  local target = spawn { pos = { 1000, 0 } }
  local e = spawn { behavior = behavior(function(self)
    self:move_to(target)
  end) }
  wait(1)
  expect(e.x).to_be_near(100, 1e-6)
end)

test("a state that runs again keeps its move, tweens and speech, and loses the rest", function()
  local kept, lost
  spawn {
    behavior = behavior(function(self)
      if kept then
        forever()
      end
      kept = {
        self:move_to { 900, 0 },
        tween(self, { alpha = 0 }, { duration = 9 }),
        self:say("Hm.", { duration = 9 }),
      }
      lost = { task(forever), every(1, forever), after(9, forever), on("bell", forever) }
      wait(0.1)
    end),
  }
  wait(0.2)
  for i, action in ipairs(kept) do
    expect({ i, action.running }).to_equal { i, true }
  end
  for i, action in ipairs(lost) do
    expect({ i, action.reason }).to_equal { i, "cancelled" }
  end
end)

for way, leave in pairs {
  ["by returning"] = function(e)
    e:emit "leave_now"
  end,
  ["from outside"] = function(e)
    e.state = "rest"
  end,
  ["by removal"] = function(e)
    e:remove()
  end,
  ["for another behavior"] = function(e)
    e.behavior = behavior(forever)
  end,
  ["for no behavior"] = function(e)
    e.behavior = nil
  end,
  ["for a cutscene"] = function(e)
    play(cutscene(forever), e)
  end,
} do
  test("leaving a state " .. way .. " cancels all that it owns", function()
    local other, closed, owned = spawn {}, 0, nil
    local function busy(self)
      local _ <close> = trial.on_close(function()
        closed = closed + 1
      end)
      owned =
        { self:wander {}, other:move_to { 900, 0 }, every(1, forever), on("bell", forever), task(forever) }
      self:event("leave_now"):wait()
      return "rest"
    end
    local e = spawn { behavior = behavior { initial = "busy", states = { busy = busy, rest = forever } } }
    wait(0.1)
    leave(e)
    wait()
    expect(closed).to_be(1)
    for i, action in ipairs(owned) do
      expect({ i, action.running }).to_equal { i, false }
    end
  end)
end

test("setting the current state restarts it", function()
  local entered = 0
  local function count()
    entered = entered + 1
    forever()
  end
  local e = spawn { behavior = behavior { initial = "count", states = { count = count } } }
  wait()
  e.state = "count"
  wait()
  expect(entered).to_be(2)
end)

test("a spawn can name the first state", function()
  local log = {}
  local function note(self)
    log[#log + 1] = self.state
    forever()
  end
  spawn { state = "b", behavior = behavior { initial = "a", states = { a = note, b = note } } }
  wait()
  expect(log).to_equal { "b" }
end)

test("a state that switches itself runs on to its next wait", function()
  local log = {}
  local function first(self)
    wait()
    self.state = "second"
    log.ran_on = true
    wait()
    log.woke = true
  end
  local e = spawn { behavior = behavior { initial = "first", states = { first = first, second = forever } } }
  wait(0.1)
  expect(log).to_equal { ran_on = true }
  expect(e.state).to_be "second"
end)

test("a behavior's handlers get the entity first, and outlast its states", function()
  local e = spawn {
    hp = 10,
    behavior = behavior {
      initial = "calm",
      states = { calm = forever, hurt = forever },
      on = {
        hit = function(self, damage)
          self.state = "hurt"
          wait(0.1)
          self.hp = self.hp - damage
        end,
      },
    },
  }
  e:emit("hit", 3)
  e:emit("hit", 4)
  wait(0.2)
  expect({ e.hp, e.state }).to_equal { 3, "hurt" }
  e.behavior = nil
  e:emit("hit", 3)
  wait(0.2)
  expect(e.hp).to_be(3)
end)

trial.at_each_rate("update runs once a tick with dt, until the entity is removed", function()
  local total = 0
  local e = spawn { behavior = behavior {
    update = function(_, dt)
      total = total + dt
    end,
  } }
  wait(1)
  e:remove()
  wait(1)
  expect(total).to_be_near(1, 1e-9)
end)

test("a tick runs moves, tasks, updates, bodies and overlaps in that order", function()
  local log, mover = {}, spawn { y = 500, speed = 60 }
  local function note(word, e)
    log[#log + 1] = ("%s %.0f %.0f"):format(word, mover.x, e.x)
  end
  mover:move_to { 100, 500 }
  spawn { x = 35 }
  spawn {
    vx = 600,
    behavior = behavior {
      initial = "nap",
      states = {
        nap = function(self)
          wait(0.01)
          note("task", self)
          forever()
        end,
      },
      update = function(self)
        note("update", self)
      end,
      on = {
        enter = function(self)
          note("enter", self)
        end,
      },
    },
  }
  wait()
  expect(log).to_equal { "task 1 0", "update 1 0", "enter 1 10" }
end)

test("updates run in spawn order, and may remove and spawn entities", function()
  local log, kind = {}, nil
  kind = behavior {
    update = function(self)
      log[#log + 1] = self.name
      if self.name == "a" then
        self:remove()
        find("b"):remove()
        spawn { name = "d", behavior = kind }
      end
    end,
  }
  for _, name in ipairs { "a", "b", "c" } do
    spawn { name = name, behavior = kind }
  end
  wait()
  expect({ log[1], log[2] }).to_equal { "a", "c" }
  log = {}
  wait()
  expect(log).to_equal { "c", "d" }
end)

test("update cannot wait, but may start a task that does", function()
  local problem, woke
  spawn {
    behavior = behavior {
      update = function()
        if game.tick == 1 then
          problem = select(
            2,
            pcall(function()
              wait(1)
            end)
          )
          task(function()
            wait(0.5)
            woke = game.tick
          end)
        end
      end,
    },
  }
  wait(1)
  expect(problem).to_contain "update"
  expect(problem).to_contain "behaviors_test.lua:"
  expect(woke).to_be(31)
end)

test("a misspelt state or part of a behavior names the nearest valid one", function()
  local e = spawn { behavior = behavior { initial = "roam", states = { roam = forever, hunt = forever } } }
  expect(function()
    e.state = "hnut"
  end).to_fail_with '"hunt"'
  expect(e.state).to_be "roam"
  expect(function()
    behavior { initial = "raom", states = { roam = forever } }
  end).to_fail_with '"roam"'
  expect(function()
    behavior { updat = forever }
  end).to_fail_with '"update"'
end)

test("the guard of the manual roams, hunts a hero in sight and gives up", function()
  local hero = spawn { pos = { 5000, 0 } }
  local guard = spawn {
    behavior = behavior {
      defaults = { speed = 60, sight = 120 },
      initial = "roam",
      states = {
        roam = function(self)
          self:wander { directions = 4, every = { 0.5, 2 } }
          wait(function()
            return self:sees(hero, self.sight)
          end)
          return "hunt"
        end,
        hunt = function(self)
          race(self:chase(hero, { directions = 8, within = 24 }), 5)
          return "roam"
        end,
      },
    },
  }
  wait(1)
  expect(guard.state).to_be "roam"
  hero.pos = guard.pos + { 100, 0 }
  wait(0.1)
  expect(guard.state).to_be "hunt"
  hero.x = 5000
  wait(4.8)
  expect(guard.state).to_be "hunt"
  wait(0.3)
  expect(guard.state).to_be "roam"
end)

test("what update starts runs on, and ends with the entity", function()
  local other = spawn {}
  local e = spawn {
    behavior = behavior {
      update = function()
        if game.tick == 1 then
          other:move_to { 900, 0 }
        end
      end,
    },
  }
  trial.ticks(31)
  e:remove()
  wait(0.5)
  expect(other.x).to_be_near(50, 1e-9)
end)

test("an update that aims in every tick keeps full speed", function()
  local e = spawn {
    behavior = behavior {
      update = function(self)
        self:move_to { 900, 0 }
      end,
    },
  }
  trial.ticks(61)
  expect(e.x).to_be_near(100, 1e-6)
end)

test("start may choose the first state", function()
  local entered = {}
  local function note(self)
    entered[#entered + 1] = self.state
    forever()
  end
  spawn {
    behavior = behavior {
      start = function(self)
        self.state = "b"
      end,
      initial = "a",
      states = { a = note, b = note },
    },
  }
  wait()
  expect(entered).to_equal { "b" }
end)
