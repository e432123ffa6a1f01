-- Calls each fast path and its native with the same arguments. The test in Rust fills `metatables`.

spawn { pos = { 0, 20 }, size = { 200, 10 }, solid = true }
local parent, gone = spawn { pos = { 5, 7 }, angle = 1 }, spawn { pos = { 3, 4 } }
gone:remove()
rawset(_G, "metatables", {})
rawset(_G, "hero", spawn { name = "hero", size = 8, gravity = 900, speed = 70 })
rawset(_G, "point", vec(3, -4))

local values = { 0, -0.0, 2, -2.5, 1e300, 0 / 0, math.huge, math.maxinteger, "2", true, print, gone }
local tables = { {}, { 1, 2 }, { 1 }, { 1, "2" }, { 1, 2, 3 }, { 1e300, 0 }, { x = 1, y = 2 }, vec(0, 0) }
table.move(tables, 1, #tables, #values + 1, values)
for name in ("x y pos vx vy speed angle ground hero nobody length remove size"):gmatch "%S+" do
  table.insert(values, name)
end
table.insert(values, _G.hero)
table.insert(values, _G.point)
table.insert(values, spawn { parent = parent, x = 2, vy = 3 })

-- An error's line depends on how the native was reached.
local function outcome(call, ...)
  local worked, result = pcall(call, ...)
  local text = tostring(result):gsub("^[%w./]+:%d+: ", "")
  return tostring(worked) .. " " .. text .. (math.type(result) or "")
end

local function after_writing(call, key, value)
  local entity = spawn { pos = { 1, 2 }, parent = parent }
  local text = outcome(call, entity, key, value):gsub("%d", "")
  return ("%s %s %a %a"):format(text, entity.world_pos, entity.vx, entity.vy)
end

while next(_G.metatables) == nil do
  wait()
end

local function compare(check, fast_path, native)
  for first = 1, #values + 1 do
    for second = 1, #values + 1 do
      local a, b = values[first], values[second]
      local fast, slow = check(fast_path, a, b), check(native, a, b)
      assert(fast == slow, ("for %s and %s: %s, and not %s"):format(a, b, fast, slow))
    end
  end
end

-- Only Lua's own instructions try a fast path, so a native that `pcall` calls runs without one.
local hero, point, entity_meta, point_meta = _G.hero, _G.point, _G.metatables.hero, _G.metatables.point
for _, source in ipairs { { hero, entity_meta }, { values[#values], entity_meta }, { point, point_meta } } do
  compare(function(call, key)
    return outcome(call, source[1], key)
  end, function(object, key)
    return object[key]
  end, source[2].__index)
end
compare(after_writing, function(entity, key, value)
  entity[key] = value
end, entity_meta.__newindex)
compare(outcome, function(name)
  return find(name)
end, find)
compare(function(call, target, range)
  return outcome(call, hero, target, range)
end, function(entity, target, range)
  return (entity:sees(target, range))
end, hero.sees)

local operators = {}
function operators.__add(a, b)
  return a + b
end
function operators.__sub(a, b)
  return a - b
end
function operators.__mul(a, b)
  return a * b
end
function operators.__div(a, b)
  return a / b
end
for name, operator in pairs(operators) do
  compare(function(call, other)
    return outcome(call, point, other) .. (type(other) == "string" and "" or outcome(call, other, point))
  end, operator, point_meta[name])
end
assert(
  point * 2 == vec(6, -8)
    and 2 * point == vec(6, -8)
    and point / 2 == vec(1.5, -2)
    and 12 / point == vec(4, -3)
)
game.quit()
