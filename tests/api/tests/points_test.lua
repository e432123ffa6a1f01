test("points add, scale and compare by value", function()
  local a, b = vec(3, 4), vec(1, -2)
  expect(a + b).to_be(vec(4, 2))
  expect(a - b).to_be(vec(2, 6))
  expect(a * 2).to_be(vec(6, 8))
  expect(2 * a).to_be(vec(6, 8))
  expect(a / 2).to_be(vec(1.5, 2))
  expect(-a).to_be(vec(-3, -4))
  expect({ a == vec(3, 4), a == b }).to_equal { true, false }
  expect({ a.x, a.y, a:unpack() }).to_equal { 3, 4, 3, 4 }
end)

test("points measure", function()
  local a = vec(3, 4)
  expect(a:length()).to_be(5)
  expect(a:normalized()).to_be_near({ 0.6, 0.8 }, 1e-15)
  expect(vec(0, 0):normalized()).to_be(vec(0, 0))
  expect(a:distance { 8, 16 }).to_be(13)
  expect(a:dot { 2, -1 }).to_be(2)
  expect(a:lerp({ 7, 0 }, 0.25)).to_be(vec(4, 3))
end)

test("positive angles turn clockwise, toward +y", function()
  expect(vec(0, 2):angle()).to_be_near(math.pi / 2, 1e-15)
  expect(vec(2, 0):rotated(math.pi / 2)).to_be_near({ 0, 2 }, 1e-15)
end)

test("a point cannot be changed", function()
  local a = vec(1, 2)
  expect((pcall(function()
    a.x = 5
  end))).to_be(false)
  expect(a.x).to_be(1)
end)

test("a list, a table with x and y, and an entity all serve as points", function()
  for _, point in ipairs { vec(6, 8), { 6, 8 }, { x = 6, y = 8 }, spawn { pos = { 6, 8 } } } do
    expect(vec(0, 0):distance(point)).to_be(10)
    expect(vec(1, 1) + point).to_be(vec(7, 9))
    local e = spawn { pos = point }
    expect(e.pos).to_be(vec(6, 8))
  end
end)

test("numbers are doubles throughout", function()
  local e = spawn {}
  for _, field in ipairs { "x", "y", "z", "angle", "scale", "speed", "alpha", "radius", "vx", "vy", "gravity" } do
    e[field] = 0.1
    expect({ field, e[field] }).to_equal { field, 0.1 }
  end
end)
