-- A small point-and-click puzzle: the key is behind the sailor, and the door is at the far end.

local adventure = require "retake.adventure"
local card = require "ui.card"

card {
  title = "The alley",
  shows = "The hero walks round a bystander, and shrinks and slows with distance.",
  keys = "Click: walk, talk to the sailor, pick up the key, use it on the door.",
  try = "In scripts/scenes/alley.lua, change the far scale from 0.45 to 0.2.",
}

game.state.inventory = {}

spawn { sprite = "backdrops/alley.png", anchor = "top_left", z = -1 }
walk_area { { 380, 264 }, { 580, 264 }, { 806, 492 }, { 154, 492 } }
depth { { y = 264, scale = 0.45 }, { y = 490, scale = 1 } }

local hero = spawn {
  name = "hero",
  pos = { 300, 476 },
  sprite = "actors/hero.json",
  size = { 108, 156 },
  anchor = "feet",
  depth = true,
  speed = 240,
  radius = 16,
}
local sailor = spawn {
  name = "sailor",
  pos = { 460, 396 },
  sprite = "actors/sailor.json",
  size = { 108, 156 },
  anchor = "feet",
  depth = true,
  solid = true,
  hitbox = { 80, 36 },
  stand = { 370, 400 },
  facing = { -1, 0 },
}
local key = spawn { name = "key", pos = { 590, 340 }, sprite = "props/key.png", stand = { 560, 346 } }
local door = spawn {
  name = "door",
  pos = { 480, 264 },
  sprite = "props/door.json",
  anchor = "feet",
  stand = { 480, 284 },
}
local pocket = spawn { hud = true, pos = { 906, 462 }, sprite = "props/key.png", scale = 2, visible = false }

on("click", function(point)
  hero:walk_to(point)
end)

sailor:on("click", function()
  if hero:walk_to(sailor):wait() then
    sailor:face(hero)
    sailor:say(
      adventure.has "key" and "That's the one. Try the door." or "I heard something drop, just behind me."
    )
  end
end)

key:on("click", function()
  adventure.pick_up(hero, key)
end)

door:on("click", function()
  if adventure.has "key" then
    adventure.use(hero, "key", door)
  elseif hero:walk_to(door):wait() then
    hero:say "Locked."
  end
end)

door:on("use", function()
  play(require "cutscenes.home", hero, door):wait()
  game.go "main"
end)

wait(function()
  return adventure.has "key"
end)
sound "sounds/coin.wav"
pocket.visible = true
