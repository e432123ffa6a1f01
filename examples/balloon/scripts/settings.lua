-- The player's choices, which outlast any one game in a slot of their own.

local dialogue = require "retake.dialogue"

local settings = {}

function settings.apply()
  for _, save in ipairs(game.saves()) do
    if save.slot == "settings" then
      game.language, game.music_volume = save.state.language, save.state.music_volume or 1
    end
  end
end

local function store()
  game.save("settings", { state = { language = game.language, music_volume = game.music_volume } })
end

---@return MenuEntry
function settings.language_entry()
  return {
    game.language and "English" or "Français",
    function()
      game.language = not game.language and "fr" or nil
      store()
    end,
  }
end

---@return MenuEntry
function settings.music_entry()
  return {
    game.music_volume > 0 and dialogue.translate "Music: on" or dialogue.translate "Music: off",
    function()
      game.music_volume = game.music_volume > 0 and 0 or 1
      store()
    end,
  }
end

return settings
