-- Runs and jumps. The host does the falling, the walls and the riding.

return behavior {
  defaults = { speed = 220, gravity = 1600, jump = 660 },
  update = function(self)
    self.vx = input.direction().x * self.speed
    if self.ground and input.pressed "jump" then
      self.vy = -self.jump
      sound "sounds/jump.wav"
    elseif self.vy < 0 and input.released "jump" then
      self.vy = self.vy / 2
    end
  end,
}
