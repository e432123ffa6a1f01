-- Goes from stall to stall, and comes to the well when called.

return behavior {
  initial = "shop",
  states = {
    shop = function(self)
      local stalls = all "stall"
      local stall = stalls[math.random(#stalls)]
      self:walk_to(stall.pos + vec(math.random(-48, 48), 14), { avoid = true }):wait()
      self:face(stall)
      wait(1 + 2 * math.random())
    end,
    listen = function(self)
      self:walk_to(find "well", { avoid = true }):wait()
      wait(6)
      return "shop"
    end,
  },
}
