-- What fighters and monsters share: shots, hits and their effects.

local effects = require "retake.effects"

local combat = {}

---The nearest fighter that is still standing, or else the middle of the room.
---@param self Entity
---@return Point
function combat.target(self)
  return near(self, 2000, "fighter")[1] or game.size / 2
end

---@param self Entity
---@return Vec
function combat.aim(self)
  return (vec(combat.target(self)) - self.pos):normalized()
end

---@param from Entity
---@param velocity Vec
function combat.shoot(from, velocity)
  local shot =
    spawn { tags = { "harmful", "shot" }, pos = from.pos, z = 1, shape = "circle", size = 14, hitbox = 8 }
  shot.color, shot.vx, shot.vy = "#ff7aa8", velocity:unpack()
  shot:on("wall", shot.remove)
  shot:set_lifetime(6)
end

---Takes health, and throws the victim away from the attacker.
---@param victim Entity
---@param attacker Entity
---@param damage number
function combat.hit(victim, attacker, damage)
  local away = (victim.pos - attacker.pos):normalized()
  victim.health = victim.health - damage
  game.freeze(victim.health > 0 and 0.04 * damage or 0.12)
  sound("sounds/hit.wav", { pitch = 1.3 - 0.2 * damage })
  camera:shake(3 * damage, 0.15)
  victim:start_flash("white", 0.08)
  victim:start_squash { 1.35, 0.7 }
  effects.burst {
    pos = victim,
    count = victim.health > 0 and 12 or 50,
    angle = away:angle(),
    spread = victim.health > 0 and 1.4 or 6.3,
    speed = { 120, 520 },
    drag = 7,
    size = { 3, 7 },
    color = { "white", "gold", "orangered" },
    blend = "add",
    z = 2,
  }
  victim:emit("hit", away * 28 * damage)
end

---The handler of "hit" for a monster that a blow interrupts.
---@param self Entity
---@param throw Vec
function combat.stagger(self, throw)
  self.throw = throw
  self.state = "stagger"
end

---The state that follows a blow. A monster that survives goes on with "approach".
---@param self Entity
---@return string?
function combat.reel(self)
  self:push(self.throw, { duration = 0.18, ease = "out_cubic", face = false }):wait()
  if self.health <= 0 then
    self:remove()
  end
  wait(0.25)
  return "approach"
end

return combat
