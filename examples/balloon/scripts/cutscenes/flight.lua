local cast = require "cast"
local style = require "ui.style"

return cutscene(function(hero, dog, pilot, balloon)
  camera:move_by({ 0, -60 }, { duration = 1, ease = "in_out_sine" })
  wait(hero:move_to(pilot.pos - vec(60, 0)), dog:move_to(pilot.pos - vec(100, 0), { duration = 1 }))
  hero:say("How did you get here before us?", cast.hero):wait()
  pilot:say("By the stairs. Did I not mention the stairs?", cast.pilot):wait()
  dog:say("Woof.", style.aside):wait()
  pilot:say("All aboard!", cast.pilot):wait()
  for _, passenger in ipairs { pilot, hero, dog } do
    passenger:jump_to(balloon.pos - vec(0, 14), { height = 50, duration = 0.5 }):wait()
    passenger.visible = false
  end
  balloon.sprite = "props/balloon.png"
  balloon:move_by({ -60, -260 }, { duration = 3, ease = "in_quad" })
  wait(2)
  fade("black", 1):wait()
  game.go "ending"
end, cast.pausable)
