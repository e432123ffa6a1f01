-- The square: a crowd, the pilot, and the doors to the storehouse and the cliffs.

local dialogue = require "retake.dialogue"
local room = require "room"

game.music "music/road.ogg"
local rows = { ("#"):rep(30), ("="):rep(30), ("="):rep(30) }
for row = 4, 16 do
  rows[row] = "#" .. (","):rep(28) .. "#"
end
rows[17] = rows[1]
local square = tiles { z = -2, rows = rows, legend = room.legend }

room.door({ 176, 98 }, "storehouse")
room.door({ 784, 98 }, "cliffs", not game.state.has_key)
for _, x in ipairs { 120, 232, 728, 840 } do
  spawn { pos = { x, 60 }, sprite = "props/torch.json" }
end
spawn { pos = { 480, 310 }, sprite = "props/well.png", anchor = "feet", hitbox = { 52, 32 }, solid = true }
spawn { pos = { 80, 270 }, sprite = "props/tree.png", anchor = "feet", hitbox = { 18, 12 }, solid = true }
for number, pos in ipairs { { 340, 180 }, { 600, 180 }, { 330, 420 }, { 630, 420 }, { 830, 440 } } do
  local sprite = number % 2 == 0 and "props/stall_fish.png" or "props/stall_fruit.png"
  spawn { tags = "stall", pos = pos, sprite = sprite, anchor = "feet", hitbox = { 96, 36 }, solid = true }
end

for number = 0, 29 do
  spawn {
    tags = "shopper",
    pos = square:cell(8 + number % 15, 8 + number // 15 * 3) + vec(0, 10),
    sprite = "actors/gardener.json",
    color = ({ "white", "#ffe0c8", "#d8e4ff" })[number % 3 + 1],
    anchor = "feet",
    radius = 11,
    speed = math.random(45, 80),
    behavior = require "behaviors.shopper",
  }
end

local pilot = spawn {
  name = "pilot",
  tags = "usable",
  pos = { 860, 220 },
  sprite = "actors/sailor.json",
  anchor = "feet",
}
function pilot.hint()
  return dialogue.translate "Enter: talk"
end
pilot:on("use", function(_, hero)
  play(require "cutscenes.pilot", hero, pilot)
end)

local hero = room.enter { 70, 340 }
if not game.state.has_arrived then
  play(require "cutscenes.arrival", hero, find "dog")
end
