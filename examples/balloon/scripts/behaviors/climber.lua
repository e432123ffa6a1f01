-- The hero, seen from the side: runs, jumps and climbs ladders.

return behavior {
  defaults = { speed = 220, jump = 620, weight = 1600, climb = 150, hitbox = { 20, 42 }, z = 1 },
  update = function(self)
    local way, jumps = input.direction(), input.pressed "jump"
    local can_jump = self.ground or self.is_climbing
    self.is_climbing = at(self.pos + vec(0, way.y), "ladder")[1] ~= nil
      and (self.is_climbing or way.y ~= 0)
      and not jumps
    self.vx, self.gravity = way.x * self.speed, self.is_climbing and 0 or self.weight
    self.ignores = self.is_climbing and { "top rung" } or {}
    self:hold_animation(self.is_climbing and (way.y ~= 0 and "walk_up" or "idle_up") or nil)
    if self.is_climbing then
      self.vy = way.y * self.climb
    elseif jumps and can_jump then
      self.vy = -self.jump
      sound "sounds/jump.wav"
    elseif self.vy < 0 and input.released "jump" then
      self.vy = self.vy / 2
    end
  end,
  on = {
    respawned = function(self)
      self.vy = 0
      self:start_flash("white", 0.3)
    end,
  },
}
