-- The hero meets the guard. Save a change while this plays, and the same moment is shown with the change in it.

return cutscene(function(hero, guard)
  wait(hero:walk_to { 930, 340 }, camera:move_to({ 960, 270 }, { duration = 3, ease = "in_out_sine" }))
  guard:say("Halt!"):wait()
  guard:walk_to({ 1010, 340 }, { speed = 140 }):wait()
  guard:face(hero)
  hero:face(guard)
  guard:say("Nobody passes without papers."):wait()

  local honest = choose({ "Here they are.", "Look, a dragon!" }):wait() == 1
  if honest then
    guard:say("All in order. The gate is stuck, mind you."):wait()
  else
    guard:face { 1440, 340 }
    wait(guard:say "Where?", hero:walk_to({ 620, 360 }, { speed = 320 }))
    guard:face(hero)
    camera:shake(6, 0.4)
    guard:say("Come back here!"):wait()
  end
  game.state.wanted = not honest
end, { bars = false })
