-- Sits still until the hero comes near, then runs.

return behavior {
  defaults = { speed = 190, sight = 110 },
  initial = "sit",
  states = {
    sit = function(self)
      wait(function()
        return self:sees(find "hero", self.sight)
      end)
      return "run"
    end,

    run = function(self)
      race(self:flee(find "hero", { directions = 8, beyond = 2 * self.sight }), 2)
      return "sit"
    end,
  },
}
