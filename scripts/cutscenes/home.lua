-- The door opens, and the hero goes in.

return cutscene(function(hero, door)
  door:animate("open", { loop = "once" }):wait()
  hero:say("Home at last.", { name = "Traveller", portrait = "portraits/hero.json" }):wait()
  wait(hero:move_by({ 0, -18 }, { duration = 0.8 }), tween(hero, { alpha = 0 }, { duration = 0.8 }))
  fade("black", 0.8):wait()
end, { bars = false })
