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

local function go_to_title()
  game.go "main"
end

---A loaded game goes on from the save. There `leave` just returns and takes the fade away, and the menu closes.
---@param leave fun()
---@return boolean
local function save_and(leave)
  fade("black", 0.4):wait()
  local saved, why = game.save("game", { moment = true })
  if saved then
    leave()
  else
    fade(nil, 0.2)
    dialogue.caption(why --[[@as string]], { duration = false }):wait()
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
      {
        dialogue.translate "Save and leave",
        function()
          return save_and(go_to_title)
        end,
      },
      {
        dialogue.translate "Save and quit",
        function()
          return save_and(game.quit)
        end,
      },
    }
  until is_closed
  find("shade"):remove()
end

on("key", function()
  if input.pressed "pause" and not game.paused then
    game.pause(show)
  end
end)
