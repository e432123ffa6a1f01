-- Behaviors that set their own x and y in every tick.

local crowd = require "crowd"

crowd.spawn(behavior {
  update = function(self, dt)
    self.x, self.y = (self.x + 60 * dt) % 960, (self.y + 20 * dt) % 540
  end,
})
