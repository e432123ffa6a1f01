-- The hero, seen from above.

return behavior {
  defaults = { speed = 170, hitbox = { 20, 12 }, radius = 10 },
  start = function(self)
    self:set_physics { step = 8 }
  end,
  update = function(self)
    self.vx, self.vy = (input.direction() * self.speed):unpack()
  end,
}
