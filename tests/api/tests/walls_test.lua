local trial = require "trial"

test("a layer is anchored top left, and counts its cells from 1", function()
  local layer = trial.walls({ "#..#", "####" }, { pos = { 100, 200 }, tile = 10 })
  expect(layer.size).to_be(vec(40, 20))
  expect(layer:cell(1, 1)).to_be(vec(105, 205))
  expect(layer:cell(4, 2)).to_be(vec(135, 215))
  expect({ layer:cell_at { 139, 211 } }).to_equal { 4, 2 }
  expect(layer:get(4, 1)).to_be "#"
  expect(layer:get(9, 9)).to_be(nil)
end)

test("cell and cell_at undo each other on a layer that moves and spins", function()
  local layer = trial.walls({ "###", "###" }, { motion = path.circle(50):over(3) + spin(4) })
  wait(1)
  expect(layer:cell(1, 1)).to_be_near(layer.world_pos + { -16, 16 }, 1e-6)
  expect({ layer:cell_at(layer:cell(3, 2)) }).to_equal { 3, 2 }
end)

test("set changes a wall at once", function()
  local layer, e = trial.walls { ".#." }, spawn { pos = { 16, 16 } }
  expect(e:sees { 80, 16 }).to_be(false)
  layer:set(2, 1, ".")
  expect(e:sees { 80, 16 }).to_be(true)
  layer:set(3, 1, "#")
  expect({ layer:get(3, 1), e:sees { 200, 16 } }).to_equal { "#", false }
end)

test("ragged rows end in empty tiles", function()
  local layer = trial.walls { "#", "# #", "" }
  expect(layer.size).to_be(vec(96, 96))
  expect({ at(layer:cell(3, 1)), at(layer:cell(2, 2)), at(layer:cell(3, 2)) }).to_equal { {}, {}, { layer } }
end)

test("the legend may name the dot, and only solid tiles are walls", function()
  tiles { rows = { "~~." }, tile = 32, legend = { ["~"] = { color = "blue" }, ["."] = { solid = true } } }
  local e = spawn { pos = { -50, 16 }, size = { 8, 8 } }
  e:push({ 500, 0 }, { duration = 0.1 }):wait()
  expect(e.x).to_be_near(60, 1e-6)
end)

test("sight needs range, and no wall between", function()
  local eye, other = spawn { solid = true }, spawn { pos = { 300, 400 }, solid = true }
  expect({ eye:sees(other), eye:sees(other, 500), eye:sees(other, 499) }).to_equal { true, true, false }
  local screen = trial.block(100, 190, 200, 210, { tags = { "glass" } })
  expect({ eye:sees(other), other:sees(eye), eye:sees { 300, 0 } }).to_equal { false, false, true }
  eye.ignores = screen.tags
  expect(eye:sees(other)).to_be(true)
end)

test("sight passes neither a seam nor a corner where walls touch", function()
  trial.walls { ".#", "#.", "#." }
  expect(spawn({ pos = { 16, 16 } }):sees { 48, 48 }).to_be(false)
  expect(spawn({ pos = { -16, 64 } }):sees { 48, 64 }).to_be(false)
end)

test("the edge of the walk area hides what is round the corner", function()
  walk_area(trial.box(0, 0, 300, 300), trial.box(100, 100, 200, 200))
  local eye = spawn { pos = { 50, 150 } }
  expect({ eye:sees { 250, 150 }, eye:sees { 50, 290 } }).to_equal { false, true }
end)

test("an entity with its feet on the floor sees along it, and not through it", function()
  trial.walls { "########" }
  local eye = spawn { pos = { 16, 0 }, anchor = "feet" }
  expect({ eye:sees { 200, 0 }, eye:sees { 200, -50 }, eye:sees { 16, 100 } }).to_equal { true, true, false }
end)

trial.at_each_rate("a push covers its offset in its duration, along its ease", function()
  local e = spawn {}
  local push = e:push({ 100, 0 }, { duration = 1, ease = "out_quad" })
  wait(0.5)
  expect(e.x).to_be_near(75, 1e-9)
  expect(push:wait()).to_be(true)
  expect(e.x).to_be_near(100, 1e-9)
  expect(game.time).to_be_near(1, 1e-9)
end)

test("a push ends blocked at a wall, however thin", function()
  local wall, e = trial.block(100, -50, 101, 50), spawn {}
  local hit = e:event "wall"
  expect({ e:push({ 5000, 0 }, { duration = 0.05 }):wait() }).to_equal { false, "blocked" }
  expect(e.x).to_be_near(84, 1e-6)
  expect(hit:wait()).to_be(vec(-1, 0))
  expect(e:overlaps(wall)).to_be(false)
  expect(e:push({ 0, 30 }, { duration = 0.1 }):wait()).to_be(true)
  expect(e:push({ -30, 0 }, { duration = 0.1 }):wait()).to_be(true)
end)
