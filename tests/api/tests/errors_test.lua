local nan = 0 / 0

-- Each is one line, which the error must name, with the words that it must hold.
local mistakes = {
  { "e:wander { direction = 4 }", '"direction"', '"directions"' },
  { "e:move_to({ 1, 1 }, { duraton = 1 })", '"duraton"', '"duration"' },
  { "e:move_to({ 1, 1 }, { ease = 'in_qaud' })", '"in_qaud"', '"in_quad"' },
  { "e:follow({ { 1, 1 } }, { loop = 'pingpon' })", '"pingpong"' },
  { "e:chase(e, { directions = 'horizontl' })", '"horizontal"' },
  { "e:wander { directions = 5 }", "directions", "5" },
  { "e:move_to 'home'", "move_to", "point", "home" },
  { "e:move_to()", "move_to", "point" },
  { "e:move_to { nan, 0 }", "move_to", "NaN" },
  { "e.move_to { 1, 1 }", "move_to" },
  { "e:move_to({ 1, 1 }, { speed = -1 })", "speed", "-1" },
  { "e:follow {}", "follow", "point" },
  { "e:rewind(1)", "remember" },
  { "e.x = nan", "x", "NaN" },
  { "e.x = math.huge", "x", "inf" },
  { "e.x = 'left'", "number", "left" },
  { "e.pos = 5", "pos", "point" },
  { "e.anchor = 'foot'", '"feet"' },
  { "e.color = 'purpel'", '"purple"' },
  { "e.sprite = 'heor.json'", "hero.json" },
  { "spawn { speed = 'fast' }", "speed", "fast" },
  { "spawn(5)", "spawn", "5" },
  { "vec(1, 'a')", "vec", "number" },
  { "vec(nan, 0)", "NaN" },
  { "e.pos = vec(0, 0) / 0" },
  { "wait 'soon'", "wait", "soon" },
  { "return wait 'soon'", "wait", "soon" },
  { "wait(nan)", "wait", "NaN" },
  { "race()", "race" },
  { "task(5)", "task", "function" },
  { "after(1)", "after", "function" },
  { "tween(e, { alhpa = 0 }, { duration = 1 })", "alhpa", '"alpha"' },
  { "tween(e, { x = 1 }, { time = 1 })", '"time"' },
  { "on('click')", "function" },
  { "input.down 'spcae'", '"space"' },
  { "simulate.press 'jmup'", '"jump"' },
  { "play(5)", "cutscene" },
  { "choose {}", "choose" },
  { "choose { false }", "choose" },
  { "sound 'beeb.wav'", "beep.wav" },
  { "load_map 'rom.tmx'", "room.tmx" },
  { "path.load 'sqare'", "square" },
  { "path.load 'broken'", "broken.json" },
  { "path.line {}", "point" },
  { "path.bezier { { 0, 0 }, { 1, 1 } }", "4", "2" },
  { "path.svg 'M 0 0 L x'", "SVG" },
  { "path.circle(nan)", "NaN" },
  { "timer(0)", "timer", "0" },
  { "path.circle(5):over(0)", "0" },
  { "clock.time = nan", "NaN" },
  { "camera.zoom = 0", "zoom" },
  { "tiles { rows = { '#?' }, legend = { ['#'] = { solid = true } } }", "?", "legend" },
  { "parallax { layers = { 'dot.png' }, direction = 'lfet' }", '"left"' },
  { "walk_area { { 0, 0 }, { 1, 1 } }", "walk_area" },
}

for _, mistake in ipairs(mistakes) do
  test(mistake[1] .. " is an error at its own line", function()
    local chunk = assert(load("local e, nan = ...\n" .. mistake[1], "=mistake"))
    local ok, problem = pcall(chunk, spawn {}, nan)
    expect({ ok, type(problem) }).to_equal { false, "string" }
    expect(problem).to_contain "mistake:2:"
    for i = 2, #mistake do
      expect(problem).to_contain(mistake[i])
    end
  end)
end

test("an error names the script's file", function()
  expect(function()
    spawn({}):move_to "home"
  end).to_fail_with("tests/errors_test.lua:" .. debug.getinfo(1, "l").currentline - 1 .. ":")
end)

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
