-- Flutters until it sees the hero. Then it swoops, and aims badly.

return behavior {
  defaults = { speed = 70, sight = 220, hurts = true },
  initial = "flutter",
  states = {
    flutter = function(self)
      self:wander { directions = "diagonal", every = { 0.3, 0.8 } }
      wait(1.5)
      wait(function()
        return self:sees(find "hero", self.sight)
      end)
      return "swoop"
    end,

    swoop = function(self)
      race(self:chase(find "hero", { speed = 170, every = 0.4, spread = { 20, 70 } }), 2)
      return "flutter"
    end,
  },
}
