local trial = require "trial"

local function keys_of(t)
  local keys = {}
  for key in pairs(t) do
    keys[#keys + 1] = key
  end
  return keys
end

test("scripts get the pure libraries, and what LÖVE's libraries expect", function()
  expect(("%5.1f"):format(1.25 + 0.01)).to_be "  1.3"
  expect(string.unpack("<i2", string.pack("<i2", -2))).to_be(-2)
  expect(utf8.len "né").to_be(2)
  expect({ unpack { 1, 2 } }).to_equal { 1, 2 }
  expect(math.pow(2, 10)).to_be(1024)
  expect(math.atan2(1, 0)).to_be(math.pi / 2)
  expect(debug.traceback "here").to_contain "lua_test.lua"
  expect(debug.getinfo(1, "S").short_src).to_contain "lua_test.lua"
end)

test("nothing reaches outside the game", function()
  expect({ io, dofile, loadfile, os.execute, os.getenv, os.remove, os.exit, debug.sethook, debug.getregistry }).to_equal {}
  expect(keys_of(os)).to_equal { "clock", "time" }
  expect(function()
    require "../../elsewhere"
  end).to_fail_with "outside the game's folder"
end)

test("load takes text alone", function()
  expect(load "return 1 + ..."(2)).to_be(3)
  expect(load("return x", "chunk", "t", { x = 5 })()).to_be(5)
  local chunk, problem = load("\27Lua", "chunk", "b")
  expect(chunk).to_be(nil)
  expect(problem).to_contain "binary"
end)

test("require takes dots, slashes and folders, and loads a file once", function()
  expect(require("library.plain").name).to_be "plain"
  expect((require "library/plain")).to_be((require "library.plain"))
  expect(require("library.folder").name).to_be "folder"
  expect(function()
    require "library.plian"
  end).to_fail_with "plain"
end)

test("the clocks follow the game's time", function()
  local clock, time = os.clock(), os.time()
  wait(2)
  expect(os.clock() - clock).to_be_near(2, 1e-9)
  expect(os.time() - time).to_be(2)
end)

trial.with_seeds(3, "the order of pairs does not depend on how the table was filled", function()
  local keys = { true, false, 1, 2, 3, -1, 0.5, 1e9, print }
  for i = 1, 10 do
    table.move({
      "key" .. i,
      {},
      spawn {},
      function()
        return i
      end,
    }, 1, 4, #keys + 1, keys)
  end
  local first, second = {}, {}
  for _, key in ipairs(keys) do
    first[key] = true
  end
  for left = #keys, 1, -1 do
    second[table.remove(keys, math.random(left))] = true
  end
  local one, other, key = keys_of(first), keys_of(second), nil
  expect(#one).to_be(49)
  for i = 1, #one do
    key = next(second, key)
    expect({ rawequal(one[i], other[i]), rawequal(one[i], key) }).to_equal { true, true }
  end
  expect(next(second, key)).to_be(nil)
end)

test("a loop over pairs or next may clear fields, and nest", function()
  for _, walk in ipairs {
    pairs,
    function(t)
      return next, t
    end,
  } do
    local t, visits, inner = { 1, 2, 3, a = 1, b = 2, c = 3 }, 0, 0
    for key in walk(t) do
      t[key], visits = nil, visits + 1
      for _ in walk(t) do
        inner = inner + 1
      end
    end
    expect({ visits, inner, next(t) }).to_equal { 6, 15 }
  end
end)

test("pairs lists a list in order, and honours __pairs", function()
  expect(keys_of { "a", "b", "c" }).to_equal { 1, 2, 3 }
  expect(keys_of(setmetatable({}, {
    __pairs = function()
      return ipairs { "x" }
    end,
  }))).to_equal { 1 }
end)

test("sort keeps equal items in their order", function()
  local items = {}
  for i = 1, 500 do
    items[i] = { rank = math.random(5), place = i }
  end
  table.sort(items, function(a, b)
    return a.rank < b.rank
  end)
  for i = 2, #items do
    trial.at_least((items[i].rank - items[i - 1].rank) * 1000 + items[i].place - items[i - 1].place, 1)
  end
end)

test("tostring tells objects apart without showing an address", function()
  local a, b = {}, {}
  expect({ tostring(a) == tostring(a), tostring(a) == tostring(b) }).to_equal { true, false }
  for _, shown in ipairs { tostring(a), tostring(print), ("%p"):format(b), ("%s"):format(b) } do
    trial.at_most(tonumber(shown:match "%x+$", 16), 0xffff)
  end
end)

test("__gc is never called", function()
  local called = false
  setmetatable({}, {
    __gc = function()
      called = true
    end,
  })
  local long = ("x"):rep(11000)
  for i = 1, 2000 do
    local _ = long .. i
  end
  pcall(collectgarbage)
  expect(called).to_be(false)
end)

test("random numbers keep to their ranges, and cover them", function()
  local seen = {}
  for _ = 1, 500 do
    trial.between(math.random(), 0, 1)
    seen[math.random(3)], seen[math.random(-2, -1)] = true, true
  end
  expect(seen).to_equal { true, true, true, [-1] = true, [-2] = true }
  expect((pcall(math.random, 2, 1))).to_be(false)
end)

test("an entity's behavior and moves do not draw on the scene's chance", function()
  math.randomseed(9)
  local expected = math.random()
  math.randomseed(9)
  local restless = behavior(function(self)
    self.drawn = math.random()
    self:wander { directions = "any" }
    wait(0.1)
  end)
  local a, b = spawn { behavior = restless }, spawn { behavior = restless }
  wait(1)
  expect(math.random()).to_be(expected)
  expect({ a.drawn == b.drawn, a.pos == b.pos }).to_equal { false, false }
end)

test("next gives the first key that pairs does, as a table is drained", function()
  local set = { [2] = true, [7] = true, [-1] = true, [0.5] = true, [true] = true, [{}] = true }
  for n = 1, 40 do
    set["key" .. n * 7 % 41] = true
  end
  local order = {}
  for key in pairs(set) do
    order[#order + 1] = key
  end
  expect({ order[1], order[2], order[3], order[4], order[5] }).to_equal { 2, 7, -1, 0.5, "key1" }
  for _, key in ipairs(order) do
    expect(next(set)).to_be(key)
    set[key] = nil
  end
  expect(next(set)).to_be(nil)
end)

test("sorting what cannot be compared is an error at the script's line", function()
  expect(function()
    table.sort { {}, {} }
  end).to_fail_with "lua_test.lua"
end)

test("a handler of a stack overflow runs, and can use Retake's functions", function()
  local function deeper()
    return 1 + deeper()
  end
  local _, message = xpcall(deeper, function(problem)
    return ("%s at %s"):format(problem:match "stack overflow", vec(1, 2))
  end)
  expect(message).to_be "stack overflow at vec(1, 2)"
end)

test("a task looks like the main coroutine", function()
  expect(coroutine.status(coroutine.running())).to_be "running"
end)

test("a weak table loses an entry within a second, and never in the middle of a tick", function()
  local weak = setmetatable({ {} }, { __mode = "v" })
  for _ = 1, 1e5 do
    local _ = {}
  end
  expect(#weak).to_be(1)
  wait(1.1)
  expect(#weak).to_be(0)
end)

test("a rail and a motion read back as the values that they were set to", function()
  local rail, motion = path.line { { 0, 0 }, { 9, 0 } }, spin(1)
  local cart = spawn { rail = rail }
  expect(cart.rail).to_be(rail)
  expect(spawn({ motion = motion }).motion).to_be(motion)
  cart:remove()
  wait(0.1)
  expect(cart.rail == rail).to_be(true)
end)
