local room = require "room"
local style = require "ui.style"

return cutscene(function(hero, guard, _dog)
  sound "sounds/hit.wav"
  camera:shake(4)
  guard:face(hero)
  guard:say("Hey! Out you go!", style.aside):wait()
  fade("black", 0.3):wait()
  room.respawn(find("door to market").pos + vec(0, 26))
  fade(nil, 0.3):wait()
end, { bars = false })
