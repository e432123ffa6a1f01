-- 10,000 entities, each with a behavior that moves and waits.

local stroller = behavior(function(self)
  self:move_by({ math.random(-40, 40), math.random(-40, 40) }):wait()
  wait(0.5)
end)

for _ = 1, 10000 do
  spawn { pos = { math.random(960), math.random(540) }, size = 4, behavior = stroller }
end
