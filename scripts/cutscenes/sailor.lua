-- A talk in the box. Its French is in assets/languages/fr.po, and L changes the language in the middle of a line.

local adventure = require "retake.adventure"

local HERO = { name = "Traveller", portrait = "portraits/hero.json", duration = false }
local SAILOR = { name = "Old sailor", portrait = "portraits/sailor.json", duration = false }

return cutscene(function(hero, sailor)
  sailor:face(hero)
  if adventure.has "key" then
    sailor:say("That's the one. Try the door.", SAILOR):wait()
    return
  end

  hero:say("Good evening. I have come a long way, and I seem to have lost my key.", HERO):wait()
  sailor:say("A key, is it? I have lost two ships and a hat in my time.", SAILOR):wait()
  if choose({ "Have you seen it?", "Tell me about the hat." }):wait() == 2 then
    sailor:say("It was a fine hat. A gull wears it now.", SAILOR):wait()
  end
  sailor:say("I heard something drop, just behind me.", SAILOR):wait()
end, { bars = false, keys = { "l" } })
