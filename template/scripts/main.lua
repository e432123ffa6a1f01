-- The first scene. Keep `retake run` open, change something here, and save.

game.background = "#232842"
walk_area { { 20, 70 }, { 940, 70 }, { 940, 520 }, { 20, 520 } }
spawn {
  hud = true,
  pos = { 480, 32 },
  text = "Click to walk. Take the coin, and mind the guard.",
  text_size = 20,
}

local hero =
  spawn { name = "hero", pos = { 120, 300 }, shape = "circle", color = "#5fc9e7", speed = 240, radius = 16 }
spawn { name = "wall", pos = { 400, 300 }, size = { 32, 240 }, color = "#566089", solid = true }
spawn { name = "guard", pos = { 640, 300 }, color = "#e0525c", behavior = require "behaviors.guard" }

local coin =
  spawn { name = "coin", pos = { 840, 300 }, shape = "circle", size = { 20, 20 }, color = "#ffd166" }
coin.motion = path.circle(16):over(2)
coin:on("enter", function(_, other)
  if other == hero then
    hero:say "Got it!"
    coin:remove()
  end
end)

on("click", function(point)
  hero:walk_to(point)
end)
