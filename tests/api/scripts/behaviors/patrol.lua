-- Walks the path that a map gives it, and notes what it could see of the map when it started.
return behavior {
  start = function(self)
    self.saw_post = find "post" ~= nil
  end,
  initial = "walk",
  states = {
    walk = function(self)
      self:follow(self.beat, { loop = "pingpong" }):wait()
    end,
  },
}
