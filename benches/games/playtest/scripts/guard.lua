return behavior {
  defaults = { speed = 60 },
  initial = "roam",
  states = {
    roam = function(self)
      self:wander { every = { 0.5, 2 } }
      race(function()
        return self:sees(find "hero", 120)
      end, 10)
      return "hunt"
    end,
    hunt = function(self)
      race(self:chase(find "hero", { directions = 8, within = 24 }), 2)
      self:flee(find "hero", { beyond = 200 }):wait()
      return "roam"
    end,
  },
}
