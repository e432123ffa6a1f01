-- Roams until the hero is in sight. Then he watches an honest hero, and hunts a wanted one.
-- Each state returns the name of the next.

return behavior {
  defaults = { speed = 60, sight = 150 },
  initial = "roam",
  states = {
    roam = function(self)
      self:wander { directions = 4, every = { 0.5, 2 } }
      wait(2)
      wait(function()
        return self:sees(find "hero", self.sight)
      end)
      return game.state.wanted and "hunt" or "watch"
    end,

    watch = function(self)
      self:say "Good day."
      while self:sees(find "hero", self.sight) do
        self:face(find "hero")
        wait(0.2)
      end
      return "roam"
    end,

    hunt = function(self)
      self:say "You there!"
      local first = race(self:chase(find "hero", { speed = 150, within = 40 }), 4)
      if first == 1 then
        game.state.wanted = false
        self:say("Got you. Don't do it again."):wait()
      else
        self:say("Too... fast..."):wait()
      end
      return "roam"
    end,
  },
  on = {
    click = function(self)
      game.state.wanted = true
      self.state = "hunt"
    end,
  },
}
