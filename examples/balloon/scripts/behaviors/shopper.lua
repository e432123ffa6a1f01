-- Goes from stall to stall, and keeps clear of the other shoppers.

return behavior(function(self)
  local stalls = all "stall"
  local stall = stalls[math.random(#stalls)]
  self:walk_to(stall.pos + vec(math.random(-48, 48), 14), { avoid = true }):wait()
  self:face(stall)
  wait(1 + 3 * math.random())
end)
