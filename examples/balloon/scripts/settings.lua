-- Menu entries for the player's settings. Retake keeps those from launch to launch.

local dialogue = require "retake.dialogue"

local settings = {}

---@return MenuEntry
function settings.language_entry()
  return {
    game.language and "English" or "Français",
    function()
      game.language = not game.language and "fr" or nil
    end,
  }
end

---@return MenuEntry
function settings.music_entry()
  return {
    game.music_volume > 0 and dialogue.translate "Music: on" or dialogue.translate "Music: off",
    function()
      game.music_volume = game.music_volume > 0 and 0 or 1
    end,
  }
end

return settings
