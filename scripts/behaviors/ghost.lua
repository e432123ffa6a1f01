-- Drifts to where the hero last was. `move_to` is an authored move, so no wall stops it.

return behavior {
  defaults = { speed = 55, hurts = true },
  initial = "drift",
  states = {
    drift = function(self)
      tween(self, { alpha = 0.55 }, { duration = 0.5 })
      race(self:move_to(find("hero").pos), 4)
      return "rest"
    end,

    rest = function(self)
      tween(self, { alpha = 1 }, { duration = 0.5 })
      wait(2)
      return "drift"
    end,
  },
}
