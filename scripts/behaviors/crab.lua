-- Keeps level with the hero, but only ever walks sideways.

return behavior {
  defaults = { speed = 110, hurts = true },
  initial = "sidle",
  states = {
    sidle = function(self)
      self:chase(find "hero", { directions = "horizontal", every = 0.6 }):wait()
    end,
  },
}
