-- The dog, seen from above. It walks where the hero has walked.

return behavior {
  defaults = { speed = 180 },
  states = {
    follow = function(self)
      self:trail(find "hero", { within = 40 }):wait()
    end,
  },
  on = {
    -- The old trail leads back to where they were.
    respawned = function(self)
      self.state = "follow"
    end,
  },
}
