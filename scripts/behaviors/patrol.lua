-- Walks a route, and stops to chat. The map's object gives `route`, `loop`, `speed` and `greeting`.

return behavior {
  defaults = { loop = "repeat", greeting = "Hello." },
  initial = "walk",
  start = function(self)
    self.anchor = "feet"
  end,
  states = {
    walk = function(self)
      self:follow(self.route, { loop = self.loop, from = "nearest" }):wait()
    end,

    chat = function(self)
      self:face(find "hero")
      self:say(self.greeting):wait()
      return "walk"
    end,
  },
  on = {
    click = function(self)
      self.state = "chat"
    end,
  },
}
