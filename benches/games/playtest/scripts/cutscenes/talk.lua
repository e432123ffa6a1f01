return cutscene(function(hero)
  hero:say("This takes a while.", { duration = 600 }):wait()
end)
