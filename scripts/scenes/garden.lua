-- A level made in Tiled. The map says what is solid, who patrols, and along which line.

local card = require "ui.card"

card {
  title = "The garden",
  shows = "A Tiled map. Each patrol is an object whose properties name a behavior and a route.",
  keys = "Arrows or click: walk.  Click someone to greet them.",
  try = 'Open assets/maps/garden.tmx in Tiled or as text, move a corner of "beds", and save.',
}

local map = load_map "maps/garden.tmx"
local hero = spawn {
  name = "hero",
  pos = map.objects.start.pos,
  sprite = "actors/hero.json",
  anchor = "feet",
  hitbox = { 20, 12 },
  radius = 12,
  behavior = require "behaviors.walker",
}

-- The bounds reach past the map by the height of the card's bars.
camera:track(hero, { lag = 0.2, bounds = { 0, -46, map.size.x, map.size.y + 92 } })

on("click", function(point)
  hero:walk_to(point)
end)
