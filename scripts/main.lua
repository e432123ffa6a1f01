-- The menu. Each scene is a file in scripts/scenes/.

local colors = require "ui.colors"
local sky = require "sky"

local scenes = {
  { name = "gate", title = "The gate", about = "A cutscene and a guard" },
  { name = "platforms", title = "Platforms", about = "Motions that add up" },
  { name = "trail", title = "Good dog", about = "Trails, rails, rewind" },
  { name = "dungeon", title = "The dungeon", about = "Five kinds of mind" },
  { name = "alley", title = "The alley", about = "Depth and dialogue" },
  { name = "garden", title = "The garden", about = "A map made in Tiled" },
  { name = "flight", title = "Evening flight", about = "Parallax layers" },
  { name = "hills", title = "The hills", about = "Slopes, planned jumps" },
  { name = "market", title = "The market", about = "A crowd that flows" },
  { name = "arena", title = "The arena", about = "A fight for one or two" },
}

game.music(nil)
sky(24)
spawn { pos = { 480, 62 }, sprite = "menu/logo.png" }
spawn {
  pos = { 480, 110 },
  text = "Save a script, and see the same moment with your change in it.",
  text_size = 16,
  color = colors.text,
}
spawn {
  pos = { 480, 514 },
  text = "Click a scene, or press its number. F1 lists the tools.",
  text_size = 14,
  color = colors.dim,
}

for number, scene in ipairs(scenes) do
  local pos = vec(104 + 188 * ((number - 1) % 5), number <= 5 and 226 or 404)
  local button = spawn { name = scene.name, pos = pos, size = { 180, 162 }, color = colors.panel }
  spawn { parent = button, y = -25, sprite = "menu/" .. scene.name .. ".png" }
  spawn {
    parent = button,
    y = 44,
    text = number % 10 .. "  " .. scene.title,
    text_size = 16,
    color = colors.accent,
  }
  spawn { parent = button, y = 64, text = scene.about, text_size = 14, color = colors.text }

  button:on("click", function()
    game.go(scene.name)
  end)
  button.behavior = require "behaviors.button"
end

on("key", function(key)
  local scene = scenes[key == "0" and 10 or tonumber(key)]
  if scene then
    game.go(scene.name)
  end
end)
