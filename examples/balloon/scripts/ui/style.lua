-- The game's colours, and the look of its dialogue.

local dialogue = require "retake.dialogue"

local style = { cream = "#fdf3dc", gold = "#ffd166", night = "#1b1c33", panel = "props/panel.png" }

dialogue.style {
  look = "box",
  background = style.panel,
  border = 8,
  color = style.cream,
  letters = 45,
  sound = "sounds/letter.wav",
}

---For a remark that does not stop the game.
style.aside = { style = { look = "bubble", background = style.cream, color = style.night, letters = 0 } }

return style
