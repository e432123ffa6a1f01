-- A cutscene, a guard with states, and a hero who goes where you click.

local card = require "ui.card"

card {
  title = "The gate",
  shows = "A cutscene with a choice, then a guard who roams, watches and hunts.",
  keys = "Click: walk, or poke the guard. The road leads east to the alley.  In the cutscene, Space: next line, Esc: skip.",
  try = "Change a line in scripts/cutscenes/intro.lua while it plays, and save.",
}

game.music "music/road.ogg"

spawn { sprite = "backdrops/gate.png", anchor = "top_left", z = -1 }
walk_area { { 10, 206 }, { 1430, 206 }, { 1430, 492 }, { 10, 492 } }

spawn { pos = { 700, 276 }, sprite = "props/well.png", anchor = "feet", solid = true, hitbox = { 52, 28 } }
for _, pos in ipairs {
  { 90, 270 },
  { 330, 260 },
  { 210, 470 },
  { 560, 460 },
  { 900, 480 },
  { 1330, 290 },
  { 1380, 450 },
} do
  spawn { pos = pos, sprite = "props/tree.png", anchor = "feet", solid = true, hitbox = { 28, 18 } }
end

local hero = spawn {
  name = "hero",
  pos = { 300, 345 },
  sprite = "actors/hero.json",
  anchor = "feet",
  speed = 200,
  radius = 12,
}
local guard = spawn {
  name = "guard",
  pos = { 1080, 222 },
  sprite = "actors/guard.json",
  anchor = "feet",
  solid = true,
  hitbox = { 24, 12 },
  behavior = require "behaviors.guard",
}

camera:track(hero, { lag = 0.3, bounds = { 0, 0, 1440, 540 } })
on("click", function(point)
  hero:walk_to(point)
end)

play(require "cutscenes.intro", hero, guard)

wait(function()
  return hero.x > 1400
end)
fade("black"):wait()
game.go "alley"
