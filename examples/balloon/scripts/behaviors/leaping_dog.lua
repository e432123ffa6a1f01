-- The dog, seen from the side. It plans its own jumps, and is brought along where there is no way.

return behavior {
  defaults = { speed = 230, gravity = 1600, jump = 860, hitbox = { 24, 24 } },
  states = {
    follow = function(self)
      local hero = find "hero"
      wait(function()
        return hero.ground and self:distance(hero) > 80
      end)
      if not self:travel_to(hero, { jump = self.jump, within = 50 }):wait() then
        wait(0.5)
        if hero.ground and hero.ground.name == "level" and self:distance(hero) > 300 then
          self.pos, self.vy, self.alpha = hero.pos, 0, 0
          tween(self, { alpha = 1 }, { duration = 0.4 }):detach()
        end
      end
    end,
  },
  on = {
    respawned = function(self)
      self.vy, self.state = 0, "follow"
    end,
  },
}
