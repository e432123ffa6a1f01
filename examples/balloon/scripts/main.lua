-- The title.

local dialogue = require "retake.dialogue"
local menu = require "ui.menu"
local settings = require "settings"
local sky = require "sky"
local style = require "ui.style"

game.music "music/road.ogg"
sky(30)
spawn { pos = { 760, 300 }, sprite = "props/balloon.png", scale = 2, motion = path.ellipse(6, 14):over(7) }
local title = spawn { hud = true, pos = { 480, 84 }, text = "", text_size = 60, color = style.cream }
local keys = spawn { hud = true, pos = { 480, 512 }, text = "", text_size = 16, color = style.cream }

---@return boolean
local function has_a_save()
  for _, save in ipairs(game.saves()) do
    if save.slot == "game" then
      return true
    end
  end
  return false
end

local function continue()
  local _, why = game.load "game"
  dialogue.caption(why, { duration = false }):wait()
end

local function start()
  game.state = {}
  fade("black", 0.4):wait()
  game.go "market"
end

while true do
  title.text = dialogue.translate "The Last Balloon"
  keys.text = dialogue.translate "Arrows: move.   Enter: use.   Space: jump.   P: pause."
  menu {
    has_a_save() and { dialogue.translate "Continue", continue },
    { dialogue.translate "New game", start },
    settings.language_entry(),
    { dialogue.translate "Quit", game.quit },
  }
end
