-- Catches up with the hero by running, jumping and dropping, and waits if it cannot.

return behavior {
  defaults = { speed = 190, gravity = 1600, jump = 700 },
  initial = "follow",
  states = {
    follow = function(self)
      local hero = find "hero"
      wait(function()
        return self:distance(hero) > 70
      end)
      if not self:travel_to(hero, { jump = self.jump, within = 40 }):wait() then
        self:say("Woof?"):wait()
        wait(2)
      end
    end,
  },
}
