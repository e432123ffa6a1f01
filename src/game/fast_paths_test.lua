-- Calls each fast path and its native with the same arguments. The test in Rust fills `natives`.

spawn { pos = { 0, 20 }, size = { 200, 10 }, solid = true }
local parent, gone = spawn { pos = { 5, 7 }, angle = 1 }, spawn { pos = { 3, 4 } }
gone:remove()
rawset(_G, "natives", {})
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

local function outcome(call, ...)
  local worked, result = pcall(call, ...)
  return tostring(worked) .. " " .. tostring(result) .. (math.type(result) or "")
end

local function after_writing(call, key, value)
  local entity = spawn { pos = { 1, 2 }, parent = parent }
  local text = outcome(call, entity, key, value):gsub("%d", "")
  return ("%s %s %a %a"):format(text, entity.world_pos, entity.vx, entity.vy)
end

while next(_G.natives) == nil do
  wait()
end
for fast_path, native in pairs(_G.natives) do
  local probe = spawn {}
  local writes = pcall(native, probe, "x", 9) and probe.x == 9
  for first = 1, #values + 1 do
    for second = 1, #values + 1 do
      local check, a, b = writes and after_writing or outcome, values[first], values[second]
      local fast, slow = check(fast_path, a, b), check(native, a, b)
      assert(fast == slow, ("for %s and %s: %s, and not %s"):format(a, b, fast, slow))
    end
  end
end
game.quit()
