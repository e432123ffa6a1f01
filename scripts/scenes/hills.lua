-- A side view: slopes, a crate to push, a ball, a slime that turns at ledges, and a dog that finds its own way.

local card = require "ui.card"
local coin = require "coin"
local sky = require "sky"

card {
  title = "The hills",
  shows = "Bodies on slopes and ledges. The dog plans its own runs and jumps, and F4 draws the plan.",
  keys = "Arrows: run.  Space: jump.  Push the crate to reach the high ledge.",
  try = "In scripts/behaviors/companion.lua, lower jump to 480, or redraw the rows in scripts/scenes/hills.lua.",
}

sky(0)
tiles {
  pos = { -32, 14 },
  rows = {
    "%..............................%",
    "%..............................%",
    "%..............................%",
    "%..............................%",
    "%..............................%",
    "%...........---...---..........%",
    "%#####.................---.....%",
    "%%%%%..---.....................%",
    "%...........................###%",
    "%...........................%%%%",
    "%...........................%%%%",
    "%.........../###`...........%%%%",
    "%........../<%%%>`..........%%%%",
    "%##########<%%%%%>##########%%%%",
    "%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%",
  },
  legend = {
    ["#"] = { sprite = "tiles/turf.png", solid = true },
    ["%"] = { sprite = "tiles/soil.png", solid = true },
    ["<"] = { sprite = "tiles/turf_under_rise.png", solid = true },
    [">"] = { sprite = "tiles/turf_under_fall.png", solid = true },
    ["/"] = { sprite = "tiles/rise.png", solid = true, shape = { { 0, 1 }, { 1, 0 }, { 1, 1 } } },
    ["`"] = { sprite = "tiles/fall.png", solid = true, shape = { { 0, 0 }, { 1, 1 }, { 0, 1 } } },
    ["-"] = { sprite = "tiles/plank.png", solid = "top" },
  },
}

for _, pos in ipairs { { 40, 180 }, { 400, 148 }, { 592, 148 }, { 912, 244 } } do
  coin(pos)
end

spawn({ name = "crate", pos = { 660, 410 }, sprite = "props/crate.png", solid = true, gravity = 1600 }):set_physics {
  pushable = true,
}

local ball = spawn { name = "ball", pos = { 230, 300 }, sprite = "props/ball.png", gravity = 1200 }
ball:set_physics { bounce = 0.8, friction = 120 }
ball:on("enter", function(_, other)
  if other.name == "hero" then
    ball.vx, ball.vy = other.facing.x * 280, -480
  end
end)

spawn {
  pos = { 100, 206 },
  sprite = "actors/slime.json",
  anchor = "feet",
  behavior = require "behaviors.pacer",
}
spawn {
  name = "hero",
  pos = { 110, 430 },
  sprite = "actors/hero.json",
  anchor = "feet",
  hitbox = { 20, 42 },
  z = 1,
  behavior = require "behaviors.jumper",
}
spawn {
  name = "dog",
  pos = { 912, 270 },
  sprite = "actors/dog.json",
  anchor = "feet",
  hitbox = { 24, 24 },
  behavior = require "behaviors.companion",
}
