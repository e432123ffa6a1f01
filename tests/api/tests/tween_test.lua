local trial = require "trial"

test("a tween moves numbers and points of an entity, and ends exactly", function()
  local e = spawn { pos = { 0, 10 }, hp = 10 }
  local action = tween(e, { pos = { 0.3, 30 }, alpha = 0.1, angle = 2, hp = 0 }, { duration = 2 })
  wait(0.5)
  expect(e.pos).to_be_near({ 0.075, 15 }, 1e-9)
  expect(e.alpha).to_be_near(0.775, 1e-6)
  expect(e.angle).to_be_near(0.5, 1e-9)
  expect(e.hp).to_be_near(7.5, 1e-9)
  expect(e.velocity).to_be_near({ 0.15, 10 }, 1e-6)
  expect(action:wait()).to_be(true)
  expect({ game.tick, e.x, e.y, e.alpha, e.hp }).to_equal { 120, 0.3, 30, 0.1, 0 }
end)

test("a tween moves numbers and points of a table", function()
  local values = { n = 1, at = vec(0, 0), other = 7 }
  tween(values, { n = 5, at = { 10, -20 } }, { duration = 1, ease = "in_quad" })
  wait(0.5)
  expect(values.n).to_be_near(2, 1e-9)
  expect(values.at).to_be_near({ 2.5, -5 }, 1e-9)
  expect(values.other).to_be(7)
end)

test("a tween moves colours", function()
  local e = spawn { color = "#000000" }
  tween(e, { color = "#c86400" }, { duration = 1 })
  wait(0.5)
  expect(vec(e.color[1], e.color[2]) * 255).to_be_near({ 100, 50 }, 1e-9)
  wait(0.5)
  expect(e.color).to_be "#c86400"
end)

for name, make in pairs {
  ["an entity"] = spawn,
  ["a table"] = function(fields)
    return fields
  end,
} do
  test("a later tween of " .. name .. " takes over just the fields that it names", function()
    local target = make { x = 0, y = 0 }
    local first = tween(target, { x = 100, y = 100 }, { duration = 1 })
    wait(0.5)
    tween(target, { x = 0 }, { duration = 1 })
    expect(first:wait()).to_be(true)
    expect(target.x).to_be_near(25, 1e-9)
    expect(target.y).to_be(100)
  end)
end

test("a tween of x takes over half of a tween of pos", function()
  local e = spawn {}
  tween(e, { pos = { 100, 100 } }, { duration = 1 })
  wait(0.5)
  tween(e, { x = 0 }, { duration = 1 })
  wait(0.5)
  expect(e.pos).to_be_near({ 25, 100 }, 1e-9)
end)

test("a tween that loses all its fields is interrupted", function()
  local e = spawn {}
  local first = tween(e, { x = 100 }, { duration = 1 })
  wait(0.5)
  tween(e, { x = 0, y = 5 }, { duration = 1 })
  expect({ first:wait() }).to_equal { false, "interrupted" }
end)

trial.at_each_rate("chained tweens carry their leftover time", function()
  local values = { n = 0 }
  task(function()
    for goal = 1, 100 do
      tween(values, { n = goal }, { duration = 0.013 }):wait()
    end
  end)
  wait(1)
  expect(values.n).to_be_near(1 / 0.013, 1e-6)
end)

test("an ease that is a function is sampled once", function()
  local e, calls = spawn {}, 0
  tween(e, { x = 100 }, {
    duration = 1,
    ease = function(t)
      calls = calls + 1
      return t * t * t
    end,
  })
  local sampled = calls
  wait(0.5)
  expect(e.x).to_be_near(12.5, 0.01)
  expect(calls).to_be(sampled)
end)

test("the thirty curves run from 0 to 1, and out mirrors in", function()
  for family in ("sine quad cubic quart quint expo circ back elastic bounce"):gmatch "%a+" do
    for _, way in ipairs { "in_", "out_", "in_out_" } do
      expect(ease[way .. family](0)).to_be_near(0, 1e-12)
      expect(ease[way .. family](1)).to_be_near(1, 1e-12)
    end
    local t = math.random()
    expect(ease["out_" .. family](t)).to_be_near(1 - ease["in_" .. family](1 - t), 1e-9)
    expect(ease["in_out_" .. family](t)).to_be_near(1 - ease["in_out_" .. family](1 - t), 1e-9)
  end
  expect(ease.linear(0.3)).to_be(0.3)
  expect(ease.in_quint(0.5)).to_be(1 / 32)
end)
