-- Three waves and a boss, for one player or two. Their keys are in retake.toml.

local card = require "ui.card"
local colors = require "ui.colors"
local effects = require "retake.effects"

card {
  title = "The arena",
  shows = "A dash, a combo whose boxes are drawn in the sheet, hit-stop and effects.",
  keys = "WASD: run.  Space: cut.  Left Shift: dash.  A second player joins with Enter, and has the arrows and Right Shift.",
  try = "In scripts/combat.lua, change the 0.04 seconds of the hit-stop to 0.1.",
}

local rows = { "#" .. ("="):rep(28) .. "#" }
for row = 2, 13 do
  rows[row] = "#" .. (","):rep(28) .. "#"
end
rows[14] = ("#"):rep(30)
local room = tiles {
  pos = { 0, 46 },
  z = -1,
  rows = rows,
  legend = {
    ["#"] = { sprite = "tiles/wall.png", solid = true },
    ["="] = { sprite = "tiles/wall_face.png", solid = true },
    [","] = { sprite = "tiles/floor.png" },
  },
}

---@param owner Entity
---@param pos Point
---@param pixels number for each point of health
---@param color string
local function health_bar(owner, pos, pixels, color)
  local back = spawn { hud = true, pos = pos, anchor = "top_left", size = { owner.health * pixels, 12 } }
  local bar = spawn { parent = back, anchor = "top_left", size = back.size, color = color }
  back.color = colors.panel
  owner:on("hit", function()
    tween(bar, { size = { math.max(owner.health, 0) * pixels, 12 } }, { duration = 0.15 }):detach()
  end)
end

---@param number integer
---@param color string
local function join(number, color)
  local fighter = spawn {
    name = "fighter " .. number,
    tags = "fighter",
    pos = room:cell(10 + 4 * number, 10),
    sprite = "actors/fighter.json",
    color = color,
    hitbox = { 20, 30 },
    player = input.player(number),
    behavior = require "behaviors.arena.fighter",
  }
  health_bar(fighter, { number == 1 and 40 or 800, 56 }, 12, "#7ee081")
end

---@param kind string
---@param pos Point
---@return Entity
local function summon(kind, pos)
  effects.burst { pos = pos, count = 30, speed = { 20, 90 }, life = { 0.5, 0.9 }, color = "#c9a7ff" }
  wait(0.6)
  local behavior = require("behaviors.arena." .. kind)
  return spawn { tags = { "monster", "harmful" }, pos = pos, hitbox = { 28, 22 }, behavior = behavior }
end

---@param tag string
local function wait_until_none(tag)
  wait(function()
    return #all(tag) == 0
  end)
end

local function fight()
  local waves = {
    { "hopper", "hopper", "hopper" },
    { "charger", "hopper", "charger", "hopper" },
    { "shooter", "charger", "hopper", "shooter" },
  }
  for _, wave in ipairs(waves) do
    for place, kind in ipairs(wave) do
      summon(kind, room:cell(6 * place, 4))
    end
    wait_until_none "monster"
  end
  health_bar(summon("boss", room:cell(15, 5)), { 300, 56 }, 10, "#ff7aa8")
  wait_until_none "monster"
end

join(1, "white")
task(function()
  wait(function()
    return input.player(2).pressed "cut"
  end)
  join(2, "#ffc8a0")
end)

local has_won = race(task(fight), task(wait_until_none, "fighter")) == 1
for _, shot in ipairs(all "shot") do
  shot:remove()
end
spawn {
  hud = true,
  pos = game.size / 2,
  text = has_won and "Victory" or "Defeat",
  text_size = 64,
  color = colors.accent,
}
wait(3)
game.go "arena"
