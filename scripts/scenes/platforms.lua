-- Each basic shape of path, and sums of them. All share one timer, so they stay in step for ever.

local card = require "ui.card"
local coin = require "coin"
local colors = require "ui.colors"

card {
  title = "Platforms",
  shows = "Paths on one timer: blue platforms follow one shape, pink ones a sum of motions.",
  keys = "Arrows: run.  Space: jump.  Hold Shift: slow the clock.  Hold R: reverse it.",
  try = "In scripts/scenes/platforms.lua, change timer(6) to timer(3), or add one motion to another.",
}

local beat = timer(6)
local quick = timer(beat.period / 4)
local there_and_back = { loop = "pingpong", ease = "in_out_sine" }

local across = path.line({ { -60, 0 }, { 60, 0 } }):over(beat, there_and_back)
local bob = path.line({ { 0, -14 }, { 0, 14 } }):over(quick, there_and_back)
local whirl = path.circle(16):over(quick)
local wave = path.curve { { -80, 10 }, { -30, -20 }, { 30, 20 }, { 80, -10 } }

local function platform(name, pos, motion, sprite)
  local entity =
    spawn { name = name, pos = pos, motion = motion, solid = "top", sprite = sprite or "props/platform.png" }
  spawn { parent = entity, y = 20, text = name, text_size = 14, color = colors.text }
  coin({ 0, -30 }).parent = entity
  for dot = 1, 60 do
    spawn { pos = entity.pos + motion:at(beat.period * dot / 60), size = { 2, 2 }, color = colors.dim, z = -1 }
  end
end

platform("line", { 170, 385 }, across)
platform("circle", { 380, 375 }, path.circle(36):over(beat))
platform("ellipse", { 590, 380 }, path.ellipse(64, 24):over(beat))
platform("arc", { 820, 405 }, path.arc(56, math.pi, 2 * math.pi):over(beat, there_and_back))
platform("pendulum", { 200, 190 }, path.pendulum(100, 0.8):over(beat))
platform("curve", { 480, 275 }, wave:over(beat, there_and_back))

local pink = "props/platform_sum.png"
platform("line + circle", { 170, 160 }, across + whirl, pink)
platform("circle + circle", { 480, 160 }, path.circle(36):over(beat) + whirl, pink)
platform("line + line", { 790, 150 }, across + bob, pink)

local legend = {
  ["#"] = { sprite = "tiles/turf.png", solid = true },
  ["="] = { sprite = "tiles/block.png", solid = true },
}
tiles { pos = { 0, 462 }, rows = { ("#"):rep(30) }, legend = legend }
tiles {
  name = "spin",
  pos = { 740, 270 },
  anchor = "center",
  rows = { "====" },
  tile = 24,
  legend = legend,
  motion = spin(beat, { turns = 1 }),
}

for _, x in ipairs { -16, 976 } do
  spawn { pos = { x, 0 }, size = { 32, 1080 }, solid = true, visible = false }
end

game.background = "#2a2d4d"
spawn { pos = { 480, 400 }, sprite = "sky/mountains.png", alpha = 0.12, z = -2 }
spawn {
  name = "hero",
  pos = { 50, 462 },
  sprite = "actors/hero.json",
  anchor = "feet",
  hitbox = { 20, 42 },
  z = 1,
  behavior = require "behaviors.jumper",
}

-- The dog plans its way up to the perch by where the platforms will be.
local perch = spawn { name = "perch", pos = { 900, 80 }, solid = "top", sprite = "props/platform.png" }
local dog = spawn {
  name = "dog",
  pos = { 120, 462 },
  sprite = "actors/dog.json",
  anchor = "feet",
  hitbox = { 20, 20 },
  gravity = 1600,
  speed = 180,
}
dog:travel_to(perch, { jump = 620 })

while true do
  clock.scale = (input.down "slow" and 0.25 or 1) * (input.down "rewind" and -1 or 1)
  wait()
end
