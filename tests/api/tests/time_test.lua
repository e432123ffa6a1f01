local trial = require "trial"

trial.at_each_rate("time is counted in fixed ticks", function()
  expect(game.tick).to_be(0)
  expect(game.time).to_be(0)
  trial.ticks(10, function(tick)
    expect(game.tick).to_be(tick)
    expect(game.time).to_be_near(tick * game.dt, 1e-12)
  end)
end)

test("the rate sets the length of a tick", { rate = 144 }, function()
  expect(game.dt).to_be(1 / 144)
end)

trial.at_each_rate("a hundred waits of 0.025 s end at 2.5 s", function()
  for _ = 1, 100 do
    wait(0.025)
  end
  expect(game.time).to_be_near(2.5, 1e-9)
end)

trial.at_each_rate("any waits add up, and a task goes on from their sum", function()
  local total, reached = 0, nil
  task(function()
    for _ = 1, 200 do
      local seconds = trial.number(0.0001, 0.03)
      total = total + seconds
      wait(seconds)
      trial.between(game.time - total, -1e-9, game.dt)
    end
    reached = trial.moment()
  end):wait()
  expect(reached).to_be_near(total, 1e-9)
end)

test("what ends within 1e-9 s of a tick's end ends in that tick", function()
  wait(game.dt + 5e-10)
  expect(game.tick).to_be(1)
  wait(game.dt + 1e-7)
  expect(game.tick).to_be(3)
end)

test("tasks that wake in one tick do so in the order of their moments", function()
  local log = {}
  for _, seconds in ipairs { 0.012, 0.004, 0.008 } do
    after(seconds, function()
      log[#log + 1] = seconds
    end)
  end
  wait()
  expect(log).to_equal { 0.004, 0.008, 0.012 }
end)

test("running moves advance before any task wakes", function()
  local seen
  after(0.001, function()
    seen = find("runner").x
  end)
  spawn({ name = "runner", speed = 600 }):move_to { 100, 0 }
  wait()
  expect(seen).to_be_near(10, 1e-9)
end)

test("an action that needs no time ends at once", function()
  local e = spawn { pos = { 5, 5 } }
  expect(e:move_to({ 5, 5 }):wait()).to_be(true)
  expect(tween(e, { x = 9 }, { duration = 0 }):wait()).to_be(true)
  wait(0)
  expect(e.x).to_be(9)
  expect(game.tick).to_be(0)
end)

test("a task that loops on actions that need no time is held until the next tick", function()
  local e, rounds = spawn {}, 0
  task(function()
    while true do
      e:move_to(e.pos):wait()
      rounds = rounds + 1
    end
  end)
  local before = rounds
  wait()
  trial.at_least(rounds, before + 1)
end)

for name, wake in pairs {
  ["wait()"] = function()
    wait()
  end,
  ["a condition"] = function()
    wait(function()
      return game.tick >= 2
    end)
  end,
  ["an event"] = function()
    after(0.02, function()
      emit "bell"
    end)
    event("bell"):wait()
  end,
} do
  test(name .. " wakes at the tick's end, with nothing left over", function()
    local woke, reached
    task(function()
      wait(0.005)
      wake()
      woke = game.time
      reached = trial.moment()
    end):wait()
    expect(reached).to_be_near(woke, 1e-9)
  end)
end

test("a condition is asked once a tick, and gives its first truthy value", function()
  local asked = {}
  local result = wait(function()
    asked[game.tick] = (asked[game.tick] or 0) + 1
    return game.tick == 5 and "found"
  end)
  expect(result).to_be "found"
  expect(game.tick).to_be(5)
  expect({ table.unpack(asked, 1, 5) }).to_equal { 1, 1, 1, 1, 1 }
end)

test("wait waits for all its arguments", function()
  local e = spawn {}
  local result = wait(e:move_to { 50, 0 }, 1, function()
    return game.time > 0.7
  end)
  expect(result).to_be(true)
  expect(game.time).to_be_near(1, 1e-9)
end)

test("wait for several gives the first failure", function()
  local a, b = spawn {}, spawn {}
  after(0.1, function()
    b:remove()
  end)
  after(0.2, function()
    a:stop()
  end)
  expect({ wait(a:move_to { 100, 0 }, b:move_to { 100, 0 }, 0.5) }).to_equal { false, "removed" }
  expect(game.time).to_be_near(0.5, 1e-9)
end)

test("wait for several goes on from the moment of the last", function()
  local reached = task(function()
    wait(0.105, spawn({}):move_to { 11, 0 }, 0.102)
    return trial.moment()
  end):wait()
  expect(reached).to_be_near(0.11, 1e-9)
end)

test("race gives the winner's position and result, and cancels the others", function()
  local e = spawn {}
  local slow = e:move_to { 1000, 0 }
  local quick = task(function()
    wait(0.5)
    return "first"
  end)
  expect({ race(slow, 2, quick) }).to_equal { 3, "first" }
  expect(slow.reason).to_be "cancelled"
  wait(0.5)
  expect(e.x).to_be_near(50, 1e-9)
end)

test("a race within one tick is won by the earlier moment", function()
  expect((race(0.012, 0.004, 0.008))).to_be(2)
  local far, close = spawn {}, spawn {}
  expect((race(far:move_to { 10.9, 0 }, close:move_to { 10.8, 0 }))).to_be(2)
end)

test("a race with an action that has ended is over at once", function()
  local ended, other = task(function() end), spawn({}):move_to { 100, 0 }
  expect((race(other, ended))).to_be(2)
  expect(game.tick).to_be(0)
  expect(other.running).to_be(false)
end)

test("a condition can win a race", function()
  expect({ race(5, function()
    return game.tick == 3 and "seen"
  end) }).to_equal { 2, "seen" }
end)

test("a task runs from now with its arguments, and its result is what it returns", function()
  local began = false
  local sum = task(function(a, b)
    began = true
    wait(0.1)
    return a + b
  end, 2, 3)
  expect(began).to_be(true)
  expect(sum.running).to_be(true)
  expect(sum.reason).to_be(nil)
  expect(sum:wait()).to_be(5)
  expect(sum.reason).to_be "done"
  expect(wait(sum)).to_be(5)
  expect(task(function() end):wait()).to_be(true)
end)

test("every waiter of an action wakes", function()
  local move, woken = spawn({}):move_to { 10, 0 }, 0
  for _ = 1, 3 do
    task(function()
      move:wait()
      woken = woken + 1
    end)
  end
  wait(0.1)
  expect(woken).to_be(3)
end)

test("after calls once, as a task that may wait", function()
  local log = {}
  after(0.5, function()
    log[#log + 1] = game.tick
    wait(0.25)
    log[#log + 1] = game.tick
  end)
  wait(2)
  expect(log).to_equal { 30, 45 }
end)

trial.at_each_rate("every keeps its beat, also when that is shorter than a tick", function()
  local slow, quick = 0, 0
  local beat = every(0.07, function()
    slow = slow + 1
    wait(0.2)
  end)
  every(0.004, function()
    quick = quick + 1
  end)
  wait(3.5)
  expect({ slow, quick }).to_equal { 50, 875 }
  beat:cancel()
  wait(1)
  expect(slow).to_be(50)
end)

test("a paused move, timer or task goes on where it was", function()
  local e, rang, slept = spawn {}, nil, nil
  local actions = {
    e:move_to { 100, 0 },
    after(1, function()
      rang = game.tick
    end),
    task(function()
      wait(1)
      slept = game.tick
    end),
  }
  wait(0.25)
  for _, action in ipairs(actions) do
    action:pause()
  end
  wait(2)
  expect(e.x).to_be_near(25, 1e-9)
  for _, action in ipairs(actions) do
    action:resume()
  end
  actions[1]:wait()
  expect({ game.tick, rang, slept }).to_equal { 180, 180, 180 }
end)

test("pausing a task pauses the move that it waits for", function()
  local e = spawn {}
  local errand = task(function()
    e:move_to({ 100, 0 }):wait()
  end)
  wait(0.5)
  errand:pause()
  wait(1)
  expect(e.x).to_be_near(50, 1e-9)
  errand:resume()
  errand:wait()
  expect(game.time).to_be_near(2, 1e-9)
end)

test("waiting works through pcall and xpcall", function()
  expect({ pcall(wait, 0.5) }).to_equal { true, true }
  local ok, problem = xpcall(function()
    wait(0.5)
    error("late", 0)
  end, string.upper)
  expect({ ok, problem, game.tick }).to_equal { false, "LATE", 60 }
end)

test("a script's own coroutines work as in plain Lua", function()
  local double = coroutine.wrap(function(n)
    while true do
      n = coroutine.yield(n * 2)
    end
  end)
  expect(double(1)).to_be(2)
  wait()
  expect(double(21)).to_be(42)
  local once = coroutine.create(function()
    return "over"
  end)
  expect({ coroutine.resume(once) }).to_equal { true, "over" }
  expect(coroutine.status(once)).to_be "dead"
end)

test("waiting inside a script's own coroutine is an error that says so", function()
  expect(coroutine.wrap(function()
    wait(1)
  end)).to_fail_with "coroutine"
end)

test("a wait that rounding has made just less than nothing ends at once", function()
  wait(0.3 - (0.1 + 0.2))
  expect(game.tick).to_be(0)
end)
