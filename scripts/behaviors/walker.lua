-- Walks with the arrows, WASD or a stick, and slides along walls.

return behavior {
  defaults = { speed = 170 },
  update = function(self)
    self.vx, self.vy = (input.direction() * self.speed):unpack()
  end,
}
