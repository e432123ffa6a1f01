-- Drifts about, and fires three shots in a fan.

local combat = require "combat"

return behavior {
  defaults = { sprite = "actors/ghost.json", health = 3, speed = 50 },
  initial = "approach",
  states = {
    approach = function(self)
      race(self:wander { directions = 8 }, 1.5 + math.random())
      self:start_squash({ 0.7, 1.3 }, 0.4):wait()
      for turn = -1, 1 do
        combat.shoot(self, combat.aim(self):rotated(0.3 * turn) * 170)
      end
    end,
    stagger = combat.reel,
  },
  on = { hit = combat.stagger },
}
