-- Hops toward the nearest fighter.

local combat = require "combat"

return behavior {
  defaults = { sprite = "actors/slime.json", health = 3 },
  initial = "approach",
  states = {
    approach = function(self)
      wait(0.4 + 0.4 * math.random())
      self:start_squash({ 1.3, 0.6 }, 0.25):wait()
      self:push(combat.aim(self) * 70, { duration = 0.3, ease = "out_quad" }):wait()
    end,
    stagger = combat.reel,
  },
  on = { hit = combat.stagger },
}
