-- Behaviors that move and wait.

local crowd = require "crowd"

crowd.spawn(behavior(function(self)
  self:move_to(crowd.point()):wait()
  wait(0.5)
end))
