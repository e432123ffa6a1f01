-- Behaviors that find their way round walls.

local crowd = require "crowd"

crowd.room()
crowd.spawn(behavior(function(self)
  self:walk_to(crowd.point()):wait()
  wait(0.5)
end))
