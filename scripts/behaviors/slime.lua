-- Oozes about, rests, and never notices anyone.

return behavior {
  defaults = { speed = 45, hurts = true },
  initial = "ooze",
  states = {
    ooze = function(self)
      race(self:wander { directions = 4, every = { 0.5, 1.5 } }, 2 + 2 * math.random())
      wait(0.8)
    end,
  },
}
