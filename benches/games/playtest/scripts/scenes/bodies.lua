-- Bodies that run and jump.

local crowd = require "crowd"

crowd.room()
crowd.spawn(behavior(function(self)
  self.gravity, self.vx = 900, math.random(-80, 80)
  self.vy = self.ground and -300 or self.vy
  wait(1)
end))
