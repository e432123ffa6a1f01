local cast = require "cast"

return cutscene(function(hero, pilot)
  hero:walk_to(pilot):wait()
  pilot:face(hero)
  if game.state.has_key then
    pilot:say("That's the one! Go on ahead. I'll see you at the top.", cast.pilot):wait()
    return
  end
  pilot:say("No flight tonight. My balloon is on the cliffs, and the gate is locked.", cast.pilot):wait()
  pilot
    :say("The guards took the [color=#ffd166]key[/color]. They keep it in the storehouse.", cast.pilot)
    :wait()
  if choose({ "I'll fetch it.", { "Why did they take it?", once = true } }):wait() == 2 then
    pilot:say("I landed on their soup.[pause=0.5] It was only the [wave]once[/wave].", cast.pilot):wait()
  end
  pilot:say("Keep out of their lantern light. They cannot see through crates.", cast.pilot):wait()
  game.state.has_errand = true
end, cast.pausable)
