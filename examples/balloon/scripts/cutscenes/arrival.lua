local cast = require "cast"
local dialogue = require "retake.dialogue"
local style = require "ui.style"

return cutscene(function(hero, dog)
  dialogue
    .caption("One balloon leaves the island each autumn. It leaves tonight.", { duration = false })
    :wait()
  wait(hero:move_by { 90, 0 }, dog:move_by { 20, 14 })
  hero:say("We made it, Biscuit. Now, where is the pilot?", cast.hero):wait()
  dog:say("Woof!", { id = "woof", style = style.aside.style }):wait()
  game.state.has_arrived = true
end, cast.pausable)
