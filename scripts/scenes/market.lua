-- A crowd on a market square. Everybody walks with `avoid`, and nobody is solid.

local card = require "ui.card"

card {
  title = "The market",
  shows = "Sixty shoppers keep clear of each other, and share one gate. F4 draws their routes.",
  keys = "Click: walk.  Space: call everybody to the well.",
  try = "In scripts/scenes/market.lua, change 60 to 150, or make the gate one tile wide.",
}

local square = tiles {
  pos = { -32, 14 },
  z = -1,
  rows = {
    "################################",
    "#===================#==========#",
    "#,,,,,,,,,,,,,,,,,,,#,,,,,,,,,,#",
    "#,,,,,,,,,,,,,,,,,,,#,,,,,,,,,,#",
    "#,,,,,,,,,,,,,,,,,,,#,,,,,,,,,,#",
    "#,,,,,,,,,,,,,,,,,,,#,,,,,,,,,,#",
    "#,,,,,,,,,,,,,,,,,,,=,,,,,,,,,,#",
    "#,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,#",
    "#,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,#",
    "#,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,#",
    "#,,,,,,,,,,,,,,,,,,,#,,,,,,,,,,#",
    "#,,,,,,,,,,,,,,,,,,,#,,,,,,,,,,#",
    "#,,,,,,,,,,,,,,,,,,,#,,,,,,,,,,#",
    "#,,,,,,,,,,,,,,,,,,,#,,,,,,,,,,#",
    "#,,,,,,,,,,,,,,,,,,,#,,,,,,,,,,#",
    "################################",
  },
  legend = {
    ["#"] = { sprite = "tiles/wall.png", solid = true },
    ["="] = { sprite = "tiles/wall_face.png", solid = true },
    [","] = { sprite = "tiles/cobbles.png" },
  },
}

spawn {
  name = "well",
  pos = { 300, 320 },
  sprite = "props/well.png",
  anchor = "feet",
  hitbox = { 52, 32 },
  solid = true,
}
for number, pos in ipairs {
  { 90, 150 },
  { 300, 150 },
  { 510, 150 },
  { 130, 430 },
  { 510, 430 },
  { 800, 150 },
  { 830, 430 },
} do
  local sprite = number % 2 == 0 and "props/stall_fish.png" or "props/stall_fruit.png"
  spawn { tags = "stall", pos = pos, sprite = sprite, anchor = "feet", hitbox = { 96, 36 }, solid = true }
end

local people = { "actors/gardener.json", "actors/sailor.json", "actors/gardener.json", "actors/guard.json" }
for number = 0, 60 - 1 do
  spawn {
    tags = "shopper",
    pos = square:cell(2 + number % 30, 6 + number // 30 * 2) + vec(0, 10),
    sprite = people[number % 4 + 1],
    anchor = "feet",
    radius = 11,
    speed = math.random(55, 95),
    behavior = require "behaviors.shopper",
  }
end

local hero = spawn {
  name = "hero",
  pos = { 300, 450 },
  sprite = "actors/hero.json",
  anchor = "feet",
  radius = 11,
  speed = 150,
}
hero:walk_to({ 300, 400 }, { avoid = true })

on("click", function(point)
  hero:walk_to(point, { avoid = true })
end)
on("key", function()
  if input.pressed "act" then
    hero:say("Gather round!"):detach()
    for _, shopper in ipairs(all "shopper") do
      shopper.state = "listen"
    end
  end
end)
