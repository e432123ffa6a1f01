-- Behaviors that follow curves.

local crowd = require "crowd"

crowd.spawn(behavior(function(self)
  self:follow(path.curve { self.pos, crowd.point(), crowd.point() }):wait()
end))
