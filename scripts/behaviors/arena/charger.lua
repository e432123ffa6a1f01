-- Flashes, and then charges in a straight line.

local combat = require "combat"
local effects = require "retake.effects"

return behavior {
  defaults = { sprite = "actors/bat.json", health = 2, speed = 70 },
  initial = "approach",
  states = {
    approach = function(self)
      race(self:wander { directions = "diagonal" }, 1 + math.random())
      return "charge"
    end,

    charge = function(self)
      local line = combat.aim(self) * 320
      self:start_flash("#ff506099", 0.5):wait()
      effects.afterimage(self, { color = "#ff5060" })
      self:push(line, { speed = 480 }):wait()
      return "approach"
    end,

    stagger = combat.reel,
  },
  on = { hit = combat.stagger },
}
