-- A fight of 200 monsters. With a count, it also has that many particles at a time: half from streams, and half
-- from ten bursts a second.

local effects = require "retake.effects"

---@type fun(name: string): any
local setting = _G["setting"]
local count = setting "count"
local hero = spawn { pos = { 480, 270 }, motion = path.circle(150):over(5) }
local monster = behavior(function(self)
  race(self:chase(hero, { within = 30, every = 0.2 }), 1 + math.random())
  race(self:wander { directions = 8 }, 1 + math.random())
end)

for number = 1, 200 do
  local self = spawn { pos = { math.random(960), math.random(540) }, size = 16, behavior = monster }
  if count > 0 and number <= 10 then
    effects.stream(self, { rate = count / 20, life = 1, drag = 2, gravity = 100, color = { "gold", "red" } })
  end
end

every(0.1, function()
  if count > 0 then
    effects.burst {
      pos = hero,
      count = count / 20,
      life = 1,
      drag = 2,
      color = { "white", "gold" },
      blend = "add",
    }
  end
end)
