-- Paces its ledge, and turns where that ends.

return behavior {
  defaults = { speed = 50, gravity = 1600, hitbox = { 22, 14 }, way = -1 },
  update = function(self)
    local ahead = self.pos + vec(self.way * 16, -4)
    if
      self.ground
      and (self:wall_at(self.way < 0 and "left" or "right") or not raycast(ahead, ahead + vec(0, 12)))
    then
      self.way = -self.way
    end
    self.vx = self.way * self.speed
  end,
  on = {
    enter = function(_, other)
      if other.name == "hero" then
        emit "hurt"
      end
    end,
  },
}
