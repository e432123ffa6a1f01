local trial = require "trial"

local function forever()
  event("never"):wait()
end

for reason, ends in pairs {
  removed = function(e)
    e:remove()
  end,
  cancelled = function(e)
    e:stop()
  end,
  interrupted = function(e)
    e:move_to { 0, 50 }
  end,
} do
  test("a task waiting on a move wakes when that is " .. reason, function()
    local e = spawn {}
    local move = e:move_to { 1000, 0 }
    after(0.5, function()
      ends(e)
    end)
    expect({ move:wait() }).to_equal { false, reason }
    expect(game.tick).to_be(30)
    expect({ move.running, move.reason }).to_equal { false, reason }
    expect({ move:wait() }).to_equal { false, reason }
  end)
end

for name, start in pairs {
  chase = function(e, other)
    return e:chase(other)
  end,
  flee = function(e, other)
    return e:flee(other)
  end,
  trail = function(e, other)
    return e:trail(other)
  end,
  walk_to = function(e, other)
    return e:walk_to(other)
  end,
  tween = function(_, other)
    return tween(other, { alpha = 0 }, { duration = 9 })
  end,
  say = function(_, other)
    return other:say("Hello.", { duration = 9 })
  end,
  event = function(_, other)
    return other:event "poke"
  end,
  on = function(_, other)
    return other:on("poke", forever)
  end,
} do
  test(name .. " ends when an entity that it needs is gone", function()
    local other = spawn { pos = { 900, 0 } }
    local action = start(spawn {}, other)
    wait(0.1)
    other:remove()
    expect(trial.watch(action, 0.1)).to_be "removed"
  end)
end

test("a move on a removed entity ends at once", function()
  local e = spawn {}
  e:remove()
  expect({ e:move_to({ 10, 0 }):wait() }).to_equal { false, "removed" }
  expect(game.tick).to_be(0)
end)

test("cancelling what has ended keeps its reason", function()
  local move = spawn({}):move_to { 10, 0 }
  move:wait()
  move:cancel()
  expect(move.reason).to_be "done"
end)

test("cancelling a task cancels all that it owns, however deep", function()
  local e, values, owned = spawn {}, { n = 0 }, nil
  local outer = task(function()
    task(function()
      owned = {
        e:move_to { 1000, 0 },
        tween(values, { n = 100 }, { duration = 1 }),
        e:say("Hello.", { duration = 9 }),
        after(9, forever),
        every(9, forever),
        on("bell", forever),
        event "bell",
        task(forever),
      }
      forever()
    end)
    forever()
  end)
  wait(0.5)
  outer:cancel()
  for i, action in ipairs(owned) do
    expect({ i, action.reason }).to_equal { i, "cancelled" }
  end
  wait(0.5)
  expect(e.x).to_be_near(50, 1e-9)
  expect(values.n).to_be_near(50, 1e-9)
end)

test("what a task leaves running goes to that task's owner", function()
  local e, move = spawn {}, nil
  local outer = task(function()
    task(function()
      move = e:move_to { 1000, 0 }
      wait(0.1)
    end)
    forever()
  end)
  wait(0.5)
  expect(move.running).to_be(true)
  outer:cancel()
  expect(move.reason).to_be "cancelled"
end)

test("a task that loses a race takes its move with it", function()
  local e = spawn {}
  race(
    task(function()
      e:move_to({ 1000, 0 }):wait()
    end),
    0.5
  )
  wait(0.5)
  expect(e.x).to_be_near(50, 1e-9)
end)

test("waiting for an action does not own it", function()
  local move = spawn({}):move_to { 100, 0 }
  local waiter = task(function()
    move:wait()
  end)
  wait(0.1)
  waiter:cancel()
  expect(move:wait()).to_be(true)
end)

test("cancelling runs close variables, the last declared first", function()
  local log = {}
  local function note(word)
    return trial.on_close(function()
      log[#log + 1] = word
    end)
  end
  local errand = task(function()
    local _ <close> = note "outer"
    pcall(function()
      local _ <close> = note "inner"
      forever()
    end)
    log[#log + 1] = "went on"
  end)
  wait()
  errand:cancel()
  wait()
  expect(log).to_equal { "inner", "outer" }
end)

test("the scene owns sounds, fades, cutscenes and what is detached", function()
  local e, kept = spawn {}, nil
  local errand = task(function()
    local move = e:move_to { 1000, 0 }
    move:detach()
    kept = { move, sound "beep.wav", fade("black", 1), play(cutscene(forever)) }
    forever()
  end)
  wait()
  errand:cancel()
  wait()
  for i, action in ipairs(kept) do
    expect({ i, action.running }).to_equal { i, true }
  end
end)

test("a bullet outlives the state that fired it, and the shooter", function()
  local bullet
  local shooter = spawn {
    behavior = behavior(function()
      bullet = spawn { speed = 200 }
      bullet:move_by { 200, 0 }
      tween(bullet, { alpha = 0 }, { duration = 1 })
      forever()
    end),
  }
  wait(0.25)
  shooter:remove()
  wait(0.75)
  expect(bullet.pos).to_be_near({ 200, 0 }, 1e-9)
  expect(bullet.alpha).to_be(0)
end)

test("a task that cancels itself runs on to its next wait", function()
  local log, errand = {}, nil
  errand = task(function()
    local _ <close> = trial.on_close(function()
      log[#log + 1] = "closed"
    end)
    wait()
    errand:cancel()
    log[#log + 1] = "ran on"
    wait()
    log[#log + 1] = "woke"
  end)
  wait(0.1)
  expect(log).to_equal { "ran on", "closed" }
  expect(errand.reason).to_be "cancelled"
end)

test("a task that cancels its owner runs on, and what it then starts does not outlive it", function()
  local e, ran_on, outer = spawn {}, false, nil
  outer = task(function()
    task(function()
      wait(0.5)
      outer:cancel()
      ran_on = true
      e:move_to({ 100, 0 }):wait()
    end)
    forever()
  end)
  wait(1)
  expect(ran_on).to_be(true)
  expect(e.x).to_be(0)
end)

test("an entity that removes itself runs on to its next wait", function()
  local log = {}
  spawn {
    behavior = behavior(function(self)
      wait(0.1)
      self:remove()
      log[#log + 1] = self.alive
      wait()
      log[#log + 1] = "woke"
    end),
  }
  wait(0.5)
  expect(log).to_equal { false }
end)

test("removing an entity ends its handlers' tasks", function()
  local e, closed, woke = spawn {}, false, false
  e:on("poke", function()
    local _ <close> = trial.on_close(function()
      closed = true
    end)
    wait(0.5)
    woke = true
  end)
  e:emit "poke"
  wait(0.1)
  e:remove()
  wait(1)
  expect({ closed, woke }).to_equal { true, false }
end)

test("a handler's task does not belong to whoever sent the event", function()
  local finished = false
  on("bell", function()
    wait(0.5)
    finished = true
  end)
  local ringer = task(function()
    emit "bell"
    forever()
  end)
  wait()
  ringer:cancel()
  wait(1)
  expect(finished).to_be(true)
end)

trial.with_seeds(5, "in any tree of tasks, cancelling one closes exactly those below it", function()
  local nodes = {}
  local function grow(parent, depth)
    local node = { parent = parent, closed = 0 }
    nodes[#nodes + 1] = node
    node.action = task(function()
      local _ <close> = trial.on_close(function()
        node.closed = node.closed + 1
      end)
      for _ = 1, depth < 4 and math.random(1, 3) or 0 do
        grow(node, depth + 1)
      end
      forever()
    end)
  end
  grow(nil, 0)
  wait()
  local victim = nodes[math.random(2, #nodes)]
  victim.action:cancel()
  wait()
  for _, node in ipairs(nodes) do
    local above = node
    while above and above ~= victim do
      above = above.parent
    end
    expect({ node.closed, node.action.running }).to_equal { above and 1 or 0, not above }
  end
end)

trial.with_seeds(5, "no waiter hangs, whatever befalls the movers", function()
  local movers, waiting = {}, 0
  for i = 1, 20 do
    movers[i] = spawn { pos = trial.point(0, 100) }
  end
  for _ = 1, 200 do
    after(trial.number(0, 1), function()
      local e, other, fate = movers[math.random(10)], movers[math.random(11, 20)], math.random(20)
      if fate == 1 then
        e:remove()
      elseif fate < 5 then
        e:stop()
      elseif e.alive then
        waiting = waiting + 1
        wait(fate < 12 and e:move_to(other) or e:chase(other, { within = 1 }))
        waiting = waiting - 1
      end
    end)
  end
  wait(0.5)
  trial.at_least(waiting, 1)
  wait(2.5)
  expect(waiting).to_be(0)
end)

test("a kept handle hears of its action's end, while ignored ones are collected around it", function()
  local kept = {}
  for index = 1, 200 do
    task(wait, index % 7 / 60)
    kept[index] = task(function()
      wait(index % 5 / 60 + 0.01)
      return { index }
    end)
    if index % 20 == 0 then
      collectgarbage()
      wait()
    end
  end
  wait(1)
  collectgarbage()
  for index, handle in ipairs(kept) do
    expect(handle.reason).to_be "done"
    expect(handle:wait()[1]).to_be(index)
  end
end)
