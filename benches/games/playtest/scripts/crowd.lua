-- 200 entities: a hero, 50 with a behavior, 50 that follow waypoints and 99 with a motion.

local crowd = {}

---@return number[]
function crowd.point()
  return { math.random(960), math.random(540) }
end

---Spawns a room with pillars, round all of the crowd.
function crowd.room()
  local rows = {}
  for row = 1, 21 do
    local inside = row % 4 == 0 and ("......##"):rep(4) or ("."):rep(32)
    rows[row] = (row == 1 or row == 21) and ("#"):rep(34) or "#" .. inside .. "#"
  end
  tiles { pos = { -64, -64 }, rows = rows, legend = { ["#"] = { solid = true } } }
end

---@param mind any The behavior.
---@return table hero
function crowd.spawn(mind)
  local point = crowd.point
  local hero = spawn { name = "hero", pos = point() }
  for _ = 1, 50 do
    spawn { pos = point(), behavior = mind }
  end
  for _ = 1, 50 do
    spawn({ pos = point() }):follow({ point(), point(), point() }, { loop = "repeat" })
  end
  for _ = 1, 99 do
    spawn { pos = point(), motion = path.circle(20):over(3) }
  end
  return hero
end

return crowd
