-- A player: runs, dashes, and chains three cuts. The sheet's slice "blade" says where each cut hits.

local combat = require "combat"
local effects = require "retake.effects"

---A press during a cut or a dash is kept until that ends.
---@param self Entity
---@return string?
local function next_order(self)
  local order = self.order
  self.order = nil
  return order
end

---@param self Entity
local function face_the_stick(self)
  self.vx, self.vy = 0, 0
  self:face(self.pos + self.player.direction())
end

return behavior {
  defaults = { speed = 220, health = 10, combo = 0 },
  initial = "run",

  start = function(self)
    self:get_slice("blade"):on("enter", function(_, other)
      if other:has "monster" and other.health > 0 then
        combat.hit(other, self, self.combo == 3 and 2 or 1)
      elseif other:has "shot" then
        other:remove()
      end
    end)
  end,

  update = function(self)
    self.order = self.player.pressed "dash" and "dash" or self.player.pressed "cut" and "cut" or self.order
    local danger = self:touching("harmful")[1]
    if danger and self.state ~= "dash" and not self.is_safe then
      combat.hit(self, danger, 1)
    end
  end,

  states = {
    run = function(self)
      self.combo = 0
      self.vx, self.vy = (self.player.direction() * self.speed):unpack()
      return next_order(self)
    end,

    cut = function(self)
      face_the_stick(self)
      self.combo = self.combo % 3 + 1
      sound("sounds/swing.wav", { pitch = self.combo == 3 and 0.7 or 1.1 })
      self:push(self.facing * 7 * self.combo, { duration = 0.15, ease = "out_quad" })
      self:animate("cut" .. self.combo):wait()
      race(0.08, function()
        return self.order
      end)
      return next_order(self) or "run"
    end,

    dash = function(self)
      face_the_stick(self)
      effects.afterimage(self, { every = 0.03, color = "#8fd3ff" })
      self:push(self.facing * 140, { duration = 0.2, ease = "out_quad" }):wait()
      return "run"
    end,
  },

  on = {
    hit = function(self, throw)
      self.player.rumble(0.7, 0.2)
      self.state, self.is_safe, self.alpha = "run", true, 0.5
      self:push(throw * 2, { duration = 0.2, ease = "out_cubic", face = false }):wait()
      if self.health <= 0 then
        self:remove()
      end
      wait(0.8)
      self.is_safe, self.alpha = false, 1
    end,
  },
}
