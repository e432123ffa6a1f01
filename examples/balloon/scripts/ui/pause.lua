-- The pause menu. It saves the very moment, so no other script has any saving code for it.

local dialogue = require "retake.dialogue"
local menu = require "ui.menu"
local settings = require "settings"

---@return true
local function close()
  return true
end

local function switch_screen()
  game.fullscreen = not game.fullscreen
end

---A loaded game goes on from here, with the menu closing.
---@return boolean
local function save_and_leave()
  local saved, why = game.save("game", { moment = true })
  if why then
    dialogue.caption(why, { duration = false }):wait()
  else
    game.go "main"
  end
  return saved
end

local function show()
  spawn { hud = true, z = 9, name = "shade", pos = game.size / 2, size = game.size, color = "#12132aa0" }
  repeat
    local is_closed = menu {
      { dialogue.translate "Go on", close },
      settings.language_entry(),
      settings.music_entry(),
      { dialogue.translate "Full screen", switch_screen },
      { dialogue.translate "Save and leave", save_and_leave },
    }
  until is_closed
  find("shade"):remove()
end

on("key", function()
  if input.pressed "pause" and not game.paused then
    game.pause(show):wait()
    wait()
    settings.apply()
  end
end)
