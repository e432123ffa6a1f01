-- Five creatures, each with a mind of its own in scripts/behaviors/.

local card = require "ui.card"
local coin = require "coin"

card {
  title = "The dungeon",
  shows = "Slimes wander, the crab sidles, bats swoop, the ghost ignores walls, the mouse flees.",
  keys = "Arrows: walk.  Space: dash.  Take every coin.",
  try = 'In scripts/behaviors/crab.lua, change "horizontal" to "diagonal".',
}

local room = tiles {
  pos = { 0, 46 },
  z = -1,
  rows = {
    "#=========#==========#=======#",
    "#,,,,,,,,,#,,,,,,,,,,#,,,,,,,#",
    "#,,,,,,,,,=,,,,,,,,,,=,,,,,,,#",
    "#,,,##,,,,,,,,,,,,,,,,,,,#,,,#",
    "#,,,==,,,,,,,#====#,,,,,,=,,,#",
    "#,,,,,,,,,,,,=,,,,=,,,,,,,,,,#",
    "#,,,,,,,,,#,,,,,,,,,,#,,,,,,,#",
    "#====,,====,,,,,,,,,,===,,===#",
    "#,,,,,,,,,,,,,,,,,,,,,,,,,,,,#",
    "#,,,,,,,,,,,,#,,,,#,,,,,,,,,,#",
    "#,,,,#,,,,,,,======,,,,,#,,,,#",
    "#,,,,=,,,,,,,,,,,,,,,,,,=,,,,#",
    "#,,,,,,,,,,,,,,,,,,,,,,,,,,,,#",
    "##############################",
  },
  legend = {
    ["#"] = { sprite = "tiles/wall.png", solid = true },
    ["="] = { sprite = "tiles/wall_face.png", solid = true },
    [","] = { sprite = "tiles/floor.png" },
  },
}

for _, column in ipairs { 3, 8, 14, 19, 26 } do
  spawn { pos = room:cell(column, 1), sprite = "props/torch.json" }
end
for _, cell in ipairs { { 9, 2 }, { 16, 7 }, { 28, 3 }, { 3, 12 }, { 16, 12 }, { 28, 12 } } do
  coin(room:cell(cell[1], cell[2]))
end

local function creature(kind, column, row)
  spawn {
    tags = { kind },
    pos = room:cell(column, row),
    sprite = "actors/" .. kind .. ".json",
    anchor = "feet",
    hitbox = { 22, 14 },
    behavior = require("behaviors." .. kind),
  }
end

local hero = spawn {
  name = "hero",
  pos = room:cell(3, 4),
  sprite = "actors/hero.json",
  anchor = "feet",
  hitbox = { 20, 12 },
  behavior = require "behaviors.walker",
}
creature("slime", 9, 11)
creature("slime", 16, 3)
creature("slime", 22, 11)
creature("crab", 26, 9)
creature("bat", 17, 8)
creature("bat", 24, 4)
creature("ghost", 28, 11)
creature("mouse", 8, 6)

hero:on("enter", function(_, other)
  if other.hurts then
    sound "sounds/hit.wav"
    camera:shake(5, 0.25)
    hero:push((hero.pos - other.pos):normalized() * 70, { duration = 0.25, ease = "out_cubic" })
    hero.color = "#ff6070"
    tween(hero, { color = "white" }, { duration = 0.5 })
  end
end)

while true do
  wait(function()
    return input.pressed "act"
  end)
  hero:push(hero.facing * 110, { duration = 0.22, ease = "out_quad" }):wait()
end
