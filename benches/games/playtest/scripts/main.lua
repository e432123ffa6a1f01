-- 200 entities, 50 of them with a behavior, and a cutscene that is playing after ten minutes.

local guard = require "guard"
local function point()
  return { math.random(960), math.random(540) }
end

local hero = spawn { name = "hero", pos = point() }
for _ = 1, 50 do
  spawn { pos = point(), behavior = guard }
end
for _ = 1, 50 do
  spawn({ pos = point() }):follow({ point(), point(), point() }, { loop = "repeat" })
end
for _ = 1, 99 do
  spawn { pos = point(), motion = path.circle(20):over(3) }
end

wait(590)
play(require "talk", hero)
