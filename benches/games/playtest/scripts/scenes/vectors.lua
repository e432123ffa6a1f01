-- Behaviors that work out their pos with vec in every tick.

local crowd = require "crowd"

crowd.spawn(behavior {
  update = function(self, dt)
    self.pos = self.pos + (self.pos - { 480, 270 }):rotated(2) * dt
  end,
})
