-- Walks to and fro, and turns at a wall or a ledge.

return behavior {
  defaults = { speed = 50, gravity = 1600, way = 1 },
  update = function(self)
    local ahead = self.pos + vec(self.way * 14, 0)
    local floor = raycast(ahead - vec(0, 16), ahead + vec(0, 16), { platforms = true })
    if self.ground and (not floor or self:wall_at(self.way > 0 and "right" or "left")) then
      self.way = -self.way
    end
    self.vx = self.way * self.speed
  end,
}
