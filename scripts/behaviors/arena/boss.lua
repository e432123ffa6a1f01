-- Fires rings. As it is hurt, it adds a spiral, and then speeds up. Blows do not interrupt it.

local combat = require "combat"
local effects = require "retake.effects"

local FULL_HEALTH = 36

return behavior {
  defaults = { sprite = "actors/crab.json", scale = 3, health = FULL_HEALTH },
  initial = "stomp",
  states = {
    stomp = function(self)
      self:start_flash("#ff506099", 0.5):wait()
      self:push(combat.aim(self) * 220, { duration = 0.6, ease = "in_out_quad" }):wait()
      camera:shake(6)
      return self.health < FULL_HEALTH * 2 / 3 and math.random(2) == 1 and "spiral" or "rings"
    end,

    rings = function(self)
      for ring = 1, 3 do
        self:start_squash({ 1.2, 0.8 }, 0.5):wait()
        for shot = 1, 14 do
          combat.shoot(self, vec(150, 0):rotated((shot + ring / 2) * math.pi / 7))
        end
      end
      wait(1.5)
      return "stomp"
    end,

    spiral = function(self)
      effects.stream(self, { rate = 80, color = { "#ff7aa8", "purple" }, speed = { 80, 200 }, blend = "add" })
      wait(0.6)
      for shot = 1, 40 do
        combat.shoot(self, vec(170, 0):rotated(shot * 0.55))
        wait(0.06)
      end
      wait(1)
      return "stomp"
    end,
  },
  on = {
    hit = function(self)
      if self.health <= 0 then
        self:set_lifetime(0)
      elseif self.health < FULL_HEALTH / 3 then
        self:set_time_scale(1.4).color = "#ffb0b0"
      end
    end,
  },
}
