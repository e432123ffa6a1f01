-- A small point-and-click puzzle: the key is behind the sailor, and the door is at the far end.

local adventure = require "retake.adventure"
local card = require "ui.card"
local dialogue = require "retake.dialogue"

card {
  title = "The alley",
  shows = "The hero shrinks and slows with distance, and talks in a box with portraits, in two languages.",
  keys = "Click: walk, talk to the sailor, pick up the key, use it on the door.  L: English or French.",
  try = "While the sailor talks French, change his line in assets/languages/fr.po.",
}

game.state.inventory = {}
game.music "music/road.ogg" -- coming from the gate, it just plays on
dialogue.style { look = "box", letters = 45, sound = "sounds/letter.wav" }

on("key", function(key)
  if key == "l" then
    game.language = not game.language and "fr" or nil
  end
end)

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
    play(require "cutscenes.sailor", hero, sailor)
  end
end)

key:on("click", function()
  adventure.pick_up(hero, key)
end)

door:on("click", function()
  if adventure.has "key" then
    adventure.use(hero, "key", door)
  elseif hero:walk_to(door):wait() then
    hero:say("Locked.", { style = { look = "bubble" } })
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
