-- A balloon that hardly moves, and a landscape that does.

local card = require "ui.card"
local sky = require "sky"

card {
  title = "Evening flight",
  shows = "Five parallax layers, each slower than the one in front of it.",
  keys = "Up, Down: climb and sink.  Right, Left: faster and slower.  Space: turn round.",
  try = "In scripts/sky.lua, change falloff from 0.8 to 0.2.",
}

local landscape = sky(160)
local balloon = spawn {
  name = "balloon",
  pos = { 380, 220 },
  sprite = "props/balloon.png",
  motion = path.ellipse(12, 6):over(4),
}

for number = 1, 3 do
  local flap = path.ellipse(24, 10):over(3, { phase = number / 3 })
  spawn {
    tags = { "gull" },
    pos = { 540 + 50 * number, 100 + 26 * number },
    sprite = "actors/gull.json",
    motion = flap,
  }
end

local function turn_round()
  local turned = landscape.direction == "left"
  landscape.direction = turned and "right" or "left"
  balloon.flip = turned
  for _, gull in ipairs(all "gull") do
    gull.flip = turned
  end
end

local function clamp(value, low, high)
  return math.max(low, math.min(value, high))
end

while true do
  if input.pressed "act" then
    turn_round()
  end
  local steer = input.direction() * game.dt
  landscape.speed = clamp(landscape.speed + 300 * steer.x, 0, 900)
  balloon.y = clamp(balloon.y + 160 * steer.y, 120, 400)
  wait()
end
