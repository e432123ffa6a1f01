local trial = require "trial"

local pi = math.pi

local function expect_even_pace(p)
  local step = p.length * 1e-6
  for i = 0, 499 do
    local distance = p.length * (i + math.random() * 0.9) / 500
    expect(p:at_distance(distance):distance(p:at_distance(distance + step)) / step).to_be_near(1, 1e-3)
  end
end

test("a line is measured by distance", function()
  local p = path.line { { 0, 0 }, { 30, 0 }, { 30, 0 }, { 30, 40 } }
  expect(p.length).to_be(70)
  expect(p:at(0.5)).to_be_near({ 30, 5 }, 1e-9)
  expect(p:at_distance(10)).to_be_near({ 10, 0 }, 1e-9)
  expect(p:direction_at(0.9)).to_be_near({ 0, 1 }, 1e-9)
  expect(p:closed().length).to_be(120)
  expect(p:closed():at(1)).to_be_near({ 0, 0 }, 1e-9)
end)

test("round paths start at (r, 0) and go clockwise", function()
  local circle, arc = path.circle(50), path.arc(10, pi / 2, 2 * pi)
  expect(circle.length).to_be_near(100 * pi, 1e-4)
  expect(circle:at(0.1)).to_be_near(vec(50, 0):rotated(0.2 * pi), 1e-4)
  expect(circle:direction_at(0)).to_be_near({ 0, 1 }, 1e-6)
  expect(arc.length).to_be_near(15 * pi, 1e-4)
  expect(arc:at(1 / 3)).to_be_near({ -10, 0 }, 1e-4)
  expect(path.arc(10, 0, -pi):at(0.5)).to_be_near({ 0, -10 }, 1e-4)
  expect(path.ellipse(100, 10):at(0.25)).to_be_near({ 0, 10 }, 1e-4)
end)

test("an ellipse of 10:1 has its true length and an even pace", function()
  local p, length = path.ellipse(500, 50), 0
  -- The midpoint rule is exact to rounding on a smooth periodic function.
  for i = 1, 1000 do
    local angle = 2 * pi * i / 1000
    length = length + vec(500 * math.sin(angle), 50 * math.cos(angle)):length() * 2 * pi / 1000
  end
  expect(p.length).to_be_near(length, 1e-4)
  expect_even_pace(p)
end)

trial.with_seeds(4, "a curve passes through uneven points at an even pace, without turning back", function()
  local points = { vec(0, 0) }
  for i = 2, 9 do
    points[i] = points[i - 1] + vec(i % 2 == 0 and 300 or 6, 0):rotated(trial.number(-0.6, 0.6))
  end
  local p = path.curve(points)
  for _, point in ipairs(points) do
    expect((p:nearest(point))).to_be_near(point, 1e-4)
  end
  for i = 0, 1000 do
    trial.at_least(p:direction_at(i / 1000).x, 0.01)
  end
  expect_even_pace(p)
end)

test("a closed curve is smooth where it closes", function()
  local p = path.curve({ { 0, 0 }, { 200, 10 }, { 180, 90 }, { -5, 20 } }):closed()
  expect(p:at(1)).to_be_near({ 0, 0 }, 1e-4)
  expect(p:direction_at(1 - 1e-7)).to_be_near(p:direction_at(1e-7), 1e-4)
end)

test("a Bézier parabola has the length of its formula", function()
  local p = path.bezier { { 0, 0 }, { 100, 0 }, { 200, 100 }, { 300, 300 } }
  expect(p.length).to_be_near(300 * (2 * math.sqrt(5) + math.log(2 + math.sqrt(5))) / 4, 1e-4)
  local point = p:at(0.37)
  expect(point.y).to_be_near(point.x ^ 2 / 300, 1e-4)
end)

test("SVG data takes lines, arcs and curves, absolute and relative", function()
  expect(path.svg("M10 10 h30 v40 Z").length).to_be_near(120, 1e-4)
  local bow = path.svg "M0,0 A50,50 0 0 1 100,0"
  expect(bow.length).to_be_near(50 * pi, 1e-4)
  expect(bow:at(0.5)).to_be_near({ 50, -50 }, 1e-4)
  expect(path.svg("m0 0 q50 100 100 0"):at(0.5)).to_be_near({ 50, 50 }, 1e-4)
end)

test("load reads a path file", function()
  local p = path.load "square"
  expect(p.length).to_be(400)
  expect(p:at(0.875)).to_be_near({ 0, 50 }, 1e-9)
end)

test("nearest gives the point and its progress", function()
  local point, progress = path.circle(50):nearest { 0, -300 }
  expect(point).to_be_near({ 0, -50 }, 1e-4)
  expect(progress).to_be_near(0.75, 1e-6)
end)

trial.with_seeds(3, "no point of a path is nearer than nearest", function()
  local p = path.curve(trial.points(6, -200, 200)) .. path.ellipse(90, 15)
  for _, point in ipairs(trial.points(10, -300, 300)) do
    local found, progress = p:nearest(point)
    expect(p:at(progress)).to_be_near(found, 1e-4)
    for i = 0, 300 do
      trial.at_least(p:at(i / 300):distance(point), found:distance(point) - 1e-4)
    end
  end
end)

trial.with_seeds(3, "any path can be reversed, shifted, scaled, rotated and joined", function()
  local points = trial.points(7, -200, 200)
  for _, p in ipairs {
    path.line(points),
    path.curve(points),
    path.bezier(points),
    path.ellipse(80, 20),
    path.arc(40, 1, 3),
  } do
    local t, tail = math.random(), path.line { { 5, 5 }, { 5, 105 } }
    expect(p:reversed():at(1 - t)).to_be_near(p:at(t), 1e-4)
    expect(p:shifted({ 3, 4 }):at(t)).to_be_near(p:at(t) + { 3, 4 }, 1e-4)
    expect(p:scaled(2.5):at(t)).to_be_near(p:at(t) * 2.5, 1e-3)
    expect(p:rotated(1):at(t)).to_be_near(p:at(t):rotated(1), 1e-4)
    expect((p .. tail).length).to_be_near(p.length + 100, 1e-4)
    expect((p .. tail):at(1)).to_be_near(p:at(1) + { 0, 100 }, 1e-4)
  end
end)

test("a path of no length stays at its point, and gives no NaN", function()
  local origin = { 0, 0 }
  for _, p in ipairs {
    path.line { origin },
    path.curve({ origin, origin, origin }):closed(),
    path.bezier { origin, origin, origin, origin },
    path.circle(0),
    path.pendulum(0, 1),
    path.circle(5):scaled(0),
  } do
    local motion = p:over(1)
    expect({ p.length, p:direction_at(0.5):length(), select(2, p:nearest { 3, 4 }) }).to_equal { 0, 1, 0 }
    for _, point in ipairs { p:at(0.5), motion:at(0.3), motion:velocity_at(0.3), motion:acceleration_at(0.3) } do
      expect(point).to_be_near(origin, 1e-12)
    end
  end
end)
