local nan = 0 / 0

-- Each is one line, which the error must name, with the words that it must hold.
-- stylua: ignore
local mistakes = {
  { function(e) e:wander { direction = 4 } end, '"direction"', '"directions"' },
  { function(e) e:move_to({ 1, 1 }, { duraton = 1 }) end, '"duraton"', '"duration"' },
  { function(e) e:move_to({ 1, 1 }, { ease = "in_qaud" }) end, '"in_qaud"', '"in_quad"' },
  { function(e) e:follow({ { 1, 1 } }, { loop = "pingpon" }) end, '"pingpong"' },
  { function(e) e:chase(e, { directions = "horizontl" }) end, '"horizontal"' },
  { function(e) e:wander { directions = 5 } end, "directions", "5" },
  { function(e) e:move_to "home" end, "move_to", "point", "home" },
  { function(e) e:move_to() end, "move_to", "point" },
  { function(e) e:move_to { nan, 0 } end, "move_to", "NaN" },
  { function(e) e.move_to { 1, 1 } end, "move_to" },
  { function(e) e:move_to({ 1, 1 }, { speed = -1 }) end, "speed", "-1" },
  { function(e) e:rewind(1) end, "remember" },
  { function(e) e.x = nan end, "x", "NaN" },
  { function(e) e.x = math.huge end, "x", "inf" },
  { function(e) e.x = "left" end, "number", "left" },
  { function(e) e.pos = 5 end, "pos", "point" },
  { function(e) e.anchor = "foot" end, '"feet"' },
  { function(e) e.color = "purpel" end, '"purple"' },
  { function(e) e.sprite = "heor.json" end, "hero.json" },
  { function() spawn { speed = "fast" } end, "speed", "fast" },
  { function() spawn(5) end, "spawn", "5" },
  { function() vec(1, "a") end, "vec", "number" },
  { function() vec(nan, 0) end, "NaN" },
  { function(e) e.pos = vec(0, 0) / 0 end },
  { function() wait "soon" end, "wait", "soon" },
  { function() return wait "soon" end, "wait", "soon" },
  { function() wait(nan) end, "wait", "NaN" },
  { function() race() end, "race" },
  { function() task(5) end, "task", "function" },
  { function() after(1) end, "after", "function" },
  { function(e) tween(e, { alhpa = 0 }, { duration = 1 }) end, "alhpa" },
  { function(e) tween(e, { x = 1 }, { time = 1 }) end, '"time"' },
  { function() on("click") end, "function" },
  { function() input.down "spcae" end, '"space"' },
  { function() simulate.press "jmup" end, '"jump"' },
  { function() play(5) end, "cutscene" },
  { function() choose "a" end, "choose" },
  { function() choose { { "a", onse = true } } end, "choose" },
  { function() sound "beeb.wav" end, "beep.wav" },
  { function() load_map "rom.tmx" end, "room.tmx" },
  { function() path.load "sqare" end, "square" },
  { function() path.load "broken" end, "broken.json" },
  { function() path.line {} end, "point" },
  { function() path.bezier { { 0, 0 }, { 1, 1 } } end, "4", "2" },
  { function() path.svg "M 0 0 L x" end, "SVG" },
  { function() path.circle(nan) end, "NaN" },
  { function() timer(0) end, "timer", "0" },
  { function() path.circle(5):over(0) end, "0" },
  { function() clock.time = nan end, "NaN" },
  { function() camera.zoom = 0 end, "zoom" },
  { function() tiles { rows = { "#?" }, legend = { ["#"] = { solid = true } } } end, "?", "legend" },
  { function() parallax { layers = { "dot.png" }, direction = "lfet" } end, '"left"' },
  { function() walk_area { { 0, 0 }, { 1, 1 } } end, "walk_area" },
}

for _, mistake in ipairs(mistakes) do
  local line = debug.getinfo(mistake[1], "S").linedefined
  test(("the mistake on line %d is an error at that line"):format(line), function()
    local ok, problem = pcall(mistake[1], spawn {})
    expect({ ok, type(problem) }).to_equal { false, "string" }
    expect(problem).to_contain(("tests/errors_test.lua:%d:"):format(line))
    for i = 2, #mistake do
      expect(problem).to_contain(mistake[i])
    end
  end)
end

test("a refused call changes nothing", function()
  local e = spawn { x = 5 }
  local move = e:move_to { 100, 0 }
  pcall(e.move_to, e, { 1, 1 }, { duraton = 1 })
  pcall(spawn, { name = "half", speed = "fast" })
  pcall(function()
    e.pos = { 1, nan }
  end)
  expect({ move.running, e.x, find "half" }).to_equal { true, 5 }
end)

test("endless recursion is an error with its line", function()
  local function deeper()
    return 1 + deeper()
  end
  expect(deeper).to_fail_with "errors_test.lua:"
end)

test("an expectation that does not hold fails", function()
  for _, claim in ipairs {
    { 1, "to_be", 2 },
    { {}, "to_be", {} },
    { 1, "to_be_near", 1.2, 0.1 },
    { nan, "to_be_near", 1, 0.1 },
    { vec(0, 0), "to_be_near", { 0, 1 }, 0.1 },
    { { 1, { 2 } }, "to_equal", { 1, { 3 } } },
    { { 1, extra = true }, "to_equal", { 1 } },
    { { 1 }, "to_equal", { 1, missing = true } },
    { { spawn {} }, "to_equal", { spawn {} } },
    { "abc", "to_contain", "a.c" },
    { function() end, "to_fail_with", "" },
    { error, "to_fail_with", "other words" },
  } do
    assert(not pcall(expect(claim[1])[claim[2]], claim[3], claim[4]), claim[2] .. " passed")
  end
end)

test("to_equal compares tables at any depth, entities by identity, and ends on a loop", function()
  local e, one, other = spawn {}, {}, {}
  one.next, other.next = one, other
  expect({ { { e, 1 } }, one }).to_equal { { { e, 1.0 } }, other }
end)
