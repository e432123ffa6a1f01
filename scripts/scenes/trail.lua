-- A dog on the hero's trail, a cart on a rail, and a key that takes it all back.

local card = require "ui.card"

card {
  title = "Good dog",
  shows = "A companion that walks where you walked, a cart on a twisting rail, and rewind.",
  keys = "Arrows or click: walk.  Hold R: rewind.",
  try = "Move a point in assets/paths/rail.json, and save.",
}

spawn { sprite = "backdrops/meadow.png", anchor = "top_left", z = -2 }
walk_area { { 0, 80 }, { 960, 80 }, { 960, 494 }, { 0, 494 } }
for _, pos in ipairs { { 310, 270 }, { 410, 340 }, { 60, 300 }, { 860, 190 }, { 910, 480 } } do
  spawn { pos = pos, sprite = "props/tree.png", anchor = "feet", solid = true, hitbox = { 28, 18 } }
end

-- On a rail, x is the distance along it and y the offset to its right.
local rail = path.load "rail"
for x = 0, rail.length - 6, 12 do
  spawn { rail = rail, x = x, sprite = "props/track.png", z = -1 }
end

local cart = spawn { name = "cart", rail = rail, sprite = "props/cart.png", vx = 160, remember = 10 }
local hero = spawn {
  name = "hero",
  pos = { 300, 350 },
  sprite = "actors/hero.json",
  anchor = "feet",
  hitbox = { 20, 12 },
  radius = 12,
  remember = 10,
  behavior = require "behaviors.walker",
}
local dog = spawn {
  name = "dog",
  pos = { 220, 360 },
  sprite = "actors/dog.json",
  anchor = "feet",
  speed = 160,
  remember = 10,
}
local tint = spawn { pos = { 480, 270 }, size = { 960, 540 }, color = "#6a4290", alpha = 0, z = 10 }

on("click", function(point)
  hero:walk_to(point)
end)

local function pressed()
  return input.pressed "rewind"
end

local function released()
  return not input.down "rewind"
end

while true do
  dog:trail(hero, { within = 44 })
  wait(pressed)

  -- Whichever ends first cancels the rest: the key comes up, or the past runs out.
  local fast = { rate = 2 }
  tween(tint, { alpha = 0.3 }, { duration = 0.15 })
  race(released, hero:rewind(10, fast), dog:rewind(10, fast), cart:rewind(10, fast))
  tween(tint, { alpha = 0 }, { duration = 0.15 })
end
