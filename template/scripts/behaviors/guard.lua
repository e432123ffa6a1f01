-- Roams until the hero is in sight, then gives chase. Each state returns the name of the next.

return behavior {
  defaults = { speed = 70, sight = 160 },
  initial = "roam",
  states = {
    roam = function(self)
      self:wander { directions = 4, every = { 0.5, 2 } }
      wait(function()
        return self:sees(find "hero", self.sight)
      end)
      return "hunt"
    end,
    hunt = function(self)
      self:say "Halt!"
      self:chase(find "hero", { speed = 130 })
      wait(3)
      return "roam"
    end,
  },
}
